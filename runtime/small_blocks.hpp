#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

// Building an expression allocates a few small blocks for each operation, and evaluating it frees
// them all at once, which is more than malloc keeps at hand. A few temporaries of tens of kilobytes
// are even enough for it to give their pages back to the system after every kernel. So each thread
// lists the blocks that it frees, up to 2 MB of them.

namespace frit::runtime {

/// Aligned as `operator new` aligns. Any thread may free it, giving the same size.
void* allocate_block(std::size_t bytes);
void free_block(void* block, std::size_t bytes) noexcept;

template <class T>
struct BlockAllocator {
  using value_type = T;

  BlockAllocator() = default;
  template <class Other>
  BlockAllocator(BlockAllocator<Other> /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer
  T* allocate(std::size_t count) { return static_cast<T*>(allocate_block(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { free_block(block, count * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)

  bool operator==(const BlockAllocator&) const = default;
};

template <class T>
using BlockVector = std::vector<T, BlockAllocator<T>>;

/// `std::make_shared` in such a block.
template <class T, class... Arguments>
std::shared_ptr<T> share_block(Arguments&&... arguments) {
  return std::allocate_shared<T>(BlockAllocator<T>(), std::forward<Arguments>(arguments)...);
}

}  // namespace frit::runtime
