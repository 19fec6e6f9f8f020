#include "runtime/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <vector>

#include "runtime/buffer_source.hpp"
#include "runtime/host.hpp"
#include "runtime/ledger.hpp"
#include "runtime/locks.hpp"
#include "runtime/small_blocks.hpp"

namespace frit::runtime {
namespace {

// Below this, each thread recycles its own.
constexpr std::int64_t least_mapped_bytes = 64 << 10;
constexpr std::size_t huge_page_bytes = 2 << 20;

std::byte* align_up(void* address, std::size_t alignment) {
  return static_cast<std::byte*>(address) + -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

/// Rounds up to one of four sizes per doubling, so that similar requests share blocks.
std::size_t block_bytes(std::size_t bytes) {
  const std::size_t step =
      std::max(std::bit_floor(bytes) / 4, bytes >= huge_page_bytes / 2 ? huge_page_bytes : 0);
  return (bytes + step - 1) / step * step;
}

void* map_pages(std::size_t bytes) {
  const std::size_t slack = bytes >= huge_page_bytes ? huge_page_bytes : 0;
  void* mapped =
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    return nullptr;
  }
  if (slack == 0) {
    return mapped;
  }
  std::byte* block = align_up(mapped, huge_page_bytes);
  const std::size_t before = block - static_cast<std::byte*>(mapped);
  if (before > 0) {
    munmap(mapped, before);
  }
  munmap(block + bytes, slack - before);
  madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

/// Freed blocks, oldest first.
class Recycler {
public:
  Recycler() { blocks_.reserve(most_blocks + 1); }

  void* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(),
                                    [&](const Block& block) { return block.bytes == bytes; });
    if (found != blocks_.rend()) {
      void* address = found->address;
      blocks_.erase(std::next(found).base());
      held_bytes_ -= bytes;
      return address;
    }
    if (void* address = map_pages(bytes)) {
      return address;
    }
    shrink_to(0);
    return map_pages(bytes);
  }

  void give(void* address, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    blocks_.push_back({address, bytes});
    held_bytes_ += bytes;
    shrink_to(most_bytes_);
  }

private:
  struct Block {
    void* address;
    std::size_t bytes;
  };
  static constexpr std::size_t most_blocks = 64;

  void shrink_to(std::size_t bytes) {
    while (held_bytes_ > bytes || blocks_.size() > most_blocks) {
      munmap(blocks_.front().address, blocks_.front().bytes);
      held_bytes_ -= blocks_.front().bytes;
      blocks_.erase(blocks_.begin());
    }
  }

  const std::size_t most_bytes_ = std::min<std::size_t>(1 << 30, usable_memory_bytes() / 16);
  std::mutex& mutex_ = mutex_of(Lock::buffers);
  std::vector<Block> blocks_;
  std::size_t held_bytes_ = 0;
};

Recycler& recycler() {
  static auto* const instance = new Recycler;  // outlives tensors in static storage
  return *instance;
}

}  // namespace

Buffer::Buffer(std::int64_t bytes) : size_(bytes) {
  Ledger::charge(bytes);
  if (BufferSource* source = buffer_source.load(std::memory_order_acquire)) {
    block_ = data_ = static_cast<std::byte*>(source->take(bytes));
    if (block_ != nullptr) {
      return;
    }
  }
  block_ = bytes < least_mapped_bytes ? allocate_block(bytes + alignment)
                                      : recycler().take(block_bytes(bytes));
  if (block_ == nullptr) {
    Ledger::refund(bytes);
    throw OutOfMemory(bytes);
  }
  data_ = align_up(block_, alignment);
}

void Buffer::release() noexcept {
  Ledger::refund(size_);
  if (BufferSource* source = buffer_source.load(std::memory_order_acquire);
      source != nullptr && source->give_back(block_)) {
    return;
  }
  if (size_ < least_mapped_bytes) {
    free_block(block_, size_ + alignment);
  } else {
    recycler().give(block_, block_bytes(size_));
  }
}

}  // namespace frit::runtime
