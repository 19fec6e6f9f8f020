#include "runtime/small_blocks.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace frit::runtime {
namespace {

#if !defined(__has_feature)
#define __has_feature(feature) 0  // NOLINT(bugprone-reserved-identifier)
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
constexpr std::size_t most_kept_bytes = 0;  // or a use after free would go unseen
#else
constexpr std::size_t most_kept_bytes = 2 << 20;
#endif

constexpr std::size_t largest_block = 80 << 10;

/// Sizes go up in steps of 32 bytes at first, and then in four steps to each doubling.
struct SizeClass {
  std::size_t number;
  std::size_t bytes;
};

constexpr SizeClass class_of(std::size_t bytes) {
  constexpr int least_step_bits = 5;
  const std::size_t last = bytes - 1;
  const int step_bits = std::max(static_cast<int>(std::bit_width(last)) - 3, least_step_bits);
  const std::size_t steps = last >> step_bits;
  return {std::size_t{4} * (step_bits - least_step_bits) + steps, (steps + 1) << step_bits};
}

constexpr bool is_small(std::size_t bytes) {
  return bytes > 0 && bytes <= largest_block;
}

struct FreeBlock {
  FreeBlock* next;
};

// Plain values, since static destructors may free blocks after the thread's own have run.
struct FreeLists {
  std::array<FreeBlock*, class_of(largest_block).number + 1> firsts{};
  std::size_t bytes = 0;
  std::size_t most_bytes = 0;

  void clear() {
    for (FreeBlock*& first : firsts) {
      while (first != nullptr) {
        ::operator delete(std::exchange(first, first->next));
      }
    }
    bytes = 0;
  }
};
constinit thread_local FreeLists lists;

/// Lets the lists fill for as long as the thread lives.
struct Keeper {
  Keeper() { lists.most_bytes = most_kept_bytes; }
  Keeper(const Keeper&) = delete;
  ~Keeper() {
    lists.clear();
    lists.most_bytes = 0;
  }
};

[[gnu::noinline]] void* new_block(std::size_t bytes) {
  static thread_local const Keeper keeper;
  return ::operator new(bytes);
}

}  // namespace

void* allocate_block(std::size_t bytes) {
  if (!is_small(bytes)) {
    return ::operator new(bytes);
  }
  const SizeClass size = class_of(bytes);
  FreeBlock*& first = lists.firsts[size.number];
  if (first == nullptr) {
    return new_block(size.bytes);
  }
  lists.bytes -= size.bytes;
  return std::exchange(first, first->next);
}

void free_block(void* block, std::size_t bytes) noexcept {
  if (!is_small(bytes) || lists.most_bytes == 0) {
    ::operator delete(block);
    return;
  }
  // Starting afresh makes room for the sizes that are in use now.
  if (lists.bytes > lists.most_bytes) [[unlikely]] {
    lists.clear();
  }
  const SizeClass size = class_of(bytes);
  lists.bytes += size.bytes;
  lists.firsts[size.number] = new (block) FreeBlock{lists.firsts[size.number]};
}

}  // namespace frit::runtime
