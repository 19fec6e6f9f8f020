#pragma once

#include <cstdint>
#include <optional>

#include <frit/tensor.hpp>

// The routines under every sort. They are lazy, and work along the last axis of int16, int32 or
// int64 keys. Integers have one order, so no result depends on how the work was divided.

namespace frit::engine {

inline constexpr std::int64_t keys_per_task = 1 << 13;

/// The places in a lane from `first` to `last`, inclusive.
struct Places {
  std::int64_t first;
  std::int64_t last;
};

Tensor sort_lanes(Tensor keys);

/// Each lane with the wanted places as in a sort, nothing greater before them, and nothing less
/// after them. By default all are wanted.
Tensor select_lanes(Tensor keys, std::optional<Places> wanted);

/// The positions that would do the same. Equal keys keep their order.
Tensor argsort_lanes(Tensor keys, std::optional<Places> wanted = {});

}  // namespace frit::engine
