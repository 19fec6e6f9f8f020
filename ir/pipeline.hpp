#pragma once

#include <vector>

#include "ir/program.hpp"

namespace frit::ir {

/// Turns each large temporary that is filled and read in step, as between the stages of a stencil,
/// into a window. The launches that fill it become feeders of those that read it.
void link_pipelines(const std::vector<Stage>& stages, const Machine& machine, Program& program);

/// The largest part of any window's temporary that the launch reads, from 0 to 1.
double share_of_windows(const Launch& launch, const Program& program);

}  // namespace frit::ir
