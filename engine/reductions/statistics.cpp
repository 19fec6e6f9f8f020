#include <array>
#include <cmath>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/statistics.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/promotion.hpp"
#include "engine/core/shape.hpp"
#include "engine/reductions/reducing.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

/// Weights of the listed axes' shape, made to broadcast against the whole.
Tensor aligned_weights(Tensor weights, const Shape& shape, const Axes& axes) {
  if (weights.shape() == shape) {
    return weights;
  }
  const Dims listed = checked_axes("average", axes, shape.size());
  if (!axes.listed() || weights.shape() != ir::permute(shape, listed)) {
    fail("average: the weights' shape {} must be the array's, {}, or that of the given axis",
         to_string(weights.shape()), to_string(shape));
  }
  Dims strides = Dims::filled(shape.size(), 0);
  for (int position = 0; position < listed.size(); ++position) {
    strides[listed[position]] = weights.strides()[position];
  }
  return Handle::restride(std::move(weights), shape, std::move(strides));
}

/// A shift that keeps `exp(x - shift)` from overflowing.
Tensor finite_peak(const Tensor& x, const Axes& axes) {
  const Tensor peak = max(x, axes, {.keepdims = true, .initial = -infinity});
  return where(isfinite(peak), peak, 0);
}

Tensor share_of_total(const Tensor& x, const Axes& axes) {
  return x / sum(x, axes, keepdims);
}

/// The central moment of the third or fourth order, over the variance to the matching power.
struct StandardMoment {
  Tensor value;
  Tensor count;
};

StandardMoment standard_moment(std::string_view function, int order, Tensor x, const Axes& axes,
                               const MomentOptions& options) {
  const DType dtype = averaging_dtype(x.dtype());
  x = as_real_float(std::move(x));
  ReduceOptions selection{.keepdims = true};
  if (options.omit_nan) {
    selection.where = x == x;
  }
  const Reduction reduction(function, x.shape(), axes, selection, {.where = true});
  const Tensor centre = mean(x, axes, selection);
  const Tensor difference = std::move(x) - centre;
  const Tensor squared = difference * difference;
  const Tensor variance = mean(squared, axes, selection);
  Tensor moment = order == 3
                      ? mean(squared * difference, axes, selection) / (variance * sqrt(variance))
                      : mean(squared * squared, axes, selection) / (variance * variance);
  // A spread within the rounding of the mean is noise.
  const double epsilon = std::ldexp(1.0, -fraction_bits(dtype));
  moment = where(variance <= square(epsilon * centre), not_a_number, std::move(moment));
  const DType working = moment.dtype();
  return {std::move(moment), asarray(reduction.selected_count(working), working)};
}

/// A result that was computed with `keepdims`, as it was asked for.
Tensor deliver(Tensor kept, const Axes& axes, bool keeps_axes, DType dtype) {
  const Dims reduced = checked_axes("squeeze", axes, kept.ndim());
  return result_as(keeps_axes ? std::move(kept) : squeeze(std::move(kept), reduced), dtype);
}

/// Each element but the first along the axis, and each but the last.
std::array<Tensor, 2> neighbours(const Tensor& x, int axis) {
  axis = checked_axis("trapezoid", axis, x.ndim());
  return {index_along(x, axis, slice(1, _)), index_along(x, axis, slice(_, -1))};
}

Tensor sum_of_trapezoids(const Tensor& y, Operand widths, int axis) {
  auto [later, earlier] = neighbours(y, axis);
  return sum(std::move(widths) * (std::move(later) + std::move(earlier)) * 0.5, axis);
}

}  // namespace

Tensor ptp(Tensor x, const Axes& axes, const ReduceOptions& options) {
  Reduction("ptp", x.shape(), axes, options).require_elements();
  return max(x, axes, options) - min(x, axes, options);
}

WeightedMean average_and_weight(Tensor x, const Axes& axes, std::optional<Tensor> weights,
                                const ReduceOptions& options) {
  const Reduction reduction("average", x.shape(), axes, options);
  if (!weights) {
    Tensor result = mean(std::move(x), axes, options);
    Tensor count = Handle::as_result(full_like(result, reduction.count()));
    return {std::move(result), std::move(count)};
  }
  const DType dtype = promote_types(averaging_dtype(x.dtype()), weights->dtype());
  const Tensor each = to_accumulate(aligned_weights(std::move(*weights), x.shape(), axes), dtype);
  const Tensor total = sum(each, axes, options);
  return {result_as(sum(std::move(x) * each, axes, options) / total, dtype),
          result_as(total, dtype)};
}

Tensor average(Tensor x, const Axes& axes, std::optional<Tensor> weights,
               const ReduceOptions& options) {
  return average_and_weight(std::move(x), axes, std::move(weights), options).mean;
}

Tensor logsumexp(Tensor x, const Axes& axes, const ReduceOptions& options) {
  const Reduction reduction("logsumexp", x.shape(), axes, options);
  const DType dtype = averaging_dtype(x.dtype());
  x = as_real_float(std::move(x));
  // The greatest terms are counted apart, so that the others are not lost in rounding beside 1.
  Tensor peak = max(x, axes, {.keepdims = true, .initial = -infinity});
  const Tensor is_peak = x == peak;
  Tensor ties = sum(is_peak, axes, {.keepdims = true, .dtype = x.dtype()});
  Tensor rest = sum(where(is_peak, 0, exp(std::move(x) - peak)), axes, keepdims);
  return deliver(log1p(std::move(rest) + (std::move(ties) - 1)) + std::move(peak), axes,
                 options.keepdims, dtype);
}

