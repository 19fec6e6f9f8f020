#pragma once

#include "engine/core/cell.hpp"

namespace frit::engine {

/// Connects a new cell to its operands. If the pending graph behind it has grown too large, it is
/// evaluated, so that a long loop takes linear time, bounded memory and few kernels.
void admit(Cell& cell);

}  // namespace frit::engine
