#include <algorithm>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/joining.hpp>
#include <frit/reductions.hpp>
#include <frit/watch.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"

namespace frit {
namespace {

using namespace engine;

/// Finite differences along one axis, whose points are a step apart or at given coordinates.
class Derivative {
public:
  Derivative(Tensor f, int axis, Operand spacing)
      : f_(std::move(f)), axis_(axis), steps_(std::move(spacing)) {
    Tensor* coordinates = steps_.tensor();
    is_even_ = coordinates == nullptr || coordinates->ndim() == 0;
    if (is_even_) {
      return;
    }
    if (coordinates->shape() != Shape{f_.shape(axis)}) {
      fail("gradient: coordinates of shape {} do not match an extent of {}",
           to_string(coordinates->shape()), f_.shape(axis));
    }
    steps_ = lay_along(diff(*coordinates * 1.0), axis, f_.ndim());
  }

  Tensor interior() const {
    if (is_even_) {
      return (f(2, _) - f(0, -2)) / scaled_step([](auto step) { return 2.0 * step; });
    }
    const Tensor left = steps(0, -1);
    const Tensor right = steps(1, _);
    // NumPy takes equally spaced coordinates as a step, so a NaN does not spoil its own place.
    Tensor middle = where(all(left == right), 0, (right - left) / (left * right) * f(1, -1));
    return -right / (left * (left + right)) * f(0, -2) + std::move(middle) +
           left / (right * (left + right)) * f(2, _);
  }

  Tensor first(int order) const {
    if (order == 1) {
      return (f(1, 2) - f(0, 1)) / (is_even_ ? steps_ : steps(0, 1));
    }
    if (is_even_) {
      return over_step(-1.5) * f(0, 1) + over_step(2) * f(1, 2) + over_step(-0.5) * f(2, 3);
    }
    const Tensor near = steps(0, 1);
    const Tensor far = steps(1, 2);
    return -(2.0 * near + far) / (near * (near + far)) * f(0, 1) +
           (near + far) / (near * far) * f(1, 2) - near / (far * (near + far)) * f(2, 3);
  }

  Tensor last(int order) const {
    if (order == 1) {
      return (f(-1, _) - f(-2, -1)) / (is_even_ ? steps_ : steps(-1, _));
    }
    if (is_even_) {
      return over_step(0.5) * f(-3, -2) + over_step(-2) * f(-2, -1) + over_step(1.5) * f(-1, _);
    }
    const Tensor near = steps(-1, _);
    const Tensor far = steps(-2, -1);
    return near / (far * (near + far)) * f(-3, -2) - (near + far) / (near * far) * f(-2, -1) +
           (2.0 * near + far) / (near * (near + far)) * f(-1, _);
  }

private:
  Tensor f(std::int64_t start, std::optional<std::int64_t> stop) const {
    return index_along(f_, axis_, slice(start, stop));
  }

  Tensor steps(std::int64_t start, std::optional<std::int64_t> stop) const {
    return index_along(*steps_.tensor(), axis_, slice(start, stop));
  }

  /// A function of the even step, which stays weak if the step is.
  template <class Function>
  Operand scaled_step(const Function& function) const {
    if (const Tensor* step = steps_.tensor()) {
      return function(*step);
    }
    return function(steps_.number().as<double>());
  }

  Operand over_step(double numerator) const {
    return scaled_step([&](auto step) { return numerator / step; });
  }

  Tensor f_;
  int axis_;
  Operand steps_;
  bool is_even_;
};

}  // namespace

Tensor diff(Tensor x, int order, int axis, std::optional<Operand> before,
            std::optional<Operand> after) {
  if (order < 0) {
    fail("diff: the order cannot be negative, and is {}", order);
  }
  if (order == 0) {
    return x;
  }
  const int along = checked_axis("diff", axis, x.ndim());
  if (before || after) {
    const auto end = [&](std::optional<Operand>& given) {
      if (!given) {
        return empty(with_extent(x.shape(), along, 0), x.dtype());
      }
      Tensor values = asarray(std::move(*given));
      return values.ndim() > 0 ? values : broadcast_to(values, with_extent(x.shape(), along, 1));
    };
    x = concatenate({end(before), x, end(after)}, along);
  }
  const Shape shape =
      with_extent(x.shape(), along, std::max<std::int64_t>(x.shape(along) - order, 0));
  if (shape.product() == 0) {
    return empty(shape, x.dtype());
  }
  const Op difference = x.dtype() == bool_ ? Op::not_equal : Op::subtract;
  for (int taken = 0; taken < order; ++taken) {
    Watch::check();
    x = apply(difference, index_along(x, along, slice(1, _)), index_along(x, along, slice(_, -1)));
  }
  return x;
}

Tensor gradient(Tensor f, int axis, Operand spacing, int edge_order) {
  const ir::StandardFloats standard;
  const int along = checked_axis("gradient", axis, f.ndim());
  if (edge_order != 1 && edge_order != 2) {
    fail("gradient: edge_order must be 1 or 2, not {}", edge_order);
  }
  if (f.shape(along) <= edge_order) {
    fail("gradient needs {} points along axis {}, and the shape is {}", edge_order + 1, along,
         to_string(f.shape()));
  }
  const DType dtype = is_integer(f.dtype()) ? float64 : f.dtype();
  const Derivative derivative(with_dtype(std::move(f), dtype), along, std::move(spacing));
  return with_dtype(concatenate({derivative.first(edge_order), derivative.interior(),
                                 derivative.last(edge_order)},
                                along),
                    dtype);
}

}  // namespace frit
