#include <cmath>
#include <numbers>

#include "codegen/floats.hpp"
#include "codegen/lanes.hpp"
#include "codegen/math/avx512.hpp"
#include "codegen/math/coefficients.hpp"
#include "codegen/math/functions.hpp"

namespace frit::codegen::math {
namespace {

/// 2^exponent * (1 + fraction), with the fraction in [-0.25, 0.5). Where the logarithm is infinite,
/// the exponent is; where it is NaN, one of the two is.
struct Decomposed {
  Value exponent;
  Value fraction;
};

/// The fraction is finite for any x, but both are right only for a positive normal number.
Decomposed decompose_normal(const Value& x) {
  const int shift = fraction_bits(x.dtype);
  const DType bits = unsigned_dtype(x.dtype);
  const auto bits_of_number = [&](double n) { return reinterpret(constant_like(x, n), bits); };
  // The offset carries into the exponent field for significands from 1.5 upwards.
  const Value moved = reinterpret(x, bits) + (bits_of_number(1) - bits_of_number(0.75));
  const Value significand = (moved & ((std::uint64_t{1} << shift) - 1)) + bits_of_number(0.75);
  const double whole = std::ldexp(1.0, shift);
  const Value biased = reinterpret((moved >> shift) | bits_of_number(whole), x.dtype);
  return {biased - (whole + exponent_bias(x.dtype)), reinterpret(significand, x.dtype) - 1};
}

Decomposed decompose(const Value& x) {
  if (avx512::available(x)) {
    const Value significand = avx512::significand(x);
    return {avx512::exponent(x) - avx512::exponent(significand), significand - 1};
  }
  const Value unusual = ~((x >= std::ldexp(1.0, 1 - exponent_bias(x.dtype))) & (x < infinity));
  const Decomposed usual = decompose_normal(x);
  const Values both = unless_rare(unusual, {usual.exponent, usual.fraction}, [&] {
    const int boost = fraction_bits(x.dtype);
    const Decomposed subnormal = decompose_normal(x * std::ldexp(1.0, boost));
    const Value special = select(x == 0, -infinity, select(x < 0, not_a_number, x));
    return Values{select((x > 0) & (x < 1), subnormal.exponent - boost, special),
                  subnormal.fraction};
  });
  return {both[0], both[1]};
}

/// log(1 + f) is f + s * factor. Rounding errors in s reach only that smaller term.
struct LogSeries {
  Value s;
  Value factor;
};

LogSeries log_series(const Value& f) {
  // With s = f / (1 + f / 2), 1 + f is (2 + s) / (2 - s), and s is f - s * f / 2.
  const Value half = f * 0.5;
  Value s = f / (half + 1);
  const Value square = s * s;
  return {std::move(s), multiply_add(square, polynomial(square, log_polynomial), -half)};
}

Value log_of_one_plus(const Value& f) {
  const auto [s, factor] = log_series(f);
  return multiply_add(s, factor, f);
}

Value natural_log(const Decomposed& x) {
  const auto& [exponent, f] = x;
  if (target_of(f).has_fma()) {
    return multiply_add(exponent, std::numbers::ln2, log_of_one_plus(f));
  }
  const auto [s, factor] = log_series(f);
  const auto ln2 = ln2_terms.of(f);
  return exponent * ln2[0] + (f + (s * factor + exponent * ln2[1]));
}

/// 1 + x for an x that is not negative, unrounded wherever the logarithm would magnify the error.
Decomposed one_plus(const Value& x) {
  const auto [exponent, fraction] = decompose(x + 1);
  const Value halved = multiply_add(x, 0.5, -0.5);
  return {exponent, select(exponent == 0, x, select(exponent == 1, halved, fraction))};
}

/// log(1 + excess), where 1 + excess tends to 2x and may have overflowed on the way.
Value inverse_hyperbolic(const Value& x, const Value& excess) {
  const Value huge = x > 0x1p60;
  const auto [exponent, fraction] = one_plus(select(huge, x, excess));
  return natural_log({select(huge, exponent + 1, exponent), fraction});
}

/// a * b + c where the two nearly cancel, so that the product's rounding error must not be lost.
Value exact_multiply_add(const Value& a, const Value& b, const Value& c) {
  if (target_of(a).has_fma()) {
    return multiply_add(a, b, c);
  }
  const int half_of_the_bits = fraction_bits(a.dtype) / 2 + 1;
  const Value a_head = clear_low_bits(a, half_of_the_bits);
  const Value b_head = clear_low_bits(b, half_of_the_bits);
  return a_head * b_head + c + a_head * (b - b_head) + (a - a_head) * b;
}

Extended exact_product(const Value& a, const Value& b) {
  const Value product = a * b;
  return {product, exact_multiply_add(a, b, -product)};
}

Extended operator*(const Extended& a, const Value& b) {
  const auto [high, error] = exact_product(a.high, b);
  return {high, multiply_add(a.low, b, error)};
}

Extended operator*(const Extended& a, const Extended& b) {
  const auto [high, low] = a * b.high;
  return {high, multiply_add(a.high, b.low, low)};
}

/// `large` is zero or at least as large as `small`.
Extended add_smaller(const Extended& large, const Extended& small) {
  const Value sum = large.high + small.high;
  return {sum, (large.high - sum) + small.high + (large.low + small.low)};
}

/// `precise_log` for float32 with AVX-512: log(m) is log(m c) - log(c), for a c close to 1 / m.
Extended tabulated_log(const Value& x) {
  constexpr double rows_per_unit = 40;
  const Value m = avx512::significand(x);
  const Value exponent = avx512::exponent(x) - avx512::exponent(m);
  const Value row = round_product(m, rows_per_unit).steps;
  const auto column = [&, size = std::size_t(avx512::table_size(x))](int index) {
    return avx512::look_up(log_table.of(x).subspan(index * size, size), row);
  };
  const Value z = multiply_add(m, column(0), -1);
  const auto ln2 = ln2_terms.of(x);
  const Value whole = multiply_add(exponent, ln2[0], column(1));
  const Value leading = whole + z;
  Value rest = (whole - leading) + z + multiply_add(exponent, ln2[1], column(2));
  rest = multiply_add(z * z * z, polynomial(z, log_table_polynomial), rest);
  rest = multiply_add(z * -0.5, z, rest);
  // Beside an infinite logarithm the rest is NaN, and must stay out of the high part.
  const Value high = leading + at_most(constant_like(x, 1), rest);
  return {high, (leading - high) + rest};
}

/// The logarithm with up to ten more bits, all of which `pow` needs when it multiplies it by y.
Extended precise_log(const Value& x) {
  if (avx512::available(x) && x.dtype == float32) {
    return tabulated_log(x);
  }
  const auto [exponent, f] = decompose(x);
  const Value half = f * 0.5;
  const Value reciprocal = 1 / (half + 1);
  const Value s = f * reciprocal;
  const Value s_error = exact_multiply_add(-s, half, f - s) * reciprocal;
  const Extended square = exact_product(s, s);

  const auto twelfth = twelfth_terms.of(x);
  const Value higher = polynomial(square.high, precise_log_polynomial);
  const Value factor = multiply_add(square.high, higher, twelfth[0]);
  const Value factor_error = exact_multiply_add(square.high, higher, twelfth[0] - factor);
  const Extended tail = square * s * Extended{factor, factor_error + twelfth[1]};
  // The error of s enters through the derivative of the series, 1 + s^2 / 4 + s^4 / 16.
  const Value slope = multiply_add(multiply_add(square.high, 0.0625, 0.25), square.high, 1);

  const auto ln2 = ln2_terms.of(x);
  return add_smaller({exponent * ln2[0], exponent * ln2[1]},
                     add_smaller({s, s_error * slope}, tail));
}

/// C99's rules for a negative base, and for the NaNs that have to be 1.
Value mend_power(const Value& x, const Value& y, const Value& power_of_size) {
  const Value size = select((y == 0) | (abs(x) == 1), 1, power_of_size);
  const Value whole = rint(y) == y;
  const Value odd = whole & (rint(y * 0.5) != y * 0.5);
  const Value undefined = (x < 0) & (x > -infinity) & ~whole;
  return select(undefined, not_a_number, select(odd, flip_sign(size, x), size));
}

}  // namespace

Value log(const Value& x) {
  return natural_log(decompose(x));
}

Value log2(const Value& x) {
  const auto [exponent, f] = decompose(x);
  return multiply_add(log_of_one_plus(f), std::numbers::log2e, exponent);
}

Value log10(const Value& x) {
  // Small terms are summed first. That takes longer, but makes powers of ten come out whole.
  const auto [exponent, f] = decompose(x);
  const auto [s, factor] = log_series(f);
  const auto of_two = log10_of_2_terms.of(x);
  const auto of_e = log10_of_e_terms.of(x);
  Value sum = multiply_add(f, of_e[1], exponent * of_two[1]);
  sum = multiply_add(s * factor, of_e[0], sum);
  sum = multiply_add(f, of_e[0], sum);
  return multiply_add(exponent, of_two[0], sum);
}

Value log1p(const Value& x) {
  // Near zero x is itself the fraction. Elsewhere, rounding 1 + x costs little over a ULP.
  const auto [exponent, fraction] = decompose(x + 1);
  return copy_sign(natural_log({exponent, select(exponent == 0, x, fraction)}), x);
}

Value arcsinh(const Value& x) {
  const Value size = abs(x);
  const Value ratio = size / (sqrt(multiply_add(x, x, 1)) + 1);
  return flip_sign(inverse_hyperbolic(size, multiply_add(ratio, size, size)), x);
}

Value arccosh(const Value& x) {
  // The limit keeps the root's operand negative for every x below 1.
  const Value t = at_least(x, 0) - 1;
  return inverse_hyperbolic(x, t + sqrt(multiply_add(t, t, t + t)));
}

Value arctanh(const Value& x) {
  const Value size = abs(x);
  return natural_log(one_plus((size + size) / (1 - size))) * copy_sign(0.5, x);
}

Value pow(const Value& x, const Value& y) {
  const Value size = exp(precise_log(abs(x)) * y);
  return unless_rare(sign_bit(x) | is_nan(size), size, [&] { return mend_power(x, y, size); });
}

}  // namespace frit::codegen::math
