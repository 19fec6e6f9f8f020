#include <frit/complex.hpp>
#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/folds.hpp>
#include <frit/reductions.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "engine/reductions/best_search.hpp"
#include "engine/reductions/reducing.hpp"
#include "engine/reductions/truth_search.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

constexpr Takes as_sum_does{.dtype = true, .where = true, .initial = true};

/// The options with `where` narrowed to the elements that are not NaN.
ReduceOptions skipping_nan(const Tensor& x, ReduceOptions options) {
  if (is_inexact(x.dtype())) {
    options.where = options.where ? std::move(*options.where) & (x == x) : x == x;
  }
  return options;
}

bool has_identity(Op op) {
  return op != Op::minimum && op != Op::maximum && op != Op::fmin && op != Op::fmax;
}

/// `op` applied from left to right. A chain of differences is a sum, and takes its own order.
Tensor fold_in_order(const Reduction& reduction, Op op, Tensor x, DType dtype,
                     const ReduceOptions& options) {
  if (reduction.axes().size() != 1) {
    fail("{}.reduce takes one axis, since the order of its operands matters", info(op).name);
  }
  reduction.require_elements();
  const Operands start = options.initial ? Operands(asarray(*options.initial, dtype)) : Operands();
  if (reduction.count() == 0) {
    return full(reduction.result_shape(), start[0]);
  }
  if (op == Op::subtract) {
    x = with_dtype(std::move(x), dtype);
    const Tensor is_first = reduction.positions(reduction.counting_dtype()) == 0;
    return reduction.fold(Op::add, options.initial ? -x : where(is_first, x, -x), dtype);
  }
  const auto step = [&](Tensor so_far, Tensor element, Tensor is_selected) {
    return where(std::move(is_selected), apply(op, so_far, std::move(element)), so_far);
  };
  Operands operands{with_dtype(std::move(x), dtype), options.where.value_or(scalar(true))};
  const int axis = static_cast<int>(reduction.axes()[0]);
  Tensor running =
      recur({.start = start,
             .first = options.initial ? FoldFunction()
                                      : [](Tensor element, const Tensor&) { return element; },
             .step = step},
            std::move(operands), axis);
  const Index last = options.keepdims ? Index(slice(-1, _)) : Index(-1);
  return copy_of(index_along(std::move(running), axis, last), dtype);
}

Tensor fold_hypot(Tensor x, const Axes& axes, DType dtype, const ReduceOptions& options) {
  x = with_dtype(std::move(x), dtype);
  return reduce({.start = options.initial ? Operand(asarray(*options.initial, dtype)) : 0,
                 .combine = [](Tensor a, Tensor b) { return hypot(std::move(a), std::move(b)); },
                 .commutative = true},
                options.where ? where(*options.where, std::move(x), 0) : std::move(x), axes,
                {.keepdims = options.keepdims});
}

Tensor fold(std::string_view function, Op op, Tensor x, const Axes& axes,
            const ReduceOptions& options, Takes takes) {
  const Reduction reduction(function, x.shape(), axes, options, takes);
  const auto [dtype, associative] = folding_of(op, x.dtype(), options.dtype);
  if (!associative) {
    return result_as(op == Op::hypot ? fold_hypot(std::move(x), axes, dtype, options)
                                     : fold_in_order(reduction, op, std::move(x), dtype, options),
                     dtype);
  }
  if (!has_identity(op)) {
    reduction.require_elements();
  }
  if (dtype == bool_ && associative != Op::bitwise_xor && !options.where && !options.initial &&
      can_search(x, reduction)) {
    const bool is_any =
        associative == Op::bitwise_or || associative == Op::maximum || associative == Op::add;
    return search(x, reduction, {.wanted = is_any, .if_absent = !is_any, .if_found = is_any});
  }
  return result_as(reduction.fold(*associative, std::move(x), dtype), dtype);
}

Tensor extremum(std::string_view function, Op op, Tensor x, const Axes& axes,
                const ReduceOptions& options) {
  return fold(function, op, std::move(x), axes, options, {.where = true, .initial = true});
}

