#pragma once

#include "ir/costs.hpp"

namespace frit::ir {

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
