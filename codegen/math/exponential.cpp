#include <numbers>

#include "codegen/floats.hpp"
#include "codegen/math/avx512.hpp"
#include "codegen/math/coefficients.hpp"
#include "codegen/math/functions.hpp"

namespace frit::codegen::math {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

/// 2 to this power overflows, and 2 to its negative rounds to zero.
double saturating_exponent(const Value& x) {
  return exponent_bias(x.dtype) + fraction_bits(x.dtype) + 2;
}

/// 2^n, for an n at the low bits of `steps` that gives a normal number.
Value power_of_two(const Value& steps, DType dtype) {
  return reinterpret((steps + exponent_bias(dtype)) << fraction_bits(dtype), dtype);
}

/// x * 2^floor(n), rounded once.
Value scale(const Value& x, const Rounded& n) {
  if (avx512::available(x)) {
    return avx512::scale(x, n.value);
  }
  // As two factors, since 2^n itself may be out of range. The last is zero for the least n, because
  // a product that underflows is slow, and masked scores bring many.
  const int shift = fraction_bits(x.dtype);
  const int saturating = static_cast<int>(saturating_exponent(x));
  const Value last = ((n.steps + saturating) << (shift - 1)) & bits_of(constant_like(x, infinity));
  const Value first = ((n.steps + 2 * exponent_bias(x.dtype)) << shift) - last;
  return x * reinterpret(first, x.dtype) * reinterpret(last, x.dtype);
}

/// Rounds x * factor to an exponent that `combine` takes: a whole one, or one from the table.
Rounded nearest_exponent(const Value& x, double factor) {
  return round_product(x, factor, avx512::available(x) ? 1.0 / avx512::table_size(x) : 1.0);
}

/// 2^n * exp(r).
Value combine(const Rounded& n, const Value& r) {
  if (avx512::available(r)) {
    const Value entry = avx512::look_up(exp_table.of(r), n.steps);
    const Value series = polynomial(r, exp_table_polynomial);
    return scale(multiply_add(entry * r, series, entry), n);
  }
  return scale(multiply_add(polynomial(r, exp_polynomial), r, 1), n);
}

Value limit_argument(const Value& x) {
  const double limit = saturating_exponent(x) * ln2;
  return clamp(x, -limit, limit);
}

/// expm1(x) is 2^n * fraction + (2^n - 1).
struct ReducedExpm1 {
  Rounded n;
  Value fraction;
};

ReducedExpm1 reduce_expm1(const Value& x) {
  Rounded n = round_product(x, log2e);
  const Value r = subtract_multiple(x, n.value, ln2_terms);
  return {std::move(n), multiply_add(r * r, polynomial(r, expm1_polynomial), r)};
}

/// (exp(x) + sign * exp(-x)) / 2, for an x that is not negative.
Value hyperbolic(const Value& x, double sign) {
  const Value limited = at_most(x, saturating_exponent(x) * ln2);
  const Rounded n = round_product(limited, log2e);
  const Value r = subtract_multiple(limited, n.value, ln2_terms);
  // This is 2^(n - 1) * (exp(r) + sign * 4^-n * exp(-r)). Gathering the cosh(r) and the sinh(r) of
  // both terms avoids a division, and the cancellation near zero.
  const Value decay_steps = round_product(at_most(n.value, fraction_bits(x.dtype)), -2).steps;
  const Value decay = power_of_two(decay_steps, x.dtype);
  const Value of_cosh = multiply_add(decay, sign, 1);
  const Value of_sinh = multiply_add(decay, -sign, 1);
  const Value square = r * r;
  const Value even = of_cosh * square * polynomial(square, cosh_polynomial);
  const Value sum = of_cosh + multiply_add(of_sinh, odd_series(r, sinh_polynomial), even);
  return scale(sum, {n.value - 1, n.steps - 1});
}

}  // namespace

Value exp(const Value& x) {
  const Value limited = limit_argument(x);
  const Rounded n = nearest_exponent(limited, log2e);
  return combine(n, subtract_multiple(limited, n.value, ln2_terms));
}

Value exp(const Extended& x) {
  const Value limited = limit_argument(x.high);
  const Rounded n = nearest_exponent(limited, log2e);
  const auto terms = ln2_terms.of(limited);
  const Value r_high = multiply_add(n.value, -terms[0], limited);
  const Value r_low = multiply_add(n.value, -terms[1], select(limited == x.high, x.low, 0));
  const Value r = r_high + r_low;
  // What the leading term loses is added back, so only the last rounding counts and whole powers
  // are exact.
  if (avx512::available(r)) {
    const Value entry = avx512::look_up(exp_table.of(r), n.steps);
    const Value lost = avx512::look_up(exp_table_errors.of(r), n.steps);
    const Value growth = multiply_add(r * r, polynomial(r, precise_exp_table_polynomial), r);
    return scale(entry + multiply_add(entry, growth, lost), n);
  }
  const Value leading = r + 1;
  const Value lost = (1 - leading) + r_high + r_low;
  return scale(leading + multiply_add(r * r, polynomial(r, expm1_polynomial), lost), n);
}

Value exp2(const Value& x) {
  const Value limited = clamp(x, -saturating_exponent(x), saturating_exponent(x));
  const Rounded n = nearest_exponent(limited, 1);
  return combine(n, (limited - n.value) * ln2);
}

Value expm1(const Value& x) {
  const double rounds_to_minus_one = -(fraction_bits(x.dtype) + 3) * ln2;
  const double overflows = (exponent_bias(x.dtype) + 1.25) * ln2;
  const auto [n, fraction] = reduce_expm1(clamp(x, rounds_to_minus_one, overflows));
  // The largest results have a 2^n that overflows, so half of the result is found first. That would
  // cost the smallest results a bit, but they equal the fraction.
  const Value half_power = power_of_two(n.steps - 1, x.dtype);
  const Value half = multiply_add(half_power, fraction, half_power - 0.5);
  return copy_sign(select(n.value == 0, fraction, half + half), x);
}

Value sinh(const Value& x) {
  return flip_sign(hyperbolic(abs(x), -1), x);
}

Value cosh(const Value& x) {
  return hyperbolic(abs(x), 1);
}

Value tanh(const Value& x) {
  if (avx512::available(x) && x.dtype == float32) {
    // The top bits of a float number pieces that widen as tanh levels off. The first is around 0.
    constexpr int lower_bits = fraction_bits(float32) - 3;
    const Value size = at_most(abs(x), 9.125);
    const Value moved = size + 25.0 / 32;
    const Value offset = size - (clear_low_bits(moved, lower_bits) - 0.75);
    return flip_sign(piecewise(offset, bits_of(moved) >> lower_bits, tanh_pieces), x);
  }
  const double rounds_to_one = (fraction_bits(x.dtype) + 4) * ln2;
  const auto [n, fraction] = reduce_expm1(at_most(abs(x + x), rounds_to_one));
  const Value power = power_of_two(n.steps, x.dtype);
  const Value growth = multiply_add(power, fraction, power - 1);
  return flip_sign(growth / (growth + 2), x);
}

}  // namespace frit::codegen::math
