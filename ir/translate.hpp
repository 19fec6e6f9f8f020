#pragma once

#include <span>

#include "ir/dataflow.hpp"
#include "ir/expansion.hpp"
#include "ir/machine.hpp"

namespace frit::ir {

/// Where the nodes that have buffers are.
struct Memory {
  /// By node, the buffer's slot in the frame, or 0. A partial's further accumulators follow it.
  std::vector<int> slots;
  /// By node, whether an earlier nest has filled the buffer.
  std::vector<bool> is_filled;
};

/// The expressions and stores that compute the roots.
Dataflow translate(const Graph& graph, std::span<const Root> roots, Specialization specialization,
                   const Machine& machine, const Memory& memory);

}  // namespace frit::ir