Tensor weighted_logsumexp(Tensor x, Tensor weights, const Axes& axes,
                          const ReduceOptions& options) {
  const DType dtype = averaging_dtype(promote_types(x.dtype(), weights.dtype()));
  weights = as_real_float(with_dtype(std::move(weights), dtype));
  x = where(weights == 0, -infinity, to_accumulate(std::move(x), dtype));
  const Reduction reduction("logsumexp", x.shape(), axes, options);
  const Tensor peak = finite_peak(x, axes);
  return deliver(log(sum(std::move(weights) * exp(std::move(x) - peak), axes, keepdims)) + peak,
                 axes, options.keepdims, dtype);
}

Tensor softmax(Tensor x, const Axes& axes) {
  Reduction("softmax", x.shape(), axes, keepdims).require_elements();
  const DType dtype = averaging_dtype(x.dtype());
  x = as_real_float(std::move(x));
  return result_as(share_of_total(exp(x - max(x, axes, keepdims)), axes), dtype);
}

Tensor log_softmax(Tensor x, const Axes& axes) {
  Reduction("log_softmax", x.shape(), axes, keepdims).require_elements();
  const DType dtype = averaging_dtype(x.dtype());
  x = as_real_float(std::move(x));
  const Tensor shifted = x - finite_peak(x, axes);
  return result_as(shifted - log(sum(exp(shifted), axes, keepdims)), dtype);
}

Tensor entropy(Tensor p, const Axes& axes, const ReduceOptions& options) {
  const Reduction reduction("entropy", p.shape(), axes, options);
  const DType dtype = promote_types(averaging_dtype(p.dtype()), float32);
  p = share_of_total(as_real_float(std::move(p)), axes);
  Tensor terms = where(p == 0, 0, where(p < 0, -infinity, -p * log(p)));
  return result_as(reduction.fold(Op::add, std::move(terms), dtype), dtype);
}

Tensor relative_entropy(Tensor p, Tensor q, const Axes& axes, const ReduceOptions& options) {
  const Shape shape = broadcast_shapes(p.shape(), q.shape());
  const Reduction reduction("entropy", shape, axes, options);
  const DType dtype = promote_types(averaging_dtype(promote_types(p.dtype(), q.dtype())), float32);
  const auto shares = [&](Tensor x) {
    return share_of_total(broadcast_to(as_real_float(with_dtype(std::move(x), dtype)), shape),
                          axes);
  };
  p = shares(std::move(p));
  q = shares(std::move(q));
  Tensor terms = where((p == 0) & (q >= 0), 0, where((p < 0) | (q < 0), infinity, p * log(p / q)));
  return result_as(reduction.fold(Op::add, std::move(terms), dtype), dtype);
}

Tensor skew(Tensor x, const Axes& axes, const MomentOptions& options) {
  const DType dtype = averaging_dtype(x.dtype());
  auto [value, n] = standard_moment("skew", 3, std::move(x), axes, options);
  if (!options.bias) {
    value = where(n > 2, sqrt(n * (n - 1)) / (n - 2) * value, value);
  }
  return deliver(std::move(value), axes, options.keepdims, dtype);
}

Tensor kurtosis(Tensor x, const Axes& axes, const MomentOptions& options) {
  const DType dtype = averaging_dtype(x.dtype());
  auto [value, n] = standard_moment("kurtosis", 4, std::move(x), axes, options);
  value = std::move(value) - 3;
  if (!options.bias) {
    value = where(n > 3, (n - 1) / ((n - 2) * (n - 3)) * ((n + 1) * value + 6), value);
  }
  return deliver(std::move(value), axes, options.keepdims, dtype);
}

Tensor trapezoid(Tensor y, double dx, int axis) {
  return sum_of_trapezoids(y, dx, axis);
}

Tensor trapezoid(Tensor y, Tensor x, int axis) {
  const int from_end = checked_axis("trapezoid", axis, y.ndim()) - y.ndim();
  if (x.ndim() == 1) {
    x = lay_along(std::move(x), 0, -from_end);
  }
  auto [later, earlier] = neighbours(x, from_end);
  return sum_of_trapezoids(y, std::move(later) - std::move(earlier), from_end);
}

Tensor isclose(Operand a, Operand b, const Tolerance& tolerance) {
  if (Tensor* tensor = b.tensor(); tensor != nullptr && !is_inexact(tensor->dtype())) {
    b = astype(std::move(*tensor), float64);
  } else if (tensor == nullptr) {
    const DType dtype = common_dtype(std::array{a, Operand(1.0)});
    b = full({}, b, real_dtype(dtype));
  }
  Tensor is_close =
      ((abs(a - b) <= tolerance.atol + tolerance.rtol * abs(b)) & isfinite(b)) | (a == b);
  return tolerance.equal_nan ? std::move(is_close) | (isnan(a) & isnan(b)) : std::move(is_close);
}

bool allclose(Operand a, Operand b, const Tolerance& tolerance) {
  return all(isclose(std::move(a), std::move(b), tolerance)).item<bool>();
}

bool array_equal(Tensor a, Tensor b, bool equal_nan) {
  return a.shape() == b.shape() &&
         all(equal_nan ? (a == b) | ((a != a) & (b != b)) : a == b).item<bool>();
}

}  // namespace frit
