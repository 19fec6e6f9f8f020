#pragma once

#include "ir/program.hpp"

namespace frit::ir {

/// Gives the launch's nest an address for each of the stage's locations. Those that move together,
/// and lie close, share a stream.
void add_streams(const Stage& stage, Specialization specialization, Launch& launch);

}  // namespace frit::ir
