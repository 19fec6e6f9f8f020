#pragma once

#include "ir/graph.hpp"

namespace frit::ir {

/// Throws an `Error` that names the first node which breaks a rule of the IR.
void verify(const Graph& graph);

}  // namespace frit::ir
