#include "engine/order/vqsort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <cstdint>

namespace frit::engine {

template <class Key>
void vqsort(std::span<Key> keys) {
  thread_local const hwy::Sorter sorter;
  sorter(keys.data(), keys.size(), hwy::SortAscending());
}

template void vqsort(std::span<std::int16_t>);
template void vqsort(std::span<std::int32_t>);
template void vqsort(std::span<std::int64_t>);

}  // namespace frit::engine
