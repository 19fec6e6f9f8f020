#include "ir/reducer.hpp"

#include <array>
#include <atomic>
#include <limits>
#include <tuple>

#include "ir/error.hpp"

namespace frit::ir {
namespace {

using Key = std::tuple<Op, DType, DType>;

/// One reducer for each call site and key, for good: plans and kernels tell reducers apart by their
/// addresses.
template <class Make>
const SharedReducer& intern(Key key, const Make& make) {
  // A list that only grows needs no lock, which a fork could leave locked.
  struct Entry {
    Key key;
    SharedReducer reducer;
    const Entry* next;
  };
  static constinit std::array<std::atomic<const Entry*>, dtype_table.size()> lists{};
  std::atomic<const Entry*>& list = lists[static_cast<int>(std::get<1>(key))];
  while (true) {
    const Entry* first = list;
    for (const Entry* entry = first; entry != nullptr; entry = entry->next) {
      if (entry->key == key) {
        return entry->reducer;
      }
    }
    std::unique_ptr<const Entry> fresh(
        new Entry{key, std::make_shared<const Reducer>(make()), first});
    if (list.compare_exchange_strong(first, fresh.get())) {
      return fresh.release()->reducer;
    }
  }
}

Function identity(const std::vector<DType>& dtypes) {
  return write_function(dtypes, [](const Terms& arguments) { return arguments; });
}

/// The largest or least value of the dtype.
Scalar extreme(DType dtype, bool largest) {
  const double infinity = std::numeric_limits<double>::infinity();
  return dtype == bool_ ? Scalar(largest) : Scalar(largest ? infinity : -infinity).cast(dtype);
}

Scalar identity_of(Op op, DType dtype) {
  switch (op) {
    // Adding +0 changes -0. LLVM also shifts it into a vector by an instruction that is slow on
    // Zen.
    case Op::add: return Scalar(-0.0).cast(dtype);
    case Op::bitwise_or:
    case Op::bitwise_xor: return Scalar(0).cast(dtype);
    case Op::multiply: return Scalar(1).cast(dtype);
    case Op::bitwise_and: return Scalar(-1).cast(dtype);
    case Op::minimum: return extreme(dtype, true);
    case Op::maximum: return extreme(dtype, false);
    case Op::fmin:
    case Op::fmax: return Scalar(std::numeric_limits<double>::quiet_NaN()).cast(dtype);
    default: fail("{} has no identity to start a reduction from", info(op).name);
  }
}

const SharedReducer& plain_fold(Op op, DType dtype) {
  return intern({op, dtype, dtype}, [&] {
    const Monoid monoid{
        .name = std::string(info(op).name),
        .start = {identity_of(op, dtype)},
        .combine = write_function({dtype, dtype},
                                  [&](const Terms& pair) { return Terms{apply(op, pair)}; }),
        .commutative = true,
        .only_picks = op != Op::add && op != Op::multiply};
    return Reducer{std::make_shared<const Monoid>(monoid), identity({dtype}), identity({dtype})};
  });
}

/// Knuth's two-sum: `a + b` rounded, and exactly what the rounding lost.
std::pair<Term, Term> add_exactly(Term a, Term b) {
  const Term sum = a + b;
  const Term taken_from_b = sum - a;
  return {sum, (a - (sum - taken_from_b)) + (b - taken_from_b)};
}

/// A correction is meaningless once the sum that it corrects has overflowed.
Term finite_or_zero(Term correction) {
  return apply(Op::where, {apply(Op::isfinite, {correction}), correction, correction.like(0)});
}

Reducer compensated_sum(DType dtype) {
  const auto combine = [](const Terms& terms) {
    const auto [sum, lost] = add_exactly(terms[0], terms[2]);
    return Terms{sum, terms[1] + (terms[3] + lost)};
  };
  const Monoid monoid{.name = "compensated_sum",
                      .start = std::vector(2, Scalar(0).cast(dtype)),
                      .combine = write_function(std::vector(4, dtype), combine),
                      .commutative = true,
                      .brief = plain_sum(dtype)};
  const auto map = [](const Terms& x) { return Terms{x[0], x[0].like(0)}; };
  const auto finish = [](const Terms& sum) { return Terms{sum[0] + finite_or_zero(sum[1])}; };
  const auto block = [](const Terms& x) { return Terms{x[0].block_sum(), x[0].like(0)}; };
  return {std::make_shared<const Monoid>(monoid), write_function({dtype}, map),
          write_function({dtype, dtype}, finish), write_function({dtype}, block)};
}

/// Sums of differences from a centre near the mean. The centre is rounded; `first` says by how
/// much.
struct Moments {
  static constexpr int size = 5;

  Term count;
  Term centre;
  Term first;
  Term second;
  Term lost;  // by rounding `second`

  static Moments at(const Terms& terms, int from) {
    return {terms[from], terms[from + 1], terms[from + 2], terms[from + 3], terms[from + 4]};
  }