Tensor position_of_best(std::string_view function, Op beats, Tensor x, const Axes& axes,
                        const ReduceOptions& options) {
  const Shape shape = x.shape();
  const Reduction reduction(function, shape, axes, options);
  reduction.require_elements();
  if (can_search(x, reduction)) {
    return search(x, reduction, {.wanted = beats == Op::greater, .if_absent = std::int64_t{0}});
  }
  if (can_search_best(x, reduction)) {
    return search_best(x, reduction, beats == Op::less);
  }
  const DType working = accumulating_dtype(x.dtype());
  // Positions as wide as the values fill their vectors alike.
  const DType position = itemsize(working) <= 4 ? reduction.counting_dtype() : int64;
  return result_as(reduction.apply(ir::position_of_best(beats, working, position),
                                   edges(edge_to(with_dtype(std::move(x), working), shape),
                                         reduction.edge_to_positions(position))),
                   int64);
}

Tensor position_of_best_number(std::string_view function, Op beats, Tensor x, const Axes& axes,
                               const ReduceOptions& options) {
  if (!is_float(x.dtype())) {
    return position_of_best(function, beats, std::move(x), axes, options);
  }
  const bool is_least = beats == Op::less;
  Tensor position = position_of_best(
      function, beats, where(isnan(x), is_least ? infinity : -infinity, x), axes, options);
  Tensor is_all_nan = isnan(extremum(function, Op::fmax, std::move(x), axes, options));
  const Shape shape = position.shape();
  return Handle::as_result(
      make_map({.dtype = int64, .op = Op::check, .fault = ir::Fault::all_nan}, shape,
               edges(edge_to(std::move(position), shape), edge_to(std::move(is_all_nan), shape),
                     edge_to(Scalar(0), shape, Binding::constant))));
}

Tensor average_of(std::string_view function, Tensor x, const Axes& axes,
                  const ReduceOptions& options) {
  const Reduction reduction(function, x.shape(), axes, options, {.dtype = true, .where = true});
  const DType dtype = options.dtype.value_or(averaging_dtype(x.dtype()));
  // Small integers add exactly, and many to a vector.
  const bool is_exact = dtype == float64 && !is_inexact(x.dtype()) && itemsize(x.dtype()) <= 2;
  return result_as(
      reduction.fold(Op::add, std::move(x), is_exact ? int64 : dtype) /
          reduction.selected_count(real_dtype(averaging_dtype(accumulating_dtype(dtype)))),
      dtype);
}

/// The sum of squared differences from the mean of the selected elements.
Tensor squared_deviations(const Reduction& reduction, Tensor x, const ReduceOptions& options) {
  const Shape shape = x.shape();
  const DType dtype = x.dtype();
  if (is_complex(dtype)) {
    return squared_deviations(reduction, real(x), options) +
           squared_deviations(reduction, imag(x), options);
  }
  if (!options.where) {
    return reduction.apply(ir::squared_deviations(dtype), edges(edge_to(std::move(x), shape)));
  }
  Tensor centre = mean(x, reduction.axes(), {.keepdims = true, .where = options.where});
  const Tensor difference = std::move(x) - std::move(centre);
  // The centre is rounded, and the sum of the differences says by how much.
  const Tensor drift = reduction.fold(Op::add, difference, dtype);
  Tensor excess = drift * (drift / maximum(reduction.selected_count(dtype), 1));
  return maximum(reduction.fold(Op::add, difference * difference, dtype) - std::move(excess), 0);
}

enum class Spread : std::uint8_t { variance, deviation };

/// With no degrees of freedom left, the divisor is `exhausted`.
Tensor spread(std::string_view function, Spread measure, Tensor x, const Axes& axes,
              const ReduceOptions& options, double exhausted = 0) {
  const Reduction reduction(function, x.shape(), axes, options,
                            {.dtype = true, .ddof = true, .where = true});
  const DType dtype = options.dtype.value_or(real_dtype(averaging_dtype(x.dtype())));
  const DType working = accumulating_dtype(real_dtype(dtype));
  if (!is_float(working)) {
    fail("{} needs a float dtype, not {}", function, name(working));
  }
  const auto divisor = [&]() -> Operand {
    if (options.where) {
      const Tensor freedom = reduction.selected_count(working) - options.ddof;
      return where(freedom > 0, freedom, exhausted);
    }
    return std::max(static_cast<double>(reduction.count()) - options.ddof, 0.0);
  };
  const DType read = is_complex(x.dtype()) ? promote_types(working, complex64) : working;
  Tensor variance =
      squared_deviations(reduction, with_dtype(std::move(x), read), options) / divisor();
  return result_as(measure == Spread::variance ? std::move(variance) : sqrt(std::move(variance)),
                   dtype);
}

}  // namespace

