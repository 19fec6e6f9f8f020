#include <cmath>

#include "codegen/floats.hpp"
#include "codegen/lanes.hpp"
#include "codegen/math/coefficients.hpp"
#include "codegen/math/functions.hpp"

namespace frit::codegen::math {
namespace {

/// The cube root within 4%, with so few bits that its cube is exact. A float's bits are roughly its
/// logarithm, so this takes a third of them.
Value guess_root(const Value& size) {
  constexpr int kept_bits = 7;
  constexpr int centring = 4;
  const int dropped_bits = fraction_bits(size.dtype) - kept_bits;
  const int half_width = bit_width(size.dtype) / 2;
  const Value logarithm = reinterpret(size, unsigned_dtype(size.dtype)) >> dropped_bits;
  const Value third = (logarithm * ((std::int64_t{1} << half_width) / 3 + 1)) >> half_width;
  const int missing_bias = (exponent_bias(size.dtype) << kept_bits) * 2 / 3;
  return reinterpret((third + (missing_bias - centring)) << dropped_bits, size.dtype);
}

/// Of a positive number that is far enough from both ends of the range for the guess to be cubed.
Value moderate_root(const Value& size) {
  const Value guess = guess_root(size);
  const Value cube = guess * guess * guess;
  const Value excess = (size - cube) / cube;
  return multiply_add(guess * excess, polynomial(excess, cbrt_polynomial), guess);
}

}  // namespace

Value cbrt(const Value& x) {
  const Value size = abs(x);
  const double limit = std::ldexp(1.0, exponent_bias(x.dtype) - 2);
  const Value extreme = (size < 1 / limit) | (size > limit);
  const Value root = unless_rare(extreme, moderate_root(size), [&] {
    const Value factor = select(size < 1, constant_like(x, 0x1p20), 0x1p-20);
    const Value scaled = moderate_root(size * (factor * factor * factor)) / factor;
    return select((size == 0) | (size == infinity), size, scaled);
  });
  return flip_sign(root, x);
}

}  // namespace frit::codegen::math
