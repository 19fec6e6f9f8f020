#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/indexing.hpp>
#include <frit/joining.hpp>
#include <frit/order.hpp>
#include <frit/scans.hpp>

#include "engine/core/pairs.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/shape.hpp"

namespace frit {
namespace {

using namespace engine;

/// The things that are compared, along the first axis.
Tensor items_of(Tensor x, const UniqueOptions& options) {
  if (!options.axis) {
    return reshape(std::move(x), -1);
  }
  const int axis = checked_axis("unique", *options.axis, x.ndim());
  return moveaxis(std::move(x), axis, 0);
}

Tensor restore_axis(Tensor items, const UniqueOptions& options) {
  return moveaxis(std::move(items), 0, options.axis.value_or(0));
}

bool are_plain_numbers(const Tensor& items) {
  return items.ndim() == 1 && !is_complex(items.dtype());
}

/// Each item as a row of real numbers.
Tensor rows_of(Tensor items) {
  const std::int64_t count = items.shape(0);
  if (items.size() == 0) {
    return zeros({count, 1});
  }
  return reshape(is_complex(items.dtype()) ? as_pairs(std::move(items)) : std::move(items),
                 {count, -1});
}

Tensor order_of(const Tensor& items) {
  Tensor keys = flip(transpose(rows_of(items)), 0);
  if (items.ndim() == 1 && is_complex(items.dtype())) {  // a NaN in either part sorts last
    keys = concatenate({std::move(keys), isnan(items)(newaxis)});
  }
  return materialize(lexsort(std::move(keys)));
}

/// The stretches of equal items among sorted ones.
class Runs {
public:
  Runs(Tensor sorted, const UniqueOptions& options) : sorted_(materialize(std::move(sorted))) {
    const Tensor rows = rows_of(sorted_);
    const Slice earlier = slice(_, -1);
    const Slice later = slice(1, _);
    Tensor differs = any(rows(earlier) != rows(later), 1);
    if (options.equal_nan && sorted_.ndim() == 1) {  // as in NumPy, rows with NaN always differ
      differs = std::move(differs) & ~(isnan(sorted_(earlier)) & isnan(sorted_(later)));
    }
    is_start_ =
        join({ones(std::min<std::int64_t>(rows.shape(0), 1), bool_), std::move(differs)}, 0);
    starts_ = flatnonzero(is_start_);
  }

  /// What stands at the start of each run.
  Tensor first_of_each(Tensor sorted) const {
    return gather(std::move(sorted), {starts_}, Bounds::trusted);
  }
  Tensor values() const { return first_of_each(sorted_); }

  Tensor lengths() const { return diff(starts_, 1, 0, {}, sorted_.shape(0)); }

  /// The run that each item is in.
  Tensor numbers() const { return cumsum(is_start_) - 1; }

private:
  Tensor sorted_;
  Tensor is_start_;
  Tensor starts_;
};

Runs runs_of(Tensor x, const UniqueOptions& options) {
  Tensor items = items_of(std::move(x), options);
  return {are_plain_numbers(items) ? sort(std::move(items))
                                   : gather(items, {order_of(items)}, Bounds::trusted),
          options};
}

}  // namespace

Tensor unique(Tensor x, const UniqueOptions& options) {
  return restore_axis(runs_of(std::move(x), options).values(), options);
}

UniqueCounts unique_counts(Tensor x, const UniqueOptions& options) {
  const Runs runs = runs_of(std::move(x), options);
  return {restore_axis(runs.values(), options), runs.lengths()};
}

Unique unique_all(Tensor x, const UniqueOptions& options) {
  const Shape shape = x.shape();
  const Tensor items = items_of(std::move(x), options);
  const Tensor order = order_of(items);
  const Runs runs(gather(items, {order}, Bounds::trusted), options);
  const Tensor inverse = empty(order.shape(), int64);
  scatter(inverse, {order}, runs.numbers(), {}, Bounds::trusted);
  return {.values = restore_axis(runs.values(), options),
          .indices = runs.first_of_each(order),
          .inverse_indices = options.axis ? inverse : reshape(inverse, shape),
          .counts = runs.lengths()};
}

}  // namespace frit
