#include <algorithm>
#include <cmath>
#include <limits>

#include <frit/dtype.hpp>

#include "ir/error.hpp"

namespace frit {

DType promote_types(DType a, DType b) {
  if (kind(a) > kind(b)) {
    std::swap(a, b);
  }
  if (a == bool_ || a == b) {
    return b;
  }
  if (is_complex(b)) {
    return promote_types(real_dtype(a), real_dtype(b)) == float32 ? complex64 : complex128;
  }
  if (is_narrow_float(a) && is_narrow_float(b)) {
    return float32;
  }
  // It takes twice the bytes to hold an integer in another kind.
  const int needed = kind(a) == kind(b) ? itemsize(a) : 2 * itemsize(a);
  return needed <= itemsize(b) ? b : find_dtype(kind(b), needed).value_or(float64);
}

void refuse_complex(DType dtype) {
  fail("this function takes only real numbers, and was given {}; use real, imag or abs",
       name(dtype));
}

namespace {
constexpr int narrow_sign = 0x8000;

constexpr int infinity_bits(DType dtype) {
  return narrow_sign - (1 << fraction_bits(dtype));
}
constexpr int least_exponent(DType dtype) {
  return 1 - exponent_bias(dtype);
}
}  // namespace

template <DType Format>
Narrow<Format>::Narrow(double value) : bits(std::signbit(value) ? narrow_sign : 0) {
  constexpr int fraction = fraction_bits(Format);
  const double size = std::abs(value);
  if (std::isnan(value)) {
    bits |= infinity_bits(Format) | (1 << (fraction - 1));
  } else if (std::ilogb(size) > exponent_bias(Format)) {
    bits |= infinity_bits(Format);
  } else if (size != 0) {
    // The significand's leading one, or its carry when rounding up, adds itself to the exponent.
    const int exponent = std::max(std::ilogb(size), least_exponent(Format));
    const double significand = std::nearbyint(std::ldexp(size, fraction - exponent));
    bits |= ((exponent - least_exponent(Format)) << fraction) + static_cast<int>(significand);
  }
}

template <DType Format>
Narrow<Format>::operator double() const {
  constexpr int fraction = fraction_bits(Format);
  const int magnitude = bits & ~narrow_sign;
  const int scale = std::max((magnitude >> fraction) - 1, 0);
  double size =
      std::ldexp(magnitude - (scale << fraction), scale + least_exponent(Format) - fraction);
  if (magnitude >= infinity_bits(Format)) {
    size = magnitude == infinity_bits(Format) ? std::numeric_limits<double>::infinity()
                                              : std::numeric_limits<double>::quiet_NaN();
  }
  return (bits & narrow_sign) != 0 ? -size : size;
}

template struct Narrow<float16>;
template struct Narrow<bfloat16>;

}  // namespace frit
