#pragma once

#include <vector>

#include "ir/schedule.hpp"

namespace frit::ir {

/// A strip of columns with more rows than this would leave the cache before the next one began.
inline constexpr std::int64_t longest_strip = 512;
inline constexpr std::int64_t strip_rows_ahead = 4 * block_steps;

/// Asks for a location's memory some way ahead, at each step of a loop that loads it.
struct Prefetch {
  int loop = 0;
  int location = 0;
  std::int64_t bytes_ahead = 0;
  bool is_reread = false;  ///< another pass loads the same buffer
};

/// Hardware prefetchers lose track of several streams at once, of strips of columns, and of a row's
/// successor while the row is read again. This picks one place to fetch each large buffer from.
/// `is_from_memory`, and not from the last level of cache, changes only the distances.
std::vector<Prefetch> plan_prefetches(const Dataflow& flow, const Schedule& schedule,
                                      bool is_from_memory);

}  // namespace frit::ir
