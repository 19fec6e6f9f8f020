#include <algorithm>

#include <frit/views.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

struct Range {
  std::int64_t first;
  std::int64_t count;
};

Range resolve(const Slice& slice, std::int64_t extent) {
  const Slice clamped = clamp_slice(slice, extent);
  const bool is_forward = slice.step > 0;
  const std::int64_t first = *clamped.start;
  const std::int64_t distance = *clamped.stop - first;
  const bool is_empty = is_forward ? distance <= 0 : distance >= 0;
  return {first, is_empty ? 0 : (distance - (is_forward ? 1 : -1)) / slice.step + 1};
}

/// The shape with its -1, if it has one, worked out.
Shape complete_shape(const Tensor& x, const Shape& asked) {
  Shape shape = asked;
  if (std::ranges::count(shape, -1) == 1) {
    std::int64_t& unknown = *std::ranges::find(shape, -1);
    unknown = 1;
    const std::int64_t known = checked_size(shape);
    unknown = known == 0 ? -1 : x.size() / known;
  }
  if (std::ranges::any_of(shape, [](auto extent) { return extent < 0; }) ||
      checked_size(shape) != x.size()) {
    fail("cannot reshape {} elements of shape {} into {}", x.size(), to_string(x.shape()),
         to_string(asked));
  }
  return shape;
}

/// The strides under which the elements of `x`, in C order, have the new shape, if there are any.
std::optional<Dims> reshaped_strides(const Tensor& x, const Shape& shape) {
  Dims strides = shape;
  int old_axis = x.ndim();
  // The part of a run of evenly spaced elements that the new axes have not yet taken.
  std::int64_t left = 1;
  std::int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    while (left % shape[axis] != 0) {
      --old_axis;
      if (left == 1) {
        stride = x.strides()[old_axis];
      } else if (x.shape()[old_axis] != 1 && x.strides()[old_axis] != stride * left) {
        return std::nullopt;
      }
      left *= x.shape()[old_axis];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return strides;
}

Tensor select_axes(Tensor x, const Dims& axes) {
  Shape shape = ir::permute(x.shape(), axes);
  Dims strides = ir::permute(x.strides(), axes);
  return Handle::restride(std::move(x), std::move(shape), std::move(strides));
}

}  // namespace

Tensor index(Tensor x, std::span<const Index> indices) {
  const auto count = [&]<class Kind>(Kind) {
    return std::ranges::count_if(indices,
                                 [](auto& each) { return std::holds_alternative<Kind>(each); });
  };
  const std::int64_t consumed = count(std::int64_t{}) + count(Slice{});
  if (consumed > x.ndim()) {
    fail("too many indices: {} for a tensor of shape {}", consumed, to_string(x.shape()));
  }
  if (count(ellipsis) > 1) {
    fail("an index can have only one ellipsis");
  }

  Shape shape;
  Dims strides;
  std::int64_t shift = 0;
  int axis = 0;
  const auto keep_until = [&](std::int64_t end) {
    for (; axis < end; ++axis) {
      shape.push_back(x.shape()[axis]);
      strides.push_back(x.strides()[axis]);
    }
  };
  for (const Index& each : indices) {
    if (const auto* position = std::get_if<std::int64_t>(&each)) {
      const std::int64_t extent = x.shape()[axis];
      if (*position < -extent || *position >= extent) {
        fail("index {} is out of range for axis {} of extent {}", *position, axis, extent);
      }
      shift += (*position < 0 ? *position + extent : *position) * x.strides()[axis++];
    } else if (const auto* slice = std::get_if<Slice>(&each)) {
      const Range range = resolve(*slice, x.shape()[axis]);
      shape.push_back(range.count);
      strides.push_back(x.strides()[axis] * (range.count > 1 ? slice->step : 1));
      shift += range.first * x.strides()[axis++];
    } else if (std::holds_alternative<NewAxis>(each)) {
      shape.push_back(1);
      strides.push_back(0);
    } else {
      keep_until(axis + x.ndim() - consumed);
    }
  }
  keep_until(x.ndim());
  checked_size(shape);
  return Handle::restride(std::move(x), std::move(shape), std::move(strides), shift);
}