Tensor sum(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return fold("sum", Op::add, std::move(x), axes, options, as_sum_does);
}

Tensor prod(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return fold("prod", Op::multiply, std::move(x), axes, options, as_sum_does);
}

Tensor mean(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return average_of("mean", std::move(x), axes, options);
}

Tensor var(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return spread("var", Spread::variance, std::move(x), axes, options);
}

Tensor std(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return spread("std", Spread::deviation, std::move(x), axes, options);
}

Tensor min(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return extremum("min", Op::minimum, std::move(x), axes, options);
}

Tensor max(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return extremum("max", Op::maximum, std::move(x), axes, options);
}

Tensor argmin(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return position_of_best("argmin", Op::less, std::move(x), axes, options);
}

Tensor argmax(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return position_of_best("argmax", Op::greater, std::move(x), axes, options);
}

Tensor any(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return fold("any", Op::logical_or, std::move(x), axes, options, {.where = true});
}

Tensor All::operator()(Tensor x, const Axes& axes, const ReduceOptions& options) const {
  return fold("all", Op::logical_and, std::move(x), axes, options, {.where = true});
}

Tensor count_nonzero(Tensor x, const Axes& axes, const ReduceOptions& options) {
  const Reduction reduction("count_nonzero", x.shape(), axes, options);
  return result_as(
      reduction.fold(Op::add, with_dtype(std::move(x), bool_), reduction.counting_dtype()), int64);
}

Tensor nansum(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return fold("nansum", Op::add, x, axes, skipping_nan(x, options), as_sum_does);
}

Tensor nanprod(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return fold("nanprod", Op::multiply, x, axes, skipping_nan(x, options), as_sum_does);
}

Tensor nanmean(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return average_of("nanmean", x, axes, skipping_nan(x, options));
}

Tensor nanvar(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return spread("nanvar", Spread::variance, x, axes, skipping_nan(x, options), not_a_number);
}

Tensor nanstd(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return spread("nanstd", Spread::deviation, x, axes, skipping_nan(x, options), not_a_number);
}

Tensor nanmin(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return extremum("nanmin", Op::fmin, std::move(x), axes, options);
}

Tensor nanmax(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return extremum("nanmax", Op::fmax, std::move(x), axes, options);
}

Tensor nanargmin(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return position_of_best_number("nanargmin", Op::less, std::move(x), axes, options);
}

Tensor nanargmax(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return position_of_best_number("nanargmax", Op::greater, std::move(x), axes, options);
}

Tensor first_index(Tensor condition, const Axes& axes, const ReduceOptions& options) {
  const Reduction reduction("first_index", condition.shape(), axes, options);
  if (can_search(condition, reduction)) {
    return search(condition, reduction, {});
  }
  const DType dtype = reduction.counting_dtype();
  const Tensor first = reduction.fold(
      Op::minimum, where(std::move(condition), reduction.positions(dtype), reduction.count()),
      dtype);
  return result_as(where(first < reduction.count(), first, -1), int64);
}

Tensor last_index(Tensor condition, const Axes& axes, const ReduceOptions& options) {
  const Reduction reduction("last_index", condition.shape(), axes, options);
  if (can_search(condition, reduction)) {
    return search(condition, reduction, {.is_backward = true});
  }
  const DType dtype = reduction.counting_dtype();
  Tensor last = reduction.fold(Op::maximum,
                               where(std::move(condition), reduction.positions(dtype), -1), dtype);
  return result_as(maximum(std::move(last), -1), int64);  // an empty axis gives less
}

Tensor reduce(Op op, Tensor x, const Axes& axes, const ReduceOptions& options) {
  return fold(fmt::format("{}.reduce", info(op).name), op, std::move(x), axes, options,
              as_sum_does);
}

Tensor outer(Op op, Tensor a, Tensor b) {
  for (int axis = 0; axis < b.ndim(); ++axis) {
    a = std::move(a)(ellipsis, newaxis);
  }
  return apply(op, std::move(a), std::move(b));
}

}  // namespace frit
