#pragma once

#include "ir/expansion.hpp"
#include "ir/machine.hpp"
#include "ir/schedule.hpp"

namespace frit::ir {

/// Elements this close together are loaded as whole vectors and shuffled, not fetched one by one.
inline constexpr std::int64_t widest_shuffled_stride = 16;

struct Estimate {
  double instructions = 0;  ///< run, in all
  double repeated = 0;      ///< the part outside the loop that stores, which each task runs
  double code_size = 0;     ///< in instructions
};

/// Puts on vectors whichever loop of each nesting costs least, or both the loop over short rows and
/// those along them. Sets their paces, and the size of each block.
Estimate vectorize(const Dataflow& flow, Specialization specialization, const Machine& machine,
                   Schedule& schedule);

}  // namespace frit::ir
