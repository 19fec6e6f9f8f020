#pragma once

#include "engine/core/cell.hpp"

namespace frit::engine {

/// Readies an evaluated tensor's memory for a change: pending expressions that read it, and that a
/// tensor still names, are evaluated or given a copy, whichever takes fewer bytes. `write` is the
/// cell that will make the change, if there is one.
void protect_readers(const Tensor& target, const Cell* write = nullptr);

}  // namespace frit::engine
