#pragma once

#include "ir/program.hpp"

namespace frit::ir {

/// Has each strip of columns that is scanned down many rows stop after every few, if the rows come
/// from memory. The code is the same either way.
void add_segments(const Dataflow& flow, bool is_from_memory, Launch& launch);

}  // namespace frit::ir
