#include <algorithm>
#include <array>
#include <cmath>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/indexing.hpp>
#include <frit/joining.hpp>
#include <frit/reductions.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/promotion.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"

namespace frit {
namespace {

using namespace engine;

using OuterEdges = std::pair<Operand, Operand>;

/// How many elements, or how much weight, each of `count` bins has. Every bin is in range.
Tensor tally(Tensor bins, std::optional<Tensor> weights, std::int64_t count) {
  const DType dtype = weights ? promote_types(weights->dtype(), float64) : int64;
  Tensor totals = zeros({count}, dtype);
  scatter(totals, {std::move(bins)},
          weights ? with_dtype(std::move(*weights), dtype) : ones({}, dtype), Op::add,
          Bounds::trusted);
  return totals;
}

void check_weights(std::string_view function, const Tensor& x,
                   const std::optional<Tensor>& weights) {
  if (weights && weights->shape() != x.shape()) {
    fail("{}: weights of shape {} do not match the shape {}", function, to_string(weights->shape()),
         to_string(x.shape()));
  }
}

std::pair<Tensor, Tensor> extremes(const Tensor& x) {
  std::pair result{min(x), max(x)};
  eval(result.first, result.second);
  return result;
}

double value_of(const Operand& number) {
  return (number.tensor() != nullptr ? number.tensor()->item() : number.number()).as<double>();
}

OuterEdges outer_edges(const Tensor& x, std::optional<OuterEdges> given) {
  OuterEdges range = given          ? std::move(*given)
                     : x.size() > 0 ? OuterEdges(extremes(x))
                                    : OuterEdges(0, 1);
  const double low = value_of(range.first);
  const double high = value_of(range.second);
  if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
    fail("histogram: the range must be finite and rise, and is from {} to {}", low, high);
  }
  const auto moved = [](const Operand& edge, double by) -> Operand {
    return edge.tensor() != nullptr ? Operand(*edge.tensor() + by) : value_of(edge) + by;
  };
  return low < high ? range : OuterEdges(moved(range.first, -0.5), moved(range.second, 0.5));
}

/// Spaced in the dtype of the range, and then rounded to that of the data, as NumPy's are.
Tensor equal_edges(const Tensor& x, std::int64_t bins, const OuterEdges& range) {
  const DType dtype = common_dtype(std::array<Operand, 4>{range.first, range.second, 1.0, x});
  Tensor edges = linspace(range.first, range.second, bins + 1, true, dtype);
  eval(edges);
  if (!all(edges(slice(_, -1)) < edges(slice(1, _)))) {
    fail("histogram: the range is too narrow for {} bins of {}", bins, name(dtype));
  }
  return edges;
}

/// `bin` is right for the elements that lie within the edges; the rest go to a spare bin.
Histogram count_bins(Tensor x, Tensor bin, Tensor edges, HistogramOptions options) {
  const std::int64_t bins = edges.size() - 1;
  const DType dtype = options.weights ? options.weights->dtype() : int64;
  Tensor is_inside = (x >= edges(0)) & (x <= edges(-1));
  Tensor totals = tally(where(std::move(is_inside), std::move(bin), bins),
                        std::move(options.weights), bins + 1);
  Tensor counts = with_dtype(std::move(totals)(slice(_, bins)), dtype);
  if (options.density) {
    counts = counts / astype(diff(edges), float64) / sum(counts);
  }
  return {std::move(counts), std::move(edges)};
}

}  // namespace

Tensor bincount(Tensor x, std::optional<Tensor> weights, std::int64_t least_length) {
  require_vector("bincount: x", x);
  check_weights("bincount", x, weights);
  if (least_length < 0) {
    fail("bincount: minlength cannot be negative, and is {}", least_length);
  }
  if (x.size() == 0) {
    return zeros({least_length}, int64);
  }
  if (x.dtype() == bool_) {
    x = astype(std::move(x), uint8);
  }
  if (!is_integer(x.dtype())) {
    fail("bincount counts integers, not {}", name(x.dtype()));
  }
  const auto [least, greatest] = extremes(x);
  if (least.item<double>() < 0) {
    fail("bincount cannot count a negative number, such as {}", to_string(least.item()));
  }
  if (greatest.item<double>() >= 0x1p62) {
    fail("bincount cannot count up to {}", to_string(greatest.item()));
  }
  return tally(std::move(x), std::move(weights),
               std::max(greatest.item<std::int64_t>() + 1, least_length));
}

Histogram histogram(Tensor x, std::int64_t bins, HistogramOptions options) {
  const ir::StandardFloats standard;
  check_weights("histogram", x, options.weights);
  if (bins < 1) {
    fail("histogram: the number of bins must be positive, and is {}", bins);
  }
  checked_size({bins, 2});
  if (x.dtype() == bool_) {
    x = astype(std::move(x), uint8);
  }
  Tensor edges = equal_edges(x, bins, outer_edges(x, std::move(options.range)));
  x = with_dtype(std::move(x), edges.dtype());

  // Arithmetic finds the bin or its neighbour, and the edges themselves decide between them.
  const DType working = promote_types(edges.dtype(), bins < 1 << 20 ? float32 : float64);
  const Tensor low = astype(edges(0), working);
  Tensor scaled = (x - low) / (edges(-1) - low) * bins;
  const Tensor guess = clip(astype(std::move(scaled), position_dtype(bins + 1)), 0, bins - 1);
  Tensor is_below = x < gather(edges, {guess}, Bounds::trusted);
  Tensor is_above = x >= gather(edges(slice(1, _)), {guess}, Bounds::trusted);
  Tensor bin = minimum(guess - std::move(is_below) + std::move(is_above), bins - 1);
  return count_bins(std::move(x), std::move(bin), std::move(edges), std::move(options));
}

Histogram histogram(Tensor x, Tensor edges, HistogramOptions options) {
  check_weights("histogram", x, options.weights);
  require_vector("histogram: the edges", edges);
  if (edges.size() == 0 || any(edges(slice(_, -1)) > edges(slice(1, _)))) {
    fail("histogram: the edges must rise monotonically");
  }
  Tensor bin = searchsorted(edges(slice(1, -1)), x, Side::right);
  return count_bins(std::move(x), std::move(bin), std::move(edges), std::move(options));
}

}  // namespace frit
