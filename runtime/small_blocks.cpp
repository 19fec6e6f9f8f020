#include "runtime/small_blocks.hpp"

#include <array>

namespace frit::runtime {
namespace {

constexpr std::size_t size_step = 32;
#if !defined(__has_feature)
#define __has_feature(feature) 0  // NOLINT(bugprone-reserved-identifier)
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
constexpr int most_of_one_size = 0;  // or a use after free would go unseen
#else
constexpr int most_of_one_size = 256;
#endif

struct FreeBlock {
  FreeBlock* next;
};

struct FreeList {
  FreeBlock* first = nullptr;
  int room = 0;
};

// Plain values, since static destructors may free blocks after the thread's own have run.
thread_local std::array<FreeList, largest_small_block / size_step + 1> lists;

/// Lets the lists fill for as long as the thread lives.
struct Keeper {
  Keeper() { lists.fill({.room = most_of_one_size}); }
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper() {
    for (FreeList& list : lists) {
      while (list.first != nullptr) {
        ::operator delete(std::exchange(list.first, list.first->next));
      }
      list.room = 0;
    }
  }
};

constexpr std::size_t steps_in(std::size_t bytes) {
  return (bytes + size_step - 1) / size_step;
}

[[gnu::noinline]] void* new_small_block(std::size_t bytes) {
  static thread_local const Keeper keeper;
  return ::operator new(steps_in(bytes) * size_step);
}

constexpr bool is_small(std::size_t bytes) {
  return bytes > 0 && bytes <= largest_small_block;
}

}  // namespace

void* allocate_block(std::size_t bytes) {
  if (!is_small(bytes)) {
    return ::operator new(bytes);
  }
  FreeList& list = lists[steps_in(bytes)];
  if (list.first == nullptr) {
    return new_small_block(bytes);
  }
  ++list.room;
  return std::exchange(list.first, list.first->next);
}

void free_block(void* block, std::size_t bytes) noexcept {
  FreeList& list = lists[is_small(bytes) ? steps_in(bytes) : 0];
  if (!is_small(bytes) || list.room == 0) {
    ::operator delete(block);
    return;
  }
  --list.room;
  list.first = new (block) FreeBlock{list.first};
}

}  // namespace frit::runtime
