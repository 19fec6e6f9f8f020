#pragma once

#include "ir/program.hpp"

namespace frit::ir {

Program lower(const Graph& graph, const Machine& machine);

}  // namespace frit::ir
