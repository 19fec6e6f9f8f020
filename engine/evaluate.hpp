#pragma once

#include <span>

#include "engine/cell.hpp"

namespace frit::engine {

/// Computes and stores the cells that are pending, and carries out those that are writes.
void evaluate(std::span<Cell* const> roots);

/// Computes and stores these cells, and none on the way to them.
void evaluate_exactly(std::span<const std::shared_ptr<Cell>> cells);

/// Connects a new cell to its operands. If the pending graph behind it has grown too large, it is
/// evaluated, so that a long loop takes linear time, bounded memory and few kernels.
void admit(Cell& cell);

/// The tensor's values in C order, computed by the reference interpreter. Nothing is stored.
Tensor interpret(const Tensor& x);

}  // namespace frit::engine
