#include <frit/complex.hpp>
#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/folds.hpp>
#include <frit/scans.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/shape.hpp"
#include "engine/reductions/reducing.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

int identity_of(Op op) {
  return op == Op::add ? 0 : 1;
}

/// `op` is add or multiply.
Tensor accumulate_complex(Op op, Tensor z, int axis) {
  if (op == Op::add) {
    return make_complex(accumulate(op, real(z), axis), accumulate(op, imag(z), axis));
  }
  auto [re, im] = scan<2>(complex_product(), {real(z), imag(z)}, axis);
  return make_complex(std::move(re), std::move(im));
}

Tensor running_total(std::string_view function, Op op, Tensor x, std::optional<int> axis,
                     const ScanOptions& options) {
  const int along = axis_or_flatten(function, x, axis);
  Tensor totals = accumulate(op, std::move(x), along, options.dtype);
  if (!options.include_initial) {
    return totals;
  }
  Tensor initial = full(with_extent(totals.shape(), along, 1), identity_of(op), totals.dtype());
  return join({std::move(initial), std::move(totals)}, along);
}

Tensor running_total_of_numbers(std::string_view function, Op op, Tensor x, std::optional<int> axis,
                                const ScanOptions& options) {
  if (is_inexact(x.dtype())) {
    x = where(isnan(x), identity_of(op), x);
  }
  return running_total(function, op, std::move(x), axis, options);
}

Tensor running_total_along(std::string_view function, Op op, Tensor x, std::optional<int> axis,
                           const ScanOptions& options) {
  if (!axis && x.ndim() > 1) {
    fail("{} needs an axis for the shape {}", function, to_string(x.shape()));
  }
  return running_total(function, op, std::move(x), axis, options);
}

}  // namespace

Tensor accumulate(Op op, Tensor x, int axis, std::optional<DType> dtype) {
  axis = checked_axis("accumulate", axis, x.ndim());
  const Folding folding = folding_of(op, x.dtype(), dtype);
  if (is_complex(folding.dtype)) {
    return accumulate_complex(op, with_dtype(std::move(x), folding.dtype), axis);
  }
  if (!folding.associative) {
    const auto step = [op](Tensor a, Tensor b) { return apply(op, std::move(a), std::move(b)); };
    return recur({.step = step}, with_dtype(std::move(x), folding.dtype), axis);
  }
  const DType working = accumulating_dtype(folding.dtype);
  const ir::SharedReducer& reducer = op == Op::add && is_float(working)
                                         ? ir::running_sum(working)
                                         : ir::fold_with(*folding.associative, working);
  return with_dtype(engine::scan(reducer, {to_accumulate(std::move(x), folding.dtype)}, axis),
                    folding.dtype);
}

Tensor cumsum(Tensor x, std::optional<int> axis, const ScanOptions& options) {
  return running_total("cumsum", Op::add, std::move(x), axis, options);
}

Tensor cumprod(Tensor x, std::optional<int> axis, const ScanOptions& options) {
  return running_total("cumprod", Op::multiply, std::move(x), axis, options);
}

Tensor nancumsum(Tensor x, std::optional<int> axis, const ScanOptions& options) {
  return running_total_of_numbers("nancumsum", Op::add, std::move(x), axis, options);
}

Tensor nancumprod(Tensor x, std::optional<int> axis, const ScanOptions& options) {
  return running_total_of_numbers("nancumprod", Op::multiply, std::move(x), axis, options);
}

Tensor cumulative_sum(Tensor x, std::optional<int> axis, const ScanOptions& options) {
  return running_total_along("cumulative_sum", Op::add, std::move(x), axis, options);
}

Tensor cumulative_prod(Tensor x, std::optional<int> axis, const ScanOptions& options) {
  return running_total_along("cumulative_prod", Op::multiply, std::move(x), axis, options);
}

}  // namespace frit
