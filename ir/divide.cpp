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
  return both.fits(uint32) || both.fits(int32) ? with_number(op, dividend, divisor)
                                               : through_floats(op, dividend, divisor);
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
/// number nearest to it is right or one too large. For a larger quotient, a multiple of the divisor
/// is taken out first, and what that leaves fits 16 bits.
ExpressionId ConstantDivision::through_floats(Op op, ExpressionId dividend, std::int64_t divisor) {
  const DType dtype = flow_.expressions[dividend].dtype;
  std::int64_t multiple = divisor;
  while (ranges_[dividend].magnitude() > Range::Number{multiple} << 50) {
    multiple *= 2;
  }

  const ExpressionId shifted = flow_.apply(
      Op::multiply_add, float64,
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
  const ExpressionId of_rest =
      with_number(op, with_number(Op::add, cast(rest, uint16), multiple), divisor);
  if (op == Op::remainder) {
    return cast(of_rest, dtype);
  }
  const ExpressionId taken_out =
      with_number(Op::multiply, with_number(Op::subtract, estimate, 1), multiple / divisor);
  return cast(combine(Op::add, taken_out, cast(of_rest, int64)), dtype);
}

}  // namespace frit::ir
