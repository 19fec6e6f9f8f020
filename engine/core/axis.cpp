#include "engine/core/axis.hpp"

#include <algorithm>
#include <limits>

#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"

namespace frit::engine {

Tensor index_along(Tensor x, int axis, Index index) {
  std::vector<Index> indices(axis, Slice{});
  indices.push_back(index);
  return frit::index(std::move(x), indices);
}

Slice clamp_slice(const Slice& slice, std::int64_t extent) {
  if (slice.step == 0) {
    fail("a slice's step cannot be zero");
  }
  const bool is_forward = slice.step > 0;
  const std::int64_t least = is_forward ? 0 : -1;
  const std::int64_t most = extent + least;
  const auto place = [&](std::optional<std::int64_t> bound, std::int64_t otherwise) {
    return bound ? std::clamp(*bound < 0 ? *bound + extent : *bound, least, most) : otherwise;
  };
  return {place(slice.start, is_forward ? least : most),
          place(slice.stop, is_forward ? most : least), slice.step};
}

Tensor lay_along(Tensor vector, int axis, int rank) {
  return reshape(std::move(vector), with_extent(Shape::filled(rank, 1), axis, -1));
}

Tensor positions(std::int64_t count, DType dtype) {
  return make_map({.dtype = dtype}, {count}, edges(edge_to_iota(dtype, {1})));
}

DType position_dtype(std::int64_t largest) {
  return largest <= std::numeric_limits<std::int32_t>::max() ? int32 : int64;
}

Shape with_extent(Shape shape, int axis, std::int64_t extent) {
  shape[axis] = extent;
  return shape;
}

Shape common_shape(const std::vector<Tensor>& tensors) {
  Shape shape;
  for (const Tensor& tensor : tensors) {
    shape = broadcast_shapes(shape, tensor.shape());
  }
  return shape;
}

int axis_or_flatten(std::string_view function, Tensor& x, std::optional<int> axis) {
  if (!axis || x.ndim() == 0) {
    x = reshape(std::move(x), -1);
  }
  return checked_axis(function, axis.value_or(0), x.ndim());
}

void require_vector(std::string_view what, const Tensor& x) {
  if (x.ndim() != 1) {
    fail("{} must have one axis, and has shape {}", what, to_string(x.shape()));
  }
}

}  // namespace frit::engine
