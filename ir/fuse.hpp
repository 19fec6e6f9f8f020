#pragma once

#include <vector>

#include "ir/placement.hpp"

namespace frit::ir {

struct Fusion {
  std::vector<Reason> reasons;            ///< by node
  std::vector<std::vector<Root>> groups;  ///< the roots of each loop nest, in the order they run
};

/// Decides which nodes go to memory, and which of those share a pass. All others are inlined.
/// `stage_writes` has a write's value finished before any of it is stored.
Fusion fuse(const Graph& graph, Specialization specialization, bool stage_writes);

}  // namespace frit::ir
