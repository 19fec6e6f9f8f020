#pragma once

#include <vector>

#include "ir/program.hpp"

namespace frit::ir {

/// Adds a launch for each stage to a program that has its temporaries: links stages into pipelines,
/// shares them out into tasks, and works out how long each temporary lives.
void add_launches(const std::vector<Stage>& stages, Specialization specialization,
                  const Machine& machine, Program& program);

}  // namespace frit::ir
