#pragma once

#include "ir/graph.hpp"
#include "ir/nest.hpp"

namespace frit::ir {

/// Throws an `Error` that names the first node which breaks a rule of the IR.
void verify(const Graph& graph);

/// Throws an `Error` if a step uses a value that no enclosing scope has yet, which the code
/// generator would not survive.
void verify(const Nest& nest);

}  // namespace frit::ir
