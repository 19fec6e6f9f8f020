#pragma once

#include <string_view>
#include <vector>

#include "ir/expansion.hpp"

namespace frit::ir {

/// Why a node has a buffer.
enum class Reason : std::uint8_t {
  inlined,  ///< it has none
  output,
  shared,
  // The rest are barriers: what reads them runs in a later kernel.
  partial,
  requested,
  staged,
  routine,
  gathered,
  recomputed,
  reshaped,
  joined,
  scanned,
  too_large,
};

std::string_view describe(Reason reason);

struct Fusion {
  std::vector<Reason> reasons;            ///< by node
  std::vector<std::vector<Root>> groups;  ///< the roots of each loop nest, in the order they run
};

/// Decides which nodes go to memory, and which of those share a pass. All others are inlined.
/// `stage_writes` has a write's value finished before any of it is stored.
Fusion fuse(const Graph& graph, Specialization specialization, bool stage_writes);

}  // namespace frit::ir
