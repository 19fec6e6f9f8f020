#include <algorithm>

#include <frit/creation.hpp>
#include <frit/dtypes.hpp>
#include <frit/elementwise.hpp>
#include <frit/order.hpp>

#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/order/keys.hpp"
#include "engine/order/lanes.hpp"
#include "engine/reductions/reducing.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

enum class Nans : std::uint8_t { spread, skipped };

/// The least and the greatest quantile that will be asked for.
struct Shares {
  double least;
  double most;
  double precision = 0;  ///< of the dtype in which their ranks are computed

  Places places(std::int64_t length) const {
    const double margin = 2 + length * 2 * precision;
    const auto place = [&](double rank) {
      return static_cast<std::int64_t>(std::clamp(rank, 0.0, length - 1.0));
    };
    return {place(least * length - margin), place(most * length + margin)};
  }
};

/// The elements that go into each result, one row for each, sorted as far as is needed.
class Ranking {
public:
  Ranking(std::string_view function, Tensor x, const Axes& axes, const ReduceOptions& options,
          Nans nans, Shares shares)
      : skips_nans_(nans == Nans::skipped && is_float(x.dtype())) {
    const Reduction reduction(function, x.shape(), axes, options);
    result_shape_ = reduction.result_shape();
    Dims order = reduction.kept_axes();
    std::ranges::copy(reduction.axes(), std::back_inserter(order));
    const Shape rows{result_shape_.product(), reduction.count()};
    // No elements give what a NaN would.
    x = rows[1] == 0 ? full({rows[0], 1}, not_a_number, averaging_dtype(x.dtype()))
                     : reshape(transpose(std::move(x), order), rows);
    dtype_ = x.dtype();
    // Where NaNs are skipped, the ranks differ from row to row.
    const Places wanted = skips_nans_ ? Places{0, x.shape(1) - 1} : shares.places(x.shape(1));
    keys_ = select_lanes(to_keys(std::move(x)), wanted);
    last_sorted_ = wanted.last;
  }

  DType dtype() const { return dtype_; }

  /// The rank of the greatest element that counts: in each row, or in all of them.
  Tensor last() const {
    if (skips_nans_) {
      return maximum(count_nonzero(~isnan(from_keys(keys_, dtype_)), 1) - 1, 0);
    }
    return scalar(keys_.shape(1) - 1);
  }

  /// The elements of these ranks, whose last axis runs over the rows or is broadcast to them.
  Tensor at(Tensor ranks) const {
    return from_keys(gather(keys_, {arange(keys_.shape(0)), with_dtype(std::move(ranks), int64)},
                            Bounds::trusted),
                     dtype_);
  }

  /// Gives values found for each row their final shape, after the `leading` axes.
  Tensor finish(Tensor values, Shape leading) const {
    if (!skips_nans_ && is_float(dtype_)) {
      const Tensor greatest = from_keys(max(keys_(all, slice(last_sorted_, _)), 1), dtype_);
      values = where(isnan(greatest), greatest, std::move(values));
    }
    std::ranges::copy(result_shape_, std::back_inserter(leading));
    return Handle::as_result(reshape(std::move(values), leading));
  }

private:
  bool skips_nans_;
  Shape result_shape_;
  DType dtype_;
  Tensor keys_;
  std::int64_t last_sorted_;
};

Tensor find_median(std::string_view function, Nans nans, Tensor x, const Axes& axes,
                   const ReduceOptions& options) {
  const Ranking ranking(function, std::move(x), axes, options, nans, {0.5, 0.5});
  const DType dtype = averaging_dtype(ranking.dtype());
  const DType working = accumulating_dtype(dtype);
  const Tensor last = ranking.last();
  const Tensor low = with_dtype(ranking.at(last >> 1), working);
  const Tensor high = with_dtype(ranking.at((last + 1) >> 1), working);
  // NumPy takes a mean of the middle, whose sum starts from 0.0 and so is never -0.0.
  return ranking.finish(with_dtype(where(last & 1, (low + high) / 2, low) + 0.0, dtype), {});
}

