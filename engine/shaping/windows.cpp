#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/joining.hpp>
#include <frit/reductions.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "engine/elementwise/complex.hpp"
#include "ir/error.hpp"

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
  v = conjugated(signal("correlate", std::move(v)));
  return v.size() > a.size() ? flip(slide(std::move(v), std::move(a), mode))
                             : slide(std::move(a), std::move(v), mode);
}

}  // namespace frit
