#pragma once

#include <algorithm>
#include <cstdint>

#include "ir/graph.hpp"
#include "runtime/thread_pool.hpp"

namespace frit::engine {

/// Calls `body(first, last)` on the pool, for each piece of the range from 0 to `extent`.
template <class Body>
void for_each_piece(std::int64_t extent, std::int64_t piece, const Body& body) {
  runtime::parallel_for(ir::divide_up(extent, piece), [&](std::int64_t task) {
    body(task * piece, std::min(extent, (task + 1) * piece));
  });
}

}  // namespace frit::engine
