#pragma once

#include <string>

#include "ir/lower.hpp"

namespace frit::ir {

/// One line for each node.
std::string to_string(const Graph& graph);

/// The kernels, their loops and the reason for each buffer; `in_full`, every expression too.
/// `graph` is the one that was lowered.
std::string to_string(const Program& program, const Graph& graph, bool in_full);

}  // namespace frit::ir
