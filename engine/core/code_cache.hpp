#pragma once

#include <vector>

#include "codegen/compile.hpp"
#include "ir/program.hpp"

namespace frit::engine {

/// By launch, and empty for a call. The nests that the cache lacks are compiled together.
std::vector<codegen::CompiledNest> code_for(const std::vector<ir::Launch>& launches);

void forget_code();

}  // namespace frit::engine
