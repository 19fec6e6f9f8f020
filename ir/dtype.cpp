#include <algorithm>
#include <cmath>
#include <limits>

#include <frit/dtype.hpp>

namespace frit {

DType promote_types(DType a, DType b) {
  if (kind(a) > kind(b)) {
    std::swap(a, b);
  }
  if (a == bool_) {
    return b;
  }
  // It takes twice the bytes to hold an integer in another kind.
  const int needed = kind(a) == kind(b) ? itemsize(a) : 2 * itemsize(a);
  return find_dtype(kind(b), std::max(needed, itemsize(b))).value_or(float64);
}

namespace {
constexpr int half_sign = 0x8000;
constexpr int half_infinity = 0x7c00;
constexpr int half_nan = 0x7e00;
constexpr int half_fraction_bits = 10;
constexpr int half_least_exponent = -14;
}  // namespace

Half::Half(double value) : bits(std::signbit(value) ? half_sign : 0) {
  const double size = std::abs(value);
  if (std::isnan(value)) {
    bits |= half_nan;
  } else if (size >= 65520) {
    bits |= half_infinity;
  } else if (size != 0) {
    // The significand's leading one, or its carry when rounding up, adds itself to the exponent.
    const int exponent = std::max(std::ilogb(size), half_least_exponent);
    const double significand = std::nearbyint(std::ldexp(size, half_fraction_bits - exponent));
    bits |=
        ((exponent - half_least_exponent) << half_fraction_bits) + static_cast<int>(significand);
  }
}

Half::operator double() const {
  const int magnitude = bits & ~half_sign;
  const int scale = std::max((magnitude >> half_fraction_bits) - 1, 0);
  double size = std::ldexp(magnitude - (scale << half_fraction_bits),
                           scale + half_least_exponent - half_fraction_bits);
  if (magnitude >= half_infinity) {
    size = magnitude == half_infinity ? std::numeric_limits<double>::infinity()
                                      : std::numeric_limits<double>::quiet_NaN();
  }
  return (bits & half_sign) != 0 ? -size : size;
}

}  // namespace frit
