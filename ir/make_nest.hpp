#pragma once

#include "ir/program.hpp"

namespace frit::ir {

/// Gives a launch its nest, in which all that the code need not know is an argument. `bytes` is how
/// much memory it touches, together with its feeders.
void make_nest(const Stage& stage, double bytes, const Program& program,
               Specialization specialization, const Machine& machine, Launch& launch);

}  // namespace frit::ir
