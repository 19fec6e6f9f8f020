#include "engine/core/primitives.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/reductions.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/shape.hpp"
#include "engine/core/write.hpp"
#include "ir/error.hpp"
#include "ir/machine.hpp"

namespace frit::engine {
namespace {

using ir::Primitive;

// Beyond this many, copying the pieces into place takes less time than planning to fuse them.
constexpr std::size_t most_lazy_pieces = 32;

/// A balanced tree of joins.
Tensor join_halves(std::span<Tensor> pieces, int axis) {
  if (pieces.size() == 1) {
    return std::move(pieces[0]);
  }
  Tensor first = join_halves(pieces.first(pieces.size() / 2), axis);
  Tensor second = join_halves(pieces.subspan(pieces.size() / 2), axis);
  ir::Definition definition{.primitive = Primitive::join,
                            .dtype = first.dtype(),
                            .axis = axis,
                            .boundary = first.shape(axis),
                            .shape = first.shape()};
  definition.shape[axis] += second.shape(axis);
  return Handle::whole(make_pending(definition, edges(Handle::to_edge(std::move(first)),
                                                      Handle::to_edge(std::move(second)))),
                       definition.shape);
}

/// The index, which is an error at evaluation unless it lies in [-extent, extent).
Tensor checked_index(Tensor index, std::int64_t extent) {
  const Shape shape = index.shape();
  const DType dtype = index.dtype();
  Edge is_outside =
      edge_to(astype(index + extent, dtype == int32 ? uint32 : uint64) >= 2 * extent, shape);
  return make_map({.dtype = dtype, .op = Op::check, .fault = ir::Fault::index_out_of_range}, shape,
                  edges(edge_to(std::move(index), shape), std::move(is_outside),
                        edge_to(Scalar(extent), shape)));
}

/// Whether every index is in [0, extent), and so can be used as it is.
bool lies_below(const Tensor& index, std::int64_t extent) {
  return index.size() == 0 ||
         max(astype(index, index.dtype() == int32 ? uint32 : uint64)).item<std::uint64_t>() <
             static_cast<std::uint64_t>(extent);
}

/// Indices into the leading axes of a tensor, as offsets in elements from a view of the others.
struct Indexing {
  Shape shape;     // of the result
  Tensor offsets;  // broadcasts to the shape
  Edge base;
};

/// When indices are checked: a scatter must know that all are good before it stores anything.
enum class Check : std::uint8_t { as_used, first };

Indexing make_indexing(Tensor x, std::vector<Tensor> indices, Bounds bounds, Check check) {
  const auto count = std::ssize(indices);
  const Shape extents = std::span(x.shape().begin(), count);
  const Dims strides = std::span(x.strides().begin(), count);
  const ir::Span reach = ir::span_of(extents, strides, 0);
  // Narrow offsets fill vectors twice as well.
  const bool is_narrow =
      std::max(reach.high - reach.low, extents.product()) <
          std::numeric_limits<std::int32_t>::max() / 2 &&
      std::ranges::all_of(
          indices,
          [](const Tensor& index) { return promote_types(index.dtype(), int32) == int32; });

  std::optional<Tensor> offsets;
  Shape shape;
  for (const Tensor& index : indices) {
    shape = broadcast_shapes(shape, index.shape());
  }
  for (int axis = 0; axis < count; ++axis) {
    if (extents[axis] == 0 && shape.product() > 0) {
      fail("an index is out of range for an axis of extent 0");
    }
    Tensor index = with_dtype(std::move(indices[axis]), is_narrow ? int32 : int64);
    if (bounds == Bounds::checked &&
        (check == Check::as_used || !lies_below(index, extents[axis]))) {
      if (check == Check::first) {
        eval(any(checked_index(index, extents[axis])));
      } else {
        index = checked_index(std::move(index), extents[axis]);
      }
      index = where(index < 0, index + extents[axis], index);
    }
    index = strides[axis] == 1 ? std::move(index) : std::move(index) * strides[axis];
    offsets = offsets ? std::move(*offsets) + std::move(index) : std::move(index);
  }

  Shape padded = shape;
  Dims base_strides = Dims::filled(shape.size(), 0);
  for (auto axis = count; axis < x.ndim(); ++axis) {
    shape.push_back(x.shape()[axis]);
    padded.push_back(1);
    base_strides.push_back(x.strides()[axis]);
  }
  Edge base = Handle::to_edge(std::move(x));
  base.strides = base_strides;
  base.reach = reach;
  return {shape, reshape(offsets ? std::move(*offsets) : scalar(0), padded), std::move(base)};
}

}  // namespace

Tensor join(std::vector<Tensor> pieces, int axis) {
  const DType dtype = pieces[0].dtype();
  if (is_complex(dtype)) {
    std::ranges::transform(pieces, pieces.begin(), as_pairs);
    return from_pairs(join(std::move(pieces), axis));
  }
  Shape shape = pieces[0].shape();
  shape[axis] = std::transform_reduce(pieces.begin(), pieces.end(), std::int64_t{0}, std::plus(),
                                      [&](const Tensor& piece) { return piece.shape(axis); });
  if (checked_size(shape) == 0) {
    return empty(shape, dtype);
  }
  std::erase_if(pieces, [](const Tensor& piece) { return piece.size() == 0; });
  if (pieces.size() == 1) {
    return copy_of(std::move(pieces[0]), dtype);
  }
  if (pieces.size() <= most_lazy_pieces || std::ranges::any_of(pieces, [](const Tensor& piece) {
        return Handle::cell(piece)->is_traced;
      })) {
    return join_halves(pieces, axis);
  }
  const Tensor result = empty(shape, dtype);
  std::int64_t begin = 0;
  for (Tensor& piece : pieces) {
    const std::int64_t end = begin + piece.shape(axis);
    index_along(result, axis, slice(std::exchange(begin, end), end)).assign(std::move(piece));
  }
  return result;
}

Tensor gather(Tensor x, std::vector<Tensor> indices, Bounds bounds) {
  const DType dtype = x.dtype();
  if (is_complex(dtype)) {
    return from_pairs(gather(as_pairs(std::move(x)), std::move(indices), bounds));
  }
  auto [shape, offsets, base] =
      make_indexing(std::move(x), std::move(indices), bounds, Check::as_used);
  if (checked_size(shape) == 0) {
    return empty(shape, dtype);
  }
  const bool is_small_table = base.reach.low == 0 && base.reach.size() <= ir::most_table_size;
  const ir::Definition definition{.primitive = Primitive::gather,
                                  .dtype = dtype,
                                  .boundary = is_small_table ? base.reach.size() : 0,
                                  .shape = shape};
  return Handle::whole(
      make_pending(definition, edges(edge_to(std::move(offsets), shape), std::move(base))), shape);
}

void scatter(const Tensor& x, std::vector<Tensor> indices, Tensor values, std::optional<Op> combine,
             Bounds bounds) {
  require_assignable(x, values);
  if (is_complex(x.dtype())) {
    if (combine && combine != Op::add && combine != Op::subtract) {
      refuse_complex(x.dtype());
    }
    scatter(as_pairs(x), std::move(indices), as_pairs(with_dtype(std::move(values), x.dtype())),
            combine, bounds);
    return;
  }
  const auto is_traced = [](const Tensor& tensor) { return Handle::cell(tensor)->is_traced; };
  if (is_traced(x) || is_traced(values) || std::ranges::any_of(indices, is_traced)) {
    fail("a compiled function cannot assign through index arrays");
  }
  eval(x);
  auto [shape, offsets, base] = make_indexing(x, std::move(indices), bounds, Check::first);

  if (checked_size(shape) == 0) {
    return;
  }
  // Both are cells of their own, which can go to a buffer if they must be complete before any
  // store.
  const DType offset_dtype = offsets.dtype();
  offsets = astype(std::move(offsets), offset_dtype);
  Edge written = edge_to(astype(std::move(values), x.dtype()), shape);
  Edge places = edge_to(std::move(offsets), shape);
  carry_out(x,
            {.primitive = Primitive::write,
             .dtype = x.dtype(),
             .op = combine.value_or(Op::cast),
             .shape = shape},
            edges(std::move(written), std::move(places), std::move(base)));
}

Tensor scan(const ir::SharedReducer& reducer, std::vector<Tensor> operands, int axis) {
  Shape shape = operands[0].shape();
  if (shape.product() == 0) {
    return empty(shape, reducer->dtype());
  }
  // An axis of one element has no loop to run along, so that element is scanned twice.
  const bool is_single = shape[axis] == 1;
  shape[axis] += is_single ? 1 : 0;
  Edges reads;
  reads.reserve(operands.size());
  for (Tensor& operand : operands) {
    reads.push_back(edge_to(std::move(operand), shape));
  }
  const Dims order = memory_order(shape, std::array<const Dims*, 1>{&reads[0].strides});
  ir::Definition definition{.primitive = Primitive::scan,
                            .dtype = reducer->dtype(),
                            .axis = static_cast<int>(inverse(order)[axis]),
                            .shape = shape,
                            .reducer = reducer};
  reorder_axes(definition, reads, order);
  Tensor result = transpose(
      Handle::whole(make_pending(definition, std::move(reads)), ir::permute(shape, order)),
      inverse(order));
  return is_single ? copy_of(index_along(std::move(result), axis, slice(_, 1)), reducer->dtype())
                   : result;
}

Tensor call(const ir::Routine& routine, DType dtype, const Shape& shape, int reduced_axes,
            std::vector<Operand> operands) {
  ir::Definition definition{.primitive = Primitive::call,
                            .dtype = dtype,
                            .reduced_axes = reduced_axes,
                            .shape = shape,
                            .routine = &routine};
  const Shape result = definition.kept_shape();
  if (checked_size(result) == 0) {
    return empty(result, dtype);
  }
  Edges reads;
  reads.reserve(operands.size());
  for (Operand& operand : operands) {
    reads.push_back(operand.tensor() != nullptr ? edge_to(std::move(*operand.tensor()), shape)
                                                : edge_to(operand.number(), shape));
  }
  return Handle::whole(make_pending(definition, std::move(reads)), result);
}

}  // namespace frit::engine
