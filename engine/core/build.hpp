#pragma once

#include <vector>

#include "engine/core/cell.hpp"

// Making pending cells. Dtypes and shapes have been checked by now.

namespace frit::engine {

template <class... Each>
Edges edges(Each... each) {
  Edges list;
  list.reserve(sizeof...(each));
  (list.push_back(std::move(each)), ...);
  return list;
}

/// Reads `x` broadcast to the shape.
Edge edge_to(Tensor x, const Shape& shape);
Edge edge_to(Scalar number, const Shape& shape, Binding binding = Binding::parameter);
/// Reads `strides · point`.
Edge edge_to_iota(DType dtype, Dims strides);

/// The cell's definition has its shape, which the operands' strides match. It must not be empty.
std::shared_ptr<Cell> make_pending(const ir::Definition& definition, Edges operands);

/// Lists the axes of a definition and of its operands in another order.
void reorder_axes(ir::Definition& definition, Edges& operands, const Dims& order);

/// An elementwise result, laid out in memory as its operands are.
Tensor make_map(ir::Definition&& definition, const Shape& shape, Edges operands);

/// A lazy copy in C order.
Tensor copy_of(Tensor x, DType dtype);
/// `x` itself if it has the dtype, and otherwise a lazy cast. Unlike `astype`, it refuses to drop
/// an imaginary part.
Tensor with_dtype(Tensor x, DType dtype);

}  // namespace frit::engine