  /// `first`, and what `second` gains, when the centre moves.
  std::pair<Term, Term> about(Term new_centre) const {
    const Term shift = centre - new_centre;
    const Term moved = first + count * shift;
    return {moved, shift * (first + moved)};
  }
};

/// Chan's formula.
Terms combine_moments(const Terms& terms) {
  const Moments a = Moments::at(terms, 0);
  const Moments b = Moments::at(terms, Moments::size);
  const Term count = a.count + b.count;
  const Term share_of_b = b.count / apply(Op::maximum, {count, count.like(1)});
  const Term centre = a.centre + (b.centre - a.centre) * share_of_b;
  const auto [first_a, gain_a] = a.about(centre);
  const auto [first_b, gain_b] = b.about(centre);
  const auto [second, lost] = add_exactly(a.second, b.second + (gain_a + gain_b));
  return {count, centre, first_a + first_b, second, a.lost + (b.lost + lost)};
}

}  // namespace

const SharedReducer& fold_with(Op op, DType dtype) {
  if (op == Op::add && is_float(dtype)) {
    return intern({op, dtype, dtype}, [&] { return compensated_sum(dtype); });
  }
  return plain_fold(op, dtype);
}

const SharedReducer& running_sum(DType dtype) {
  return intern({Op::add, dtype, dtype}, [&] {
    Reducer reducer = compensated_sum(dtype);
    Monoid monoid = *reducer.monoid;
    monoid.start[0] = identity_of(Op::add, dtype);
    reducer.monoid = std::make_shared<const Monoid>(monoid);
    // Subtracting a correction of 0.0 keeps -0.0, which adding it would not.
    reducer.finish = write_function({dtype, dtype}, [](const Terms& sum) {
      return Terms{sum[0] - finite_or_zero(sum[1].like(0) - sum[1])};
    });
    return reducer;
  });
}

const std::shared_ptr<const Monoid>& plain_sum(DType dtype) {
  return plain_fold(Op::add, dtype)->monoid;
}

const SharedReducer& squared_deviations(DType dtype) {
  return intern({Op::add, dtype, dtype}, [&] {
    const Monoid monoid{.name = "moments",
                        .start = std::vector(Moments::size, Scalar(0).cast(dtype)),
                        .combine = write_function(
                            std::vector(std::size_t{2} * Moments::size, dtype), combine_moments),
                        .commutative = true};
    const auto map = [](const Terms& x) {
      const Term zero = x[0] - x[0];  // NaN for an infinity, as in NumPy
      return Terms{x[0].like(1), x[0], zero, zero, zero};
    };
    const auto finish = [](const Terms& terms) {
      const Moments sums = Moments::at(terms, 0);
      // A count that is a constant then costs no division.
      const Term drift = sums.first * (sums.count.like(1) / sums.count);
      const Term correction = finite_or_zero(sums.lost - sums.first * drift);
      return Terms{apply(Op::maximum, {sums.second + correction, correction.like(0)})};
    };
    const auto block = [](const Terms& x) {
      const Term count = x[0].block_count();
      const Term centre = x[0].block_sum() * (count.like(1) / count);
      const Term difference = x[0] - centre;
      return Terms{count, centre, difference.block_sum(), (difference * difference).block_sum(),
                   count.like(0)};
    };
    return Reducer{std::make_shared<const Monoid>(monoid), write_function({dtype}, map),
                   write_function(std::vector(Moments::size, dtype), finish),
                   write_function({dtype}, block)};
  });
}

const SharedReducer& position_of_best(Op beats, DType dtype, DType position_dtype) {
  return intern({beats, dtype, position_dtype}, [&] {
    const Op holds_out = beats == Op::greater ? Op::greater_equal : Op::less_equal;
    const auto at_least_as_good = [&](Term a, Term b) {
      const Term ordered = apply(holds_out, {a, b});
      return is_float(dtype) ? ordered | apply(Op::isnan, {a}) : ordered;
    };
    const auto choose = [](Term keep_left, const Terms& terms) {
      return Terms{apply(Op::where, {keep_left, terms[0], terms[2]}),
                   apply(Op::where, {keep_left, terms[1], terms[3]})};
    };
    const auto append = [&](const Terms& terms) {
      return choose(at_least_as_good(terms[0], terms[2]), terms);
    };
    const auto combine = [&](const Terms& terms) {
      const Term right_is_worse = apply(Op::invert, {at_least_as_good(terms[2], terms[0])});
      const Term left_is_first = apply(Op::less, {terms[1], terms[3]});
      return choose(right_is_worse | (at_least_as_good(terms[0], terms[2]) & left_is_first), terms);
    };
    const std::vector pairs{dtype, position_dtype, dtype, position_dtype};
    // The start wins only if every value is the worst there is, and then position 0 is right.
    const Monoid monoid{
        .name = beats == Op::greater ? "argmax" : "argmin",
        .start = {extreme(dtype, beats == Op::less), Scalar(0).cast(position_dtype)},
        .combine = write_function(pairs, combine),
        .commutative = true,
        .only_picks = true,
        .append = write_function(pairs, append)};
    const auto finish = [](const Terms& best) { return Terms{best[1]}; };
    return Reducer{std::make_shared<const Monoid>(monoid), identity({dtype, position_dtype}),
                   write_function({dtype, position_dtype}, finish)};
  });
}

SharedReducer merger_of(const Reducer& reducer) {
  std::vector<DType> dtypes;
  for (const Scalar& start : reducer.monoid->start) {
    dtypes.push_back(start.dtype());
  }
  return std::make_shared<const Reducer>(Reducer{reducer.monoid, identity(dtypes), reducer.finish});
}

}  // namespace frit::ir
