#include <frit/complex.hpp>
#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/joining.hpp>
#include <frit/reductions.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"

namespace frit {
namespace {

using namespace engine;

/// The sum of `weights` times each window of `x`, in the dtype that they share.
Tensor weighted_windows(Tensor x, const Tensor& weights) {
  return sum(sliding_window_view(std::move(x), weights.shape()) * weights, 1,
             {.dtype = weights.dtype()});
}

/// The same for the `count` windows that begin before `x` does. What lies outside is left out and
/// not taken as zero, which an infinite weight would turn into NaN.
Tensor leading_windows(Tensor x, const Tensor& weights, std::int64_t count) {
  if (count == 0) {
    return empty({0}, x.dtype());
  }
  const std::int64_t length = weights.size();
  const DType counter = position_dtype(2 * length);
  Tensor is_inside =
      positions(count, counter)(Slice{}, newaxis) + positions(length, counter) >= count;
  Tensor windows = sliding_window_view(
      materialize(pad(std::move(x)(slice(_, length - 1)), {Margin{count, 0}})), length);
  return sum(where(std::move(is_inside), std::move(windows) * weights, false), 1,
             {.dtype = weights.dtype()});
}

/// `weights` is no longer than `x`.
Tensor slide(Tensor x, Tensor weights, Overlap mode) {
  const DType dtype = promote_types(x.dtype(), weights.dtype());
  const DType working = is_float(dtype) ? promote_types(dtype, float32) : dtype;
  x = with_dtype(std::move(x), working);
  weights = with_dtype(std::move(weights), working);
  if (mode == Overlap::valid) {
    return with_dtype(weighted_windows(std::move(x), weights), dtype);
  }
  const std::int64_t spare = weights.size() - 1;
  const std::int64_t before = mode == Overlap::full ? spare : (spare + 1) / 2;
  const std::int64_t after = mode == Overlap::full ? spare : spare / 2;
  return with_dtype(concatenate({leading_windows(x, weights, before), weighted_windows(x, weights),
                                 flip(leading_windows(flip(x), flip(weights), after))}),
                    dtype);
}

Tensor signal(std::string_view function, Tensor x) {
  x = atleast_1d(std::move(x));
  if (x.ndim() != 1 || x.size() == 0) {
    fail("{} needs vectors that are not empty, and one has shape {}", function,
         to_string(x.shape()));
  }
  return x;
}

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
    return -right / (left * (left + right)) * f(0, -2) +
           (right - left) / (left * right) * f(1, -1) + left / (right * (left + right)) * f(2, _);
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

Tensor sliding_window_view(Tensor x, const Shape& window, const Axes& axes) {
  const Dims along = axes.listed().value_or(ir::first_axes(x.ndim()));
  if (along.size() != window.size()) {
    fail("sliding_window_view: the window {} needs an extent for each of the axes {}",
         to_string(window), to_string(along));
  }
  Shape shape = x.shape();
  Dims strides = x.strides();
  for (int position = 0; position < along.size(); ++position) {
    const int axis = checked_axis("sliding_window_view", along[position], x.ndim());
    if (window[position] < 0 || window[position] > shape[axis]) {
      fail("sliding_window_view: the window {} does not fit in the shape {}", to_string(window),
           to_string(x.shape()));
    }
    shape[axis] -= window[position] - 1;
    shape.push_back(window[position]);
    strides.push_back(x.strides()[axis]);
  }
  checked_size(shape);
  return Handle::read_only(Handle::restride(std::move(x), std::move(shape), std::move(strides)));
}

Tensor convolve(Tensor a, Tensor v, Overlap mode) {
  a = signal("convolve", std::move(a));
  v = signal("convolve", std::move(v));
  if (v.size() > a.size()) {
    std::swap(a, v);
  }
  return slide(std::move(a), flip(std::move(v)), mode);
}

Tensor correlate(Tensor a, Tensor v, Overlap mode) {
  a = signal("correlate", std::move(a));
  v = signal("correlate", std::move(v));
  v = is_complex(v.dtype()) ? conj(std::move(v)) : std::move(v);
  return v.size() > a.size() ? flip(slide(std::move(v), std::move(a), mode))
                             : slide(std::move(a), std::move(v), mode);
}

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
  const Op difference = x.dtype() == bool_ ? Op::not_equal : Op::subtract;
  for (int taken = 0; taken < order && x.shape(along) > 0; ++taken) {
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
