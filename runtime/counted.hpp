#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/ledger.hpp"

namespace frit::runtime {

/// For a container that grows with the input, so that a `MemoryLimit` covers it.
template <class T>
struct CountedAllocator {
  using value_type = T;

  CountedAllocator() = default;
  template <class Other>
  CountedAllocator(CountedAllocator<Other> /*other*/) {}

  T* allocate(std::size_t count) {
    Ledger::charge(bytes_of(count));
    try {
      return std::allocator<T>().allocate(count);
    } catch (...) {
      Ledger::refund(bytes_of(count));
      throw;
    }
  }

  void deallocate(T* block, std::size_t count) noexcept {
    Ledger::refund(bytes_of(count));
    std::allocator<T>().deallocate(block, count);
  }

  bool operator==(const CountedAllocator&) const = default;

private:
  static std::int64_t bytes_of(std::size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    return static_cast<std::int64_t>(count * sizeof(T));
  }
};

template <class T>
using CountedVector = std::vector<T, CountedAllocator<T>>;

}  // namespace frit::runtime
