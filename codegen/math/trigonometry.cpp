#include <cmath>
#include <numbers>

#include "codegen/floats.hpp"
#include "codegen/lanes.hpp"
#include "codegen/math/coefficients.hpp"
#include "codegen/math/functions.hpp"

namespace frit::codegen::math {
namespace {

using std::numbers::inv_pi;
using std::numbers::pi;

/// Beyond this size, the terms of pi no longer reduce an argument accurately.
double reduction_limit(const Value& x) {
  if (target_of(x).has_fma()) {
    return x.dtype == float32 ? 0x1p16 : 0x1p40;
  }
  return x.dtype == float32 ? 0x1p12 : 0x1p23;
}

/// sin(x - turns * pi), negated where `steps` is odd.
Value reduced_sin(const Value& x, const Value& turns, const Value& steps) {
  const Value r = subtract_multiple(x, turns, target_of(x).has_fma() ? pi_terms : short_pi_terms);
  const Value sign = reinterpret(steps << (bit_width(x.dtype) - 1), x.dtype);
  return clamp(odd_series(r, sin_polynomial), -1, 1) ^ sign;
}

Value unless_huge(const Value& x, const Value& usual, std::string_view function) {
  return unless_rare(abs(x) > reduction_limit(x), usual, [&] { return sleef(function, "u10", x); });
}

/// The angle of a point in the first quadrant, from the smaller of its two slopes.
Value first_quadrant_angle(const Value& slope, const Value& steep) {
  const Value angle = odd_series(slope, arctan_polynomial);
  return select(steep, pi / 2 - angle, angle);
}

/// arcsin(|x|) up to 1/2, and beyond that half of arccos(|x|).
Value folded_arcsin(const Value& x, const Value& is_large) {
  const Value square = select(is_large, multiply_add(abs(x), -0.5, 0.5), x * x);
  const Value sine = select(is_large, sqrt(square), abs(x));
  return multiply_add(sine * square, polynomial(square, arcsin_polynomial), sine);
}

}  // namespace

Value sin(const Value& x) {
  const Value size = abs(x);
  const Rounded n = round_product(size, inv_pi);
  return unless_huge(x, flip_sign(reduced_sin(size, n.value, n.steps), x), "sin");
}

Value cos(const Value& x) {
  // cos(x) is sin(x + pi / 2).
  const Value size = abs(x);
  const Rounded n = round_product(multiply_add(size, inv_pi, 0.5), 1);
  const Value usual = reduced_sin(size, n.value - 0.5, n.steps);
  return unless_huge(x, usual, "cos");
}

Value tan(const Value& x) {
  const Value size = abs(x);
  if (!target_of(x).has_fma()) {
    // The longer reduction would round too often. SLEEF can lose a subnormal's last bit and sign.
    return select(size < 0x1p-30, x, sleef("tan", "u10", x));
  }
  const Rounded turns = round_product(size, inv_pi, 0.5);
  const Value r = subtract_multiple(size, turns.value, pi_terms);
  // r cot(r) has its poles twice as far out as tan(r), and so needs a much shorter polynomial.
  const Value square = r * r;
  const Value r_cot = multiply_add(square, polynomial(square, cot_polynomial), 1);
  const Value near_pole = (turns.steps & 1) != 0;
  const Value usual = select(near_pole, -r_cot, r) / select(near_pole, r, r_cot);
  return unless_huge(x, flip_sign(usual, x), "tan");
}

Value arcsin(const Value& x) {
  const Value is_large = abs(x) > 0.5;
  const Value angle = folded_arcsin(x, is_large);
  return flip_sign(select(is_large, multiply_add(angle, -2, pi / 2), angle), x);
}

Value arccos(const Value& x) {
  const Value is_large = abs(x) > 0.5;
  const Value angle = flip_sign(folded_arcsin(x, is_large), x);
  const Value start = select(x < 0, constant_like(x, pi), 0);
  return select(is_large, multiply_add(angle, 2, start), pi / 2 - angle);
}

Value hypot(const Value& x, const Value& y) {
  const Value sum = multiply_add(x, x, y * y);
  // Above this, a square that has underflowed is too small to count.
  const double least = std::ldexp(1.0, fraction_bits(x.dtype) - exponent_bias(x.dtype));
  const auto bits = [](const Value& number) {
    return reinterpret(number, unsigned_dtype(number.dtype));
  };
  const Value lowest = bits(constant_like(x, least));
  const Value is_outside = bits(sum) - lowest >= bits(constant_like(x, infinity)) - lowest;
  return unless_rare(is_outside & ((x | y) != 0), sqrt(sum),
                     [&] { return sleef("hypot", "u05", {x, y}); });
}

Value arctan(const Value& x) {
  const Value size = abs(x);
  const Value steep = size > 1;
  return flip_sign(first_quadrant_angle(select(steep, 1 / size, size), steep), x);
}

Value arctan2(const Value& y, const Value& x) {
  const Value rise = abs(y);
  const Value run = abs(x);
  const Value steep = rise > run;
  const Value ratio = select(steep, run, rise) / select(steep, rise, run);
  // Two zeros count as flat and two infinities as diagonal.
  const Value slope = select(rise == run, select(rise == 0, rise, 1), ratio);
  const Value angle = first_quadrant_angle(slope, steep);
  return flip_sign(select(sign_bit(x), pi - angle, angle), y);
}

}  // namespace frit::codegen::math
