#pragma once

#include "ir/graph.hpp"

namespace frit::ir {

/// Shares equal nodes, puts reduced axes in the order of memory, and leaves each node as few axes
/// as its operands allow. Readers do not notice, since they address elements by number.
Graph simplify(const Graph& graph);

/// Merges those neighbouring axes of a node that it and its operands in `graph` can walk as one.
void merge_axes(const Graph& graph, Node& node);

}  // namespace frit::ir
