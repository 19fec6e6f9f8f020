#include "engine/order/vqsort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "engine/order/network.hpp"
#include "engine/order/split.hpp"
#include "runtime/buffer.hpp"
#include "runtime/per_thread.hpp"

namespace frit::engine {
namespace {

using Short = std::int16_t;

constexpr int longest_part = 256;
constexpr std::size_t least_for_parts = 4096;  // or they would fill too little of a batch

template <class Key>
void sort_with_highway(std::span<Key> keys) {
  runtime::per_thread<hwy::Sorter>()(keys.data(), keys.size(), hwy::SortAscending());
}

/// A quicksort for 16-bit keys, on which Highway 1.0 is slow. Its last parts are padded to one
/// length, and sorted side by side.
class ShortKeySort {
public:
  static void sort(std::span<Short> keys) {
    ShortKeySort sorting(keys.size_bytes());
    sorting.split(keys, 2 * std::bit_width(keys.size()));
    sorting.sort_parts();
  }

private:
  static constexpr std::size_t batch = Network::width<Short>;

  explicit ShortKeySort(std::size_t bytes) : spare_(bytes), lanes_(batch * longest_part) {}

  void split(std::span<Short> keys, int rounds) {
    if (keys.size() <= longest_part) {
      parts_.push_back(keys);
      if (parts_.size() == batch) {
        sort_parts();
      }
      return;
    }
    const std::size_t quarter = keys.size() / 4;
    const auto [least, greatest] = std::minmax(keys[quarter], keys[3 * quarter]);
    const std::size_t below =
        split_keys(keys.data(), keys, std::clamp(keys[2 * quarter], least, greatest),
                   reinterpret_cast<Short*>(spare_.data()));
    if (below == 0 || rounds == 0) {  // many equal keys, or unlucky pivots
      sort_with_highway(keys);
      return;
    }
    split(keys.first(below), rounds - 1);
    split(keys.subspan(below), rounds - 1);
  }

  void sort_parts() {
    static const auto* const network = new Network(longest_part);  // outlives static tensors
    if (parts_.empty()) {
      return;
    }
    std::fill_n(lanes_.data(), batch * longest_part, std::numeric_limits<Short>::max());
    for (std::size_t lane = 0; lane < parts_.size(); ++lane) {
      std::ranges::copy(parts_[lane], &lanes_[lane * longest_part]);
    }
    network->sort(lanes_.data(), lanes_.data(), batch);
    for (std::size_t lane = 0; lane < parts_.size(); ++lane) {
      std::copy_n(&lanes_[lane * longest_part], parts_[lane].size(), parts_[lane].begin());
    }
    parts_.clear();
  }

  runtime::Buffer spare_;
  std::vector<Short> lanes_;
  std::vector<std::span<Short>> parts_;
};

}  // namespace

template <class Key>
void vqsort(std::span<Key> keys) {
  if constexpr (sizeof(Key) == 2) {
    if (keys.size() >= least_for_parts && splits_short_keys_quickly()) {
      ShortKeySort::sort(keys);
      return;
    }
  }
  sort_with_highway(keys);
}

template void vqsort(std::span<std::int16_t>);
template void vqsort(std::span<std::int32_t>);
template void vqsort(std::span<std::int64_t>);

}  // namespace frit::engine
