#pragma once

#include "ir/program.hpp"

namespace frit::ir {

/// Whole lines that are written and not read can go straight to memory, which saves reading them.
/// This marks the nest's streams that may, and the loops that align themselves for it.
void choose_bypassing_stores(const Dataflow& flow, const Program& program, Nest& nest);

}  // namespace frit::ir
