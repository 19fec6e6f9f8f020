#pragma once

#include <span>

#include "engine/core/cell.hpp"

namespace frit::engine {

/// Computes and stores the cells that are pending.
void evaluate(std::span<Cell* const> roots);

/// Carries out a write into `target`. If it is interrupted, the target is left as it was.
void evaluate_write(Cell& write, const Tensor& target);

/// Computes the elements in C order into memory that nothing reads, which a fault may leave partly
/// written. Unlike a write, it never needs a buffer of the same size.
void evaluate_into(void* destination, const Tensor& x);

/// Computes and stores these cells, and none on the way to them.
void evaluate_exactly(std::span<const std::shared_ptr<Cell>> cells);

/// Connects a new cell to its operands. If the pending graph behind it has grown too large, it is
/// evaluated, so that a long loop takes linear time, bounded memory and few kernels.
void admit(Cell& cell);

/// The tensor's values in C order, computed by the reference interpreter. Nothing is stored.
Tensor interpret(const Tensor& x);

}  // namespace frit::engine
