#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/thread_pool.hpp"

namespace frit::engine {

/// How many pieces of this size cover the extent.
constexpr std::int64_t pieces(std::int64_t extent, std::int64_t piece) {
  return (extent + piece - 1) / piece;
}

/// Calls `body(first, last)` on the pool, for each piece of the range from 0 to `extent`.
template <class Body>
void for_each_piece(std::int64_t extent, std::int64_t piece, const Body& body) {
  runtime::parallel_for(pieces(extent, piece), [&](std::int64_t task) {
    body(task * piece, std::min(extent, (task + 1) * piece));
  });
}

}  // namespace frit::engine
