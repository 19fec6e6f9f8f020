#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <frit/complex.hpp>
#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/products.hpp>
#include <frit/statistics.hpp>

#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/shape.hpp"
#include "engine/reductions/reducing.hpp"
#include "ir/error.hpp"

// Norms, and the distances that are made of them.

namespace frit {
namespace {

using namespace engine;

// In the order of `Metric`.
constexpr auto metric_names = std::to_array<std::string_view>(
    {"euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine", "jaccard", "hamming"});

Tensor squared_size(const Tensor& x) {
  return is_complex(x.dtype()) ? square(real(x)) + square(imag(x)) : x * x;
}

/// Of an `x` that has an accumulating dtype.
Tensor norm_of_order(double order, Tensor x, const Axes& axes, const ReduceOptions& options) {
  if (order == 2) {
    return sqrt(sum(squared_size(x), axes, options));
  }
  if (order == 0) {
    return count_nonzero(x != 0, axes, options);
  }
  x = abs(std::move(x));
  if (order == 1) {
    return sum(std::move(x), axes, options);
  }
  if (order == infinity) {
    return max(std::move(x), axes, {.keepdims = options.keepdims, .initial = 0});
  }
  if (order == -infinity) {
    return min(std::move(x), axes, options);
  }
  return pow(sum(pow(std::move(x), order), axes, options), 1 / order);
}

/// From the dot products of vectors that lie along the last axis.
Tensor cosine_distance(Tensor products, Tensor u, Tensor v) {
  return clip(
      1 - std::move(products) / (vector_norm(std::move(u), -1) * vector_norm(std::move(v), -1)), 0,
      2);
}

void require_one_length(const Tensor& u, const Tensor& v) {
  if (u.ndim() == 0 || v.ndim() == 0 || u.shape(-1) != v.shape(-1)) {
    fail("a distance is between vectors of one length, and the last axes of {} and {} are not",
         to_string(u.shape()), to_string(v.shape()));
  }
}

Tensor jaccard_distance(Tensor u, Tensor v) {
  u = with_dtype(std::move(u), bool_);
  v = with_dtype(std::move(v), bool_);
  return count_nonzero(u ^ v, -1) / maximum(count_nonzero(u | v, -1), 1);
}

/// A matrix of rows to measure, in float64 if the metric does arithmetic on them.
Tensor as_rows(std::string_view function, Tensor x, Metric metric) {
  if (x.ndim() != 2) {
    fail("{} takes matrices with a vector in each row, not the shape {}", function,
         to_string(x.shape()));
  }
  const bool only_counts = metric == Metric::jaccard || metric == Metric::hamming;
  return only_counts ? std::move(x) : with_dtype(std::move(x), float64);
}

/// The first `count` elements above the diagonal of a matrix, in C order.
Tensor above_diagonal(Tensor matrix, std::int64_t count) {
  const std::int64_t side = matrix.shape(1);
  const std::int64_t pairs = side * (side - 1) / 2;
  // Counted from the last pair, the rows' shares of the list begin at the triangular numbers.
  const Tensor from_end = arange(pairs - 1, pairs - 1 - count, -1);
  const Tensor later_rows = astype((sqrt(8 * from_end + 1) + 1) * 0.5, int64);
  Tensor from_row_end = from_end - ((later_rows * (later_rows - 1)) >> 1);
  return gather(ravel(std::move(matrix)),
                {(side - later_rows) * side - 1 - std::move(from_row_end)}, Bounds::trusted);
}

}  // namespace

Tensor vector_norm(Tensor x, const Axes& axes, double order, const ReduceOptions& options) {
  const Reduction reduction("vector_norm", x.shape(), axes, options);
  const DType dtype = averaging_dtype(x.dtype());
  return result_as(norm_of_order(order, to_accumulate(std::move(x), dtype), axes, options),
                   real_dtype(dtype));
}

Tensor matrix_norm(Tensor x, const Dims& axes, std::optional<double> order,
                   const ReduceOptions& options) {
  const Reduction reduction("matrix_norm", x.shape(), axes, options);
  if (axes.size() != 2) {
    fail("a matrix norm is over two axes, not {}", axes.size());
  }
  if (!order) {
    return vector_norm(std::move(x), axes, 2, options);
  }
  if (std::abs(*order) == 2) {
    fail("the matrix norm of order {} needs singular values, which frit does not have", *order);
  }
  if (std::abs(*order) != 1 && !std::isinf(*order)) {
    fail("there is no matrix norm of order {}", *order);
  }
  Tensor sums = vector_norm(std::move(x), axes[std::isinf(*order) ? 1 : 0], 1, keepdims);
  return vector_norm(std::move(sums), axes, std::copysign(infinity, *order), options);
}

Tensor norm(Tensor x, std::optional<double> order, const Axes& axes, const ReduceOptions& options) {
  const Dims listed = checked_axes("norm", axes, x.ndim());
  if (listed.size() == 1 || (!order && !axes.listed())) {
    return vector_norm(std::move(x), axes, order.value_or(2), options);
  }
  if (listed.size() != 2) {
    fail("norm is over one axis or two, not {}; vector_norm takes any number", listed.size());
  }
  return matrix_norm(std::move(x), listed, order, options);
}

Metric metric_named(std::string_view name) {
  const auto* found = std::ranges::find(metric_names, name == "manhattan" ? "cityblock" : name);
  if (found == metric_names.end()) {
    fail("frit has no metric '{}'; it has {}", name, fmt::join(metric_names, ", "));
  }
  return static_cast<Metric>(found - metric_names.begin());
}

Tensor paired_distances(Tensor u, Tensor v, Metric metric) {
  require_one_length(u, v);
  if (metric == Metric::jaccard) {
    return jaccard_distance(std::move(u), std::move(v));
  }
  if (metric == Metric::hamming) {
    const std::int64_t length = u.shape(-1);
    return count_nonzero(std::move(u) != std::move(v), -1) / length;
  }
  const DType dtype = averaging_dtype(promote_types(u.dtype(), v.dtype()));
  u = as_real_float(with_dtype(std::move(u), dtype));
  v = as_real_float(with_dtype(std::move(v), dtype));
  switch (metric) {
    case Metric::sqeuclidean: return result_as(sum(squared_size(u - v), -1), dtype);
    case Metric::cityblock: return result_as(vector_norm(u - v, -1, 1), dtype);
    case Metric::chebyshev: return result_as(vector_norm(u - v, -1, infinity), dtype);
    case Metric::cosine: return result_as(cosine_distance(sum(u * v, -1), u, v), dtype);
    default: return result_as(vector_norm(u - v, -1), dtype);
  }
}

Tensor cdist(Tensor a, Tensor b, Metric metric) {
  a = as_rows("cdist", std::move(a), metric);
  b = as_rows("cdist", std::move(b), metric);
  require_one_length(a, b);
  return metric == Metric::cosine ? cosine_distance(inner(a, b), a(all, newaxis), b)
                                  : paired_distances(a(all, newaxis), b, metric);
}

Tensor pdist(Tensor x, Metric metric) {
  x = as_rows("pdist", std::move(x), metric);
  const std::int64_t rows = x.shape(0);
  const std::int64_t pairs = checked_size({rows, std::max<std::int64_t>(rows - 1, 0)}) / 2;
  // A matrix of distances reuses each row that it loads, and is several times as fast as a list of
  // pairs. It is made in bands of rows, so that little of it is wasted or held at once.
  constexpr std::int64_t least_band_elements = 1 << 20;
  constexpr std::int64_t most_bands = 32;
  const std::int64_t height =
      std::max(ir::divide_up(rows, most_bands), least_band_elements / (rows + 1));
  const auto pairs_from = [&](std::int64_t first) {
    const std::int64_t side = rows - first;
    const std::int64_t taken = std::min(height, side);
    return above_diagonal(
        materialize(cdist(x(slice(first, first + taken)), x(slice(first, _)), metric)),
        taken * (2 * side - taken - 1) / 2);
  };
  if (rows <= height) {
    return pairs_from(0);
  }
  Tensor result = empty({pairs});
  for (std::int64_t first = 0, done = 0; done < pairs; first += height) {
    Tensor band = pairs_from(first);
    const std::int64_t start = std::exchange(done, done + band.size());
    result(slice(start, done)) = std::move(band);
  }
  return result;
}

}  // namespace frit
