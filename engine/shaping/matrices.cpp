#include <algorithm>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/joining.hpp>
#include <frit/reductions.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

/// Whether `column - row` compares in this way with the offset.
Tensor band(std::int64_t rows, std::int64_t columns, Op comparison, std::int64_t offset) {
  checked_size({rows, columns});
  const DType counter = position_dtype(rows + columns);
  return apply(comparison, positions(columns, counter),
               positions(rows, counter)(Slice{}, newaxis) + std::clamp(offset, -rows, columns));
}

Tensor triangle(std::string_view function, Tensor x, Op comparison, std::int64_t offset) {
  if (x.ndim() == 0) {
    fail("{} needs a matrix, not a single number", function);
  }
  Tensor is_kept = band(x.shape(x.ndim() > 1 ? -2 : -1), x.shape(-1), comparison, offset);
  return where(std::move(is_kept), std::move(x), false);
}

}  // namespace

Tensor eye(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t offset,
           DType dtype) {
  return with_dtype(band(rows, columns.value_or(rows), Op::equal, offset), dtype);
}

Tensor identity(std::int64_t size, DType dtype) {
  return eye(size, size, 0, dtype);
}

Tensor tri(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t offset,
           DType dtype) {
  return with_dtype(band(rows, columns.value_or(rows), Op::less_equal, offset), dtype);
}

Tensor tril(Tensor x, std::int64_t offset) {
  return triangle("tril", std::move(x), Op::less_equal, offset);
}

Tensor triu(Tensor x, std::int64_t offset) {
  return triangle("triu", std::move(x), Op::greater_equal, offset);
}

Tensor diagonal(Tensor x, std::int64_t offset, int first_axis, int second_axis) {
  const Dims plane = checked_axes("diagonal", {first_axis, second_axis}, x.ndim());
  x = moveaxis(std::move(x), plane, {-2, -1});
  offset = std::clamp(offset, -x.shape(-2), x.shape(-1));
  x = std::move(x)(ellipsis, slice(offset < 0 ? -offset : 0, _), slice(offset > 0 ? offset : 0, _));

  const int last = x.ndim() - 2;
  const Dims kept = ir::first_axes(last + 1);
  Shape shape = with_extent(ir::permute(x.shape(), kept), last, std::min(x.shape(-2), x.shape(-1)));
  Dims strides = ir::permute(x.strides(), kept);
  strides[last] += x.strides().back();
  return Handle::read_only(Handle::restride(std::move(x), std::move(shape), std::move(strides)));
}

Tensor diag(Tensor x, std::int64_t offset) {
  if (x.ndim() == 2) {
    return diagonal(std::move(x), offset);
  }
  if (x.ndim() != 1) {
    fail("diag needs a vector or a matrix, not shape {}", to_string(x.shape()));
  }
  const std::int64_t distance = offset < 0 ? -std::max(offset, -INT64_MAX) : offset;
  // With the margin on this side, element `column` belongs in that column.
  Tensor row = pad(std::move(x), {offset < 0 ? Margin{0, distance} : Margin{distance, 0}});
  Tensor is_on_diagonal = band(row.size(), row.size(), Op::equal, offset);
  return where(std::move(is_on_diagonal), std::move(row), false);
}

Tensor trace(Tensor x, std::int64_t offset, int first_axis, int second_axis,
             std::optional<DType> dtype) {
  return sum(diagonal(std::move(x), offset, first_axis, second_axis), -1, {.dtype = dtype});
}

std::vector<Tensor> meshgrid(std::vector<Tensor> vectors, const GridOptions& options) {
  const int rank = static_cast<int>(vectors.size());
  const bool is_swapped = !options.matrix_order && rank > 1;
  for (int axis = 0; axis < rank; ++axis) {
    vectors[axis] =
        lay_along(std::move(vectors[axis]), is_swapped && axis < 2 ? 1 - axis : axis, rank);
  }
  const Shape shape = common_shape(vectors);
  for (Tensor& vector : vectors) {
    const Shape own = options.sparse ? vector.shape() : shape;
    vector = full(own, std::move(vector));
  }
  return vectors;
}

Tensor indices(const Shape& shape, DType dtype) {
  if (shape.empty()) {
    return empty({0}, dtype);
  }
  std::vector<Tensor> vectors;
  for (const std::int64_t extent : shape) {
    vectors.push_back(with_dtype(positions(extent), dtype));
  }
  return stack(meshgrid(std::move(vectors), {.matrix_order = true}));
}

Tensor cross(Tensor a, Tensor b, int axis) {
  for (const Tensor* operand : {&a, &b}) {
    if (operand->shape(checked_axis("cross", axis, operand->ndim())) != 3) {
      fail("cross needs vectors of 3 along axis {}, and the shapes are {} and {}", axis,
           to_string(a.shape()), to_string(b.shape()));
    }
  }
  const std::vector<Tensor> u = unstack(a, axis);
  const std::vector<Tensor> v = unstack(b, axis);
  return stack({u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]},
               axis);
}

}  // namespace frit
