#include "engine/core/build.hpp"

#include <algorithm>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>

#include "engine/core/growth.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/shape.hpp"
#include "ir/evaluate.hpp"

namespace frit::engine {

namespace {

/// Arithmetic on scalars, which never change, takes less time to do than to put off.
std::optional<Scalar> compute_at_once(const ir::Definition& definition, const Edges& operands) {
  std::array<Scalar, 3> values;
  for (std::size_t position = 0; position < operands.size(); ++position) {
    const Edge& edge = operands[position];
    if (edge.source && !(edge.source->is_scalar && edge.source->is_stored())) {
      return std::nullopt;
    }
    const DType dtype = edge.source ? edge.source->dtype() : edge.number.dtype();
    values[position] = edge.source
                           ? Scalar::read(dtype, edge.source->data + edge.offset * itemsize(dtype))
                           : edge.number;
  }
  return ir::evaluate(definition.op, definition.dtype, std::span(values).first(operands.size()));
}

}  // namespace

Edge edge_to(Tensor x, const Shape& shape) {
  const Dims strides = broadcast_strides(x, shape);
  return {std::move(x), strides};
}

Edge edge_to(Scalar number, const Shape& shape, Binding binding) {
  return {number, shape.size(), binding};
}

Edge edge_to_iota(DType dtype, Dims strides) {
  auto iota = make_cell(dtype);
  iota->definition.primitive = ir::Primitive::iota;
  return {std::move(iota), std::move(strides)};
}

std::shared_ptr<Cell> make_pending(const ir::Definition& definition, Edges operands) {
  if (is_complex(definition.dtype)) {
    refuse_complex(definition.dtype);
  }
  auto cell = make_cell(definition, std::move(operands));
  admit(*cell);
  return cell;
}

void reorder_axes(ir::Definition& definition, Edges& operands, const Dims& order) {
  definition.shape = ir::permute(definition.shape, order);
  for (Edge& operand : operands) {
    operand.strides = ir::permute(operand.strides, order);
  }
}

Tensor make_map(ir::Definition&& definition, const Shape& shape, Edges operands) {
  if (checked_size(shape) == 0) {
    return empty(shape, definition.dtype);
  }
  if (shape.empty() && ir::is_exact(definition.op)) {
    if (const std::optional<Scalar> value = compute_at_once(definition, operands)) {
      return asarray(*value, definition.dtype);
    }
  }
  definition.primitive = ir::Primitive::map;
  definition.shape = shape;
  if (shape.size() > 1 && !std::ranges::all_of(operands, is_in_c_order, &Edge::strides)) {
    std::array<const Dims*, 3> strides{};
    std::ranges::transform(operands, strides.begin(),
                           [](const Edge& edge) { return &edge.strides; });
    const Dims order = memory_order(shape, std::span(strides).first(operands.size()));
    if (!std::ranges::is_sorted(order)) {
      reorder_axes(definition, operands, order);
      return transpose(
          Handle::whole(make_pending(definition, std::move(operands)), definition.shape),
          inverse(order));
    }
  }
  return Handle::whole(make_pending(definition, std::move(operands)), shape);
}

Tensor copy_of(Tensor x, DType dtype) {
  if (is_complex(dtype)) {
    return from_pairs(copy_of(as_pairs(with_dtype(std::move(x), dtype)), real_dtype(dtype)));
  }
  if (is_complex(x.dtype())) {
    x = with_dtype(std::move(x), dtype);
  }
  const Shape shape = x.shape();
  if (x.size() == 0) {
    return empty(shape, dtype);
  }
  return Handle::whole(
      make_pending({.primitive = ir::Primitive::map, .dtype = dtype, .shape = shape},
                   edges(edge_to(std::move(x), shape))),
      shape);
}

Tensor with_dtype(Tensor x, DType dtype) {
  if (is_complex(x.dtype()) && !is_complex(dtype) && dtype != bool_) {
    refuse_complex(x.dtype());
  }
  return x.dtype() == dtype ? std::move(x) : astype(std::move(x), dtype);
}

}  // namespace frit::engine