/// The point at `fraction` of the way, measured from the nearer end so that both ends are exact.
Tensor interpolate(const Tensor& low, const Tensor& high, const Tensor& fraction, DType dtype) {
  const Tensor gap = high - low;
  return where(fraction < 0.5, low + gap * with_dtype(fraction, dtype),
               high - gap * with_dtype(1 - fraction, dtype));
}

/// `q` is a share of `whole`.
Tensor find_quantile(std::string_view function, Nans nans, int whole, Tensor x, Operand q,
                     const Axes& axes, const QuantileOptions& options) {
  const bool is_weak = q.is_weak();
  // A copy, since borrowed or captured memory might change, and ask for ranks that are not sorted.
  Tensor shares = asarray(std::move(q)).copy();
  const std::vector<double> asked = shares.to_vector<double>();
  if (is_complex(shares.dtype()) ||
      !std::ranges::all_of(asked, [&](double share) { return share >= 0 && share <= whole; })) {
    fail("{}: q must be in the range [0, {}]", function, whole);
  }
  if (whole != 1) {
    shares = std::move(shares) / whole;
  }
  const DType share_dtype = is_float(shares.dtype()) ? shares.dtype() : int64;
  const auto [least, most] =
      asked.empty() ? std::ranges::minmax({0.0}) : std::ranges::minmax(asked);

  const Ranking ranking(function, std::move(x), axes, {.keepdims = options.keepdims}, nans,
                        {least / whole, most / whole, finfo(averaging_dtype(share_dtype)).eps});
  const Tensor last = ranking.last();
  // A long axis may be rounded up in the dtype of q.
  const Tensor rank = minimum(shares(ellipsis, newaxis) * with_dtype(last, share_dtype), last);

  const auto between_neighbours = [&](const Tensor& fraction) {
    const DType ends = averaging_dtype(ranking.dtype());
    const DType dtype =
        is_weak ? ends : promote_types(ranking.dtype(), averaging_dtype(share_dtype));
    const DType working = is_float(ranking.dtype()) ? ends : dtype;
    return interpolate(with_dtype(ranking.at(floor(rank)), working),
                       with_dtype(ranking.at(minimum(floor(rank) + 1, last)), working), fraction,
                       dtype);
  };
  const auto values = [&] {
    switch (options.method) {
      case Between::lower: return ranking.at(floor(rank));
      case Between::higher: return ranking.at(ceil(rank));
      case Between::nearest: return ranking.at(rint(rank));
      case Between::midpoint: return between_neighbours((ceil(rank) - floor(rank)) / 2);
      case Between::linear: break;
    }
    return is_float(share_dtype) ? between_neighbours(rank - floor(rank)) : ranking.at(rank);
  };
  return ranking.finish(values(), shares.shape());
}

}  // namespace

Tensor median(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return find_median("median", Nans::spread, std::move(x), axes, options);
}

Tensor nanmedian(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return find_median("nanmedian", Nans::skipped, std::move(x), axes, options);
}

Tensor quantile(Tensor x, Operand q, const Axes& axes, const QuantileOptions& options) {
  return find_quantile("quantile", Nans::spread, 1, std::move(x), std::move(q), axes, options);
}

Tensor nanquantile(Tensor x, Operand q, const Axes& axes, const QuantileOptions& options) {
  return find_quantile("nanquantile", Nans::skipped, 1, std::move(x), std::move(q), axes, options);
}

Tensor percentile(Tensor x, Operand q, const Axes& axes, const QuantileOptions& options) {
  return find_quantile("percentile", Nans::spread, 100, std::move(x), std::move(q), axes, options);
}

Tensor nanpercentile(Tensor x, Operand q, const Axes& axes, const QuantileOptions& options) {
  return find_quantile("nanpercentile", Nans::skipped, 100, std::move(x), std::move(q), axes,
                       options);
}

}  // namespace frit
