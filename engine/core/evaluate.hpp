#pragma once

#include <span>
#include <vector>

#include "engine/core/cell.hpp"

namespace frit::engine {

std::vector<Cell*> cells_of(std::span<const Tensor> tensors);

/// Computes and stores the cells that are pending.
void evaluate(std::span<Cell* const> roots);

/// Carries out a write into `target`. If it is interrupted, the target is left as it was.
void evaluate_write(Cell& write, const Tensor& target);

/// Computes the elements in C order into memory that nothing reads, which a fault may leave partly
/// written. Unlike a write, it never needs a buffer of the same size.
void evaluate_into(void* destination, const Tensor& x);

/// Computes and stores these cells, and none on the way to them.
void evaluate_exactly(std::span<const std::shared_ptr<Cell>> cells);

/// The tensor's values in C order, computed by the reference interpreter. Nothing is stored.
Tensor interpret(const Tensor& x);

}  // namespace frit::engine
