#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/indexing.hpp>
#include <frit/joining.hpp>
#include <frit/order.hpp>
#include <frit/reductions.hpp>

#include "engine/axis.hpp"
#include "engine/build.hpp"
#include "engine/primitives.hpp"
#include "engine/promotion.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

// Up to this many members, comparing with each is faster than any search.
constexpr std::int64_t most_compared_members = 32;
// A table of flags may have this many entries for each element and member.
constexpr std::int64_t table_entries_per_element = 4;

Tensor look_up(Tensor table, Tensor position) {
  return gather(std::move(table), {std::move(position)}, Bounds::trusted);
}

/// The last position in the table whose entry passes the test, or 0 if none does. Those that pass
/// must come first. Every element takes the same steps, so the search runs on whole vectors.
template <class Test>
Tensor last_passing(const Tensor& table, const Shape& shape, const Test& passes) {
  Tensor position = zeros(shape, position_dtype(table.size()));
  for (std::int64_t candidates = table.size(); candidates > 1; candidates -= candidates / 2) {
    const Tensor probe = position + candidates / 2;
    position = where(passes(look_up(table, probe)), probe, std::move(position));
  }
  return position;
}

Tensor table_of(Tensor vector, DType dtype) {
  return materialize(with_dtype(std::move(vector), dtype));
}

/// Membership by a table of flags, if the members are integers that lie close together.
std::optional<Tensor> flag_members(const Tensor& x, const Tensor& members) {
  const DType common = promote_types(x.dtype(), members.dtype());
  if (!is_integer(common) || common == uint64 || Handle::cell(members)->is_traced) {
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
  if (sorted.size() == 0) {
    return Handle::as_result(zeros(wanted.shape(), int64));
  }
  const DType dtype = promote_types(sorted.dtype(), wanted.dtype());
  const Tensor table = table_of(std::move(sorted), dtype);
  wanted = with_dtype(std::move(wanted), dtype);
  const auto precedes = [&](const Tensor& entry) {
    if (!is_float(dtype)) {
      return side == Side::left ? entry < wanted : entry <= wanted;
    }
    return side == Side::left ? ~((entry >= wanted) | isnan(entry))
                              : (entry <= wanted) | isnan(wanted);
  };
  const Tensor last = last_passing(table, wanted.shape(), precedes);
  return astype(last + precedes(look_up(table, last)), int64);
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
  xp = table_of(std::move(xp), float64);
  fp = table_of(std::move(fp), dtype);

  Tensor inside = fp(-1);
  if (xp.size() > 1) {
    const Tensor segment = last_passing(xp(slice(_, -1)), x.shape(),
                                        [&](Tensor knot) { return std::move(knot) <= x; });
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
  if (std::optional<Tensor> flags = flag_members(x, members)) {
    return std::move(*flags);
  }
  return any(std::move(x)(ellipsis, newaxis) == std::move(members), -1);
}

}  // namespace frit
