#include <algorithm>
#include <cmath>
#include <numeric>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/indexing.hpp>
#include <frit/joining.hpp>
#include <frit/order.hpp>
#include <frit/reductions.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/promotion.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"
#include "runtime/checkpoints.hpp"

namespace frit {
namespace {

using namespace engine;

// Up to this many members, comparing with each is faster than any search.
constexpr std::int64_t most_compared_members = 32;
// A table of flags may have this many entries for each element and member.
constexpr std::int64_t table_entries_per_element = 4;
// Buckets shorten a search of this many entries, and are worth making for this many values.
constexpr std::int64_t least_bucketed_entries = 8;
constexpr std::int64_t least_bucketed_values = 8192;
constexpr std::int64_t buckets_per_entry = 2;

Tensor look_up(Tensor table, Tensor position) {
  return gather(std::move(table), {std::move(position)}, Bounds::trusted);
}

/// A compiled function must read its tables at each call, even those that it captured.
bool may_read_now(const Tensor& table) {
  return current_trace() == 0 && !Handle::cell(table)->is_traced;
}

/// For each value, a run of a sorted table that holds every entry which is not sure to be below or
/// above it.
struct Window {
  Tensor first;
  std::int64_t length;
};

/// Cuts the table's range into equal buckets, and notes where each begins. A value's bucket never
/// falls as the value rises, however it is rounded, so only that bucket's entries are in doubt.
/// The table is contiguous.
std::optional<Window> bucket_window(const Tensor& table, const Tensor& values) {
  const ir::StandardFloats standard;
  const Tensor stored = with_dtype(table, float64);
  const std::span entries(stored.data<const double>(), stored.size());
  const std::int64_t last = buckets_per_entry * table.size() - 1;
  const double low = entries.front();
  const double scale = static_cast<double>(last) / (entries.back() - low);
  if (!(std::isfinite(scale) && scale > 0) || position_dtype(last) != int32) {
    return std::nullopt;
  }
  Tensor starts = empty({last + 1}, int32);
  const std::span buckets(reinterpret_cast<std::int32_t*>(Handle::address(starts)), last + 1);
  std::ranges::fill(buckets, 0);
  runtime::Checkpoints checkpoints;
  for (const double entry : entries) {
    const double place = (entry - low) * scale;
    ++buckets[place < last ? static_cast<std::int64_t>(std::max(place, 0.0)) : last];
    checkpoints.after();
  }
  const std::int64_t length = std::ranges::max(buckets);
  std::exclusive_scan(buckets.begin(), buckets.end(), buckets.begin(), 0);

  const Tensor place = (with_dtype(values, float64) - low) * scale;
  Tensor bucket = astype(where(place < last, maximum(place, 0), last), int32);
  return Window{minimum(look_up(std::move(starts), std::move(bucket)), table.size() - length),
                length};
}

/// How many entries of a sorted table pass a test against each value. Those that pass come first.
/// Every value takes the same steps, so the search runs on whole vectors.
template <class Test>
Tensor count_passing(Tensor table, const Tensor& values, const Test& passes) {
  if (is_complex(table.dtype()) || is_complex(values.dtype())) {
    refuse_complex(promote_types(table.dtype(), values.dtype()));
  }
  Window window{zeros(values.shape(), position_dtype(table.size())), table.size()};
  if (table.size() >= least_bucketed_entries && may_read_now(table) &&
      values.size() >= std::max(table.size(), least_bucketed_values)) {
    table = table.copy();  // borrowed memory might change, and no longer match its buckets
    window = bucket_window(table, values).value_or(window);
  }
  Tensor count = std::move(window.first);
  for (std::int64_t answers = window.length + 1; answers > 1; answers -= answers / 2) {
    const std::int64_t step = answers / 2;
    count = where(passes(look_up(table(slice(step - 1, _)), count)), count + step, count);
  }
  return count;
}

/// Membership by a table of flags, if the members are integers that lie close together.
std::optional<Tensor> flag_members(const Tensor& x, const Tensor& members) {
  const DType common = promote_types(x.dtype(), members.dtype());
  if (!is_integer(common) || common == uint64 || !may_read_now(members)) {
    return std::nullopt;
  }
  const Tensor least = min(members);
  const Tensor greatest = max(members);
  eval(least, greatest);
  const auto first = least.item<std::int64_t>();
  const std::uint64_t span = greatest.item<std::uint64_t>() - least.item<std::uint64_t>();
  if (span / table_entries_per_element > static_cast<std::uint64_t>(x.size() + members.size())) {
    return std::nullopt;
  }
  // Whatever is out of range, on either side, meets the last flag, which stays false.
  const Tensor flags = zeros({span + 2}, bool_);
  scatter(flags, {astype(members, int64) - first}, ones({}, bool_), {}, Bounds::trusted);
  return look_up(flags, minimum(astype(astype(x, int64) - first, uint64), span + 1));
}

}  // namespace

Tensor searchsorted(Tensor sorted, Operand values, Side side) {
  require_vector("searchsorted: the sorted array", sorted);
  Tensor wanted = asarray(std::move(values));
  const DType dtype = promote_types(sorted.dtype(), wanted.dtype());
  wanted = with_dtype(std::move(wanted), dtype);
  const auto precedes = [&](const Tensor& entry) {
    if (!is_float(dtype)) {
      return side == Side::left ? entry < wanted : entry <= wanted;
    }
    return side == Side::left ? ~((entry >= wanted) | isnan(entry))
                              : (entry <= wanted) | isnan(wanted);
  };
  return Handle::as_result(
      astype(count_passing(with_dtype(std::move(sorted), dtype), wanted, precedes), int64));
}

Tensor digitize(Tensor x, Tensor edges, bool right) {
  require_vector("digitize: the edges", edges);
  const Side side = right ? Side::left : Side::right;
  const Tensor earlier = edges(slice(_, -1));
  const Tensor later = edges(slice(1, _));
  if (!any(earlier > later)) {
    return searchsorted(std::move(edges), std::move(x), side);
  }
  if (any(earlier < later)) {
    fail("digitize: the edges must be monotonic, either rising or falling");
  }
  return edges.size() - searchsorted(flip(edges), std::move(x), side);
}

Tensor interp(Tensor x, Tensor xp, Tensor fp, std::optional<Operand> left,
              std::optional<Operand> right) {
  require_vector("interp: xp", xp);
  if (xp.shape() != fp.shape() || xp.size() == 0) {
    fail("interp: xp and fp must have one length that is not 0, and have shapes {} and {}",
         to_string(xp.shape()), to_string(fp.shape()));
  }
  const DType dtype = promote_types(fp.dtype(), float64);
  x = with_dtype(std::move(x), float64);
  xp = with_dtype(std::move(xp), float64);
  fp = with_dtype(std::move(fp), dtype);

  Tensor inside = fp(-1);
  if (xp.size() > 1) {
    const Tensor segment =
        count_passing(xp(slice(1, -1)), x, [&](Tensor knot) { return std::move(knot) <= x; });
    const Tensor x0 = look_up(xp, segment);
    const Tensor y0 = look_up(fp, segment);
    const Tensor x1 = look_up(xp(slice(1, _)), segment);
    const Tensor y1 = look_up(fp(slice(1, _)), segment);
    const Tensor slope = (y1 - y0) / (x1 - x0);
    // An infinite end makes NaN of the line drawn from it, but perhaps not of that from the other.
    const Tensor from_left = slope * (x - x0) + y0;
    const Tensor from_right = slope * (x - x1) + y1;
    Tensor fallback = where(isnan(from_right) & (y0 == y1) & ~isnan(x), y0, from_right);
    inside = where(x == x1, y1,
                   where(x == x0, y0, where(isnan(from_left), std::move(fallback), from_left)));
  }
  return where(x < xp(0), std::move(left).value_or(fp(0)),
               where(x > xp(-1), std::move(right).value_or(fp(-1)), std::move(inside)));
}

Tensor isin(Tensor x, Tensor members) {
  members = ravel(std::move(members));
  if (members.size() <= most_compared_members) {
    Tensor found = zeros(x.shape(), bool_);
    for (Tensor& member : unstack(members)) {
      found = std::move(found) | (x == std::move(member));
    }
    return found;
  }
  if (is_complex(x.dtype()) || is_complex(members.dtype())) {  // equal numbers share a place
    const Tensor places = unique_all(concatenate({ravel(x), std::move(members)})).inverse_indices;
    return isin(reshape(places(slice(_, x.size())), x.shape()), places(slice(x.size(), _)));
  }
  if (std::optional<Tensor> flags = flag_members(x, members)) {
    return std::move(*flags);
  }
  const Tensor table = sort(std::move(members));
  const auto is_at_most = [&](Tensor entry) { return std::move(entry) <= x; };
  return look_up(table, count_passing(table(slice(1, _)), x, is_at_most)) == x;
}

}  // namespace frit
