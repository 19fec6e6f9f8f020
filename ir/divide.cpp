#include "ir/divide.hpp"

#include <bit>

#include "ir/evaluate.hpp"

namespace frit::ir {

ExpressionId ConstantDivision::combine(Op op, ExpressionId a, ExpressionId b) {
  return flow_.apply(op, result_dtype(op, flow_.expressions[a].dtype), {a, b});
}

ExpressionId ConstantDivision::with_number(Op op, ExpressionId a, std::int64_t number) {
  return combine(op, a, flow_.constant(Scalar(number).cast(flow_.expressions[a].dtype)));
}

ExpressionId ConstantDivision::apply(Op op, ExpressionId dividend, std::int64_t divisor) {
  const Range range = ranges_[dividend];
  if (op == Op::remainder && range.low >= 0 && range.high < divisor) {
    return dividend;
  }
  if (const auto bits = static_cast<std::uint64_t>(divisor); std::has_single_bit(bits)) {
    return op == Op::remainder ? with_number(Op::bitwise_and, dividend, divisor - 1)
                               : with_number(Op::right_shift, dividend, std::countr_zero(bits));
  }
  // CPUs have the high half of a product for 16-bit lanes, and can piece it together for 32.
  const Range both = range.with({0, divisor});
  if (both.fits(uint32) && !both.fits(uint16)) {
    if (const auto result = by_short_product(op, dividend, divisor)) {
      return *result;
    }
  }
  const bool suits_floats = converts_int64_ && !both.fits(uint32) && !both.fits(int32) &&
                            (op == Op::remainder || has_short_quotient(dividend, divisor));
  return suits_floats ? through_floats(op, dividend, divisor) : with_number(op, dividend, divisor);
}

bool ConstantDivision::has_short_quotient(ExpressionId dividend, std::int64_t divisor) {
  return ranges_[dividend].magnitude() <= Range::Number{divisor} << 50;
}

/// `dividend * ceil(2^shift / divisor) >> shift`, if some shift makes that exact in 32 bits.
std::optional<ExpressionId> ConstantDivision::by_short_product(Op op, ExpressionId dividend,
                                                               std::int64_t divisor) {
  const Range::Number largest = ranges_[dividend].high;
  for (int shift = 0; shift < 32; ++shift) {
    const std::int64_t unit = std::int64_t{1} << shift;
    const std::int64_t factor = divide_up(unit, divisor);
    if (largest * (factor * divisor - unit) < unit && Range{0, largest * factor}.fits(uint32)) {
      const ExpressionId narrow = cast(dividend, uint32);
      const ExpressionId quotient =
          with_number(Op::right_shift, with_number(Op::multiply, narrow, factor), shift);
      return cast(op == Op::floor_divide
                      ? quotient
                      : combine(Op::subtract, narrow, with_number(Op::multiply, quotient, divisor)),
                  flow_.expressions[dividend].dtype);
    }
  }
  return std::nullopt;
}

/// A quotient of at most 2^50 that is found in float64 is within 3/8 of the true one, so the whole
/// number nearest to it is right or one too large. Beside a larger quotient, the remainder is
/// first taken by a multiple of the divisor, and what that leaves fits 16 bits.
ExpressionId ConstantDivision::through_floats(Op op, ExpressionId dividend, std::int64_t divisor) {
  const DType dtype = flow_.expressions[dividend].dtype;
  std::int64_t multiple = divisor;
  while (!has_short_quotient(dividend, multiple)) {
    multiple *= 2;
  }

  const ExpressionId shifted =
      flow_.apply(Op::multiply_add, float64,
                  {cast(dividend, float64), flow_.constant(1 / static_cast<double>(multiple)),
                   flow_.constant(rounding_shift(float64))});
  const ExpressionId estimate =
      with_number(Op::subtract, flow_.apply(Op::bitcast, int64, {shifted}),
                  std::bit_cast<std::int64_t>(rounding_shift(float64)));
  const ExpressionId rest =
      combine(Op::subtract, cast(dividend, int64), with_number(Op::multiply, estimate, multiple));

  if (multiple == divisor) {
    const auto remainder = [&] {
      return flow_.apply(
          Op::where, int64,
          {with_number(Op::less, rest, 0), with_number(Op::add, rest, divisor), rest});
    };
    const auto quotient = [&] {
      return combine(Op::add, estimate, with_number(Op::right_shift, rest, 63));
    };
    return cast(op == Op::remainder ? remainder() : quotient(), dtype);
  }
  return cast(with_number(op, with_number(Op::add, cast(rest, uint16), multiple), divisor), dtype);
}

}  // namespace frit::ir
