#pragma once

#include "ir/graph.hpp"

namespace frit::ir {

/// Runs a graph the slow and obvious way: every node in full, one element at a time, and reductions
/// pairwise in logical order. It is the reference that compiled code is tested against.
void interpret(const Graph& graph, Frame frame);

}  // namespace frit::ir
