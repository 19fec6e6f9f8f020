#include "engine/order/vqsort.hpp"

#include <cstdint>
#include <tuple>

#include "engine/shared_library.hpp"

namespace frit::engine {
namespace {

/// `hwy::Sorter`, whose layout and symbols are the same in every Highway 1. It is loaded by name
/// because linking Highway 1.0.3 adds 3 ms to the start of each program, whether it sorts or not.
class Sorter {
public:
  Sorter() { library().construct(this); }
  Sorter(const Sorter&) = delete;
  ~Sorter() { library().destroy(this); }

  template <class Key>
  void operator()(std::span<Key> keys) const {
    std::get<Sort<Key>*>(library().sorts)(this, keys.data(), keys.size(), Ascending{});
  }

private:
  struct Ascending {};
  template <class Key>
  using Sort = void(const Sorter*, Key* keys, std::size_t count, Ascending);
  using Method = void(Sorter*);

  struct Library {
    SharedLibrary file{"libhwy_contrib.so.1", "libhwy-dev", SharedLibrary::Copy::shared};
    Method* construct = file.function<Method>("_ZN3hwy6SorterC1Ev");
    Method* destroy = file.function<Method>("_ZN3hwy6Sorter6DeleteEv");
    std::tuple<Sort<std::int16_t>*, Sort<std::int32_t>*, Sort<std::int64_t>*> sorts{
        file.function<Sort<std::int16_t>>("_ZNK3hwy6SorterclEPsmNS_13SortAscendingE"),
        file.function<Sort<std::int32_t>>("_ZNK3hwy6SorterclEPimNS_13SortAscendingE"),
        file.function<Sort<std::int64_t>>("_ZNK3hwy6SorterclEPlmNS_13SortAscendingE")};
  };

  static const Library& library() {
    static const Library instance;
    return instance;
  }

  [[maybe_unused]] void* scratch_ = nullptr;
};

}  // namespace

template <class Key>
void vqsort(std::span<Key> keys) {
  thread_local const Sorter sorter;
  sorter(keys);
}

template void vqsort(std::span<std::int16_t>);
template void vqsort(std::span<std::int32_t>);
template void vqsort(std::span<std::int64_t>);

}  // namespace frit::engine