Tensor reshape(Tensor x, const Shape& shape) {
  Shape complete = complete_shape(x, shape);
  std::optional<Dims> strides =
      x.size() == 0 ? ir::c_order_strides(complete) : reshaped_strides(x, complete);
  if (!strides) {
    return reshape(ascontiguousarray(std::move(x)), complete);
  }
  return Handle::restride(std::move(x), std::move(complete), std::move(*strides));
}

Tensor ravel(Tensor x) {
  return reshape(ascontiguousarray(std::move(x)), -1);
}

Tensor transpose(Tensor x, const Axes& order) {
  Dims axes = checked_axes("transpose", order, x.ndim());
  if (axes.size() != x.ndim()) {
    fail("transpose: the axes {} do not match the shape {}", to_string(axes), to_string(x.shape()));
  }
  if (!order.listed()) {
    std::ranges::reverse(axes);
  }
  return select_axes(std::move(x), axes);
}

Tensor swapaxes(Tensor x, int first, int second) {
  Dims axes = ir::first_axes(x.ndim());
  std::swap(axes[checked_axis("swapaxes", first, x.ndim())],
            axes[checked_axis("swapaxes", second, x.ndim())]);
  return select_axes(std::move(x), axes);
}

Tensor moveaxis(Tensor x, const Dims& sources, const Dims& destinations) {
  const Dims from = checked_axes("moveaxis", sources, x.ndim());
  const Dims to = checked_axes("moveaxis", destinations, x.ndim());
  if (from.size() != to.size()) {
    fail("moveaxis: {} and {} differ in length", to_string(sources), to_string(destinations));
  }
  Dims axes = Dims::filled(x.ndim(), -1);
  for (int moved = 0; moved < from.size(); ++moved) {
    axes[to[moved]] = from[moved];
  }
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (!contains(from, axis)) {
      *std::ranges::find(axes, -1) = axis;
    }
  }
  return select_axes(std::move(x), axes);
}

Tensor flip(Tensor x, const Axes& axes) {
  std::vector<Index> indices(x.ndim(), Slice{});
  for (const std::int64_t axis : checked_axes("flip", axes, x.ndim())) {
    indices[axis] = slice(_, _, -1);
  }
  return index(std::move(x), indices);
}

Tensor expand_dims(Tensor x, const Dims& axes) {
  std::vector<Index> indices(x.ndim() + axes.size(), Slice{});
  for (const std::int64_t axis : checked_axes("expand_dims", axes, x.ndim() + axes.size())) {
    indices[axis] = newaxis;
  }
  return index(std::move(x), indices);
}

Tensor squeeze(Tensor x, const Axes& axes) {
  std::vector<Index> indices(x.ndim(), Slice{});
  for (const std::int64_t axis : checked_axes("squeeze", axes, x.ndim())) {
    if (x.shape()[axis] == 1) {
      indices[axis] = 0;
    } else if (axes.listed()) {
      fail("squeeze: axis {} of shape {} does not have extent 1", axis, to_string(x.shape()));
    }
  }
  return index(std::move(x), indices);
}

Tensor broadcast_to(Tensor x, const Shape& shape) {
  checked_size(shape);
  if (!broadcasts_to(x.shape(), shape)) {
    fail("cannot broadcast shape {} to {}", to_string(x.shape()), to_string(shape));
  }
  Dims strides = broadcast_strides(x, shape);
  return Handle::read_only(Handle::restride(std::move(x), shape, std::move(strides)));
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  const std::optional<Shape> shape = try_broadcast(a, b);
  if (!shape) {
    fail("cannot broadcast shapes {} and {} together", to_string(a), to_string(b));
  }
  return *shape;
}

Tensor ascontiguousarray(Tensor x) {
  if (x.ndim() == 0) {
    return std::move(x)(newaxis);
  }
  const DType dtype = x.dtype();
  return x.is_contiguous() ? std::move(x) : copy_of(std::move(x), dtype);
}

}  // namespace frit
