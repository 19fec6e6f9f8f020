#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <frit/tensor.hpp>

// The routines under every sort. They are lazy, and work along the last axis of int16, int32 or
// int64 keys. Integers have one order, so no result depends on how the work was divided.

namespace frit::engine {

inline constexpr std::int64_t keys_per_task = 1 << 13;
/// As many as may be sorted between two looks at a stop token.
inline constexpr std::int64_t keys_in_a_moment = 1 << 22;

/// The places in a lane from `first` to `last`, inclusive.
struct Places {
  std::int64_t first;
  std::int64_t last;
};

Tensor sort_lanes(Tensor keys);

/// What a routine calls to sort part of a lane at once. Unlike `vqsort`, it can be stopped.
template <class Key>
void sort_in_place(std::span<Key> keys);

/// Each lane with the wanted places as in a sort, nothing greater before them, and nothing less
/// after them. By default all are wanted.
Tensor select_lanes(Tensor keys, std::optional<Places> wanted);

/// The positions that would do the same. Equal keys keep their order.
Tensor argsort_lanes(Tensor keys, std::optional<Places> wanted = {});

/// The positions that would sort the rows of each matrix, which are compared from their first keys
/// on. Equal rows keep their order.
Tensor argsort_rows(Tensor keys);

}  // namespace frit::engine
