#include "ir/evaluate.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "ir/error.hpp"
#include "ir/float_mode.hpp"

namespace frit::ir {
namespace {

[[noreturn]] void refuse(Op op, DType dtype) {
  fail("{} is not defined for {}", info(op).name, name(dtype));
}

long double power(long double x, long double y) {
  // In long double, glibc takes -infinity to the power of -2^63 for infinity.
  return std::isinf(x) ? std::pow(static_cast<double>(x), static_cast<double>(y)) : std::pow(x, y);
}

long double log_gamma(long double x) {
  int sign = 0;  // std::lgamma would write this to a global
  return ::lgammal_r(x, &sign);
}

/// The operations that read the same for every dtype.
template <class T>
std::optional<Scalar> comparison(Op op, T a, T b) {
  switch (op) {
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    case Op::greater_equal: return a >= b;
    case Op::minimum: return b < a || std::isnan(b) ? b : a;
    case Op::maximum: return b > a || std::isnan(b) ? b : a;
    case Op::fmin: return b < a || std::isnan(a) ? b : a;
    case Op::fmax: return b > a || std::isnan(a) ? b : a;
    case Op::logical_and: return a != 0 && b != 0;
    case Op::logical_or: return a != 0 || b != 0;
    case Op::logical_xor: return (a != 0) != (b != 0);
    case Op::logical_not: return a == 0;
    default: return std::nullopt;
  }
}

template <class T>
struct Division {
  T quotient;
  T remainder;
};

template <std::floating_point T>
Division<T> floor_division(T a, T b) {
  T remainder = std::fmod(a, b);
  if (b == 0) {
    return {a / b, remainder};
  }
  T quotient = (a - remainder) / b;
  if (remainder == 0) {
    remainder = std::copysign(T{0}, b);
  } else if ((remainder < 0) != (b < 0)) {
    remainder += b;
    quotient -= 1;
  }
  if (quotient == 0) {
    return {std::copysign(T{0}, a / b), remainder};
  }
  // The quotient is whole but for rounding.
  const T below = std::floor(quotient);
  return {quotient - below > T{0.5} ? below + 1 : below, remainder};
}

template <std::floating_point T>
Scalar on_floats(Op op, T a, T b, T c) {
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::floor_divide: return floor_division(a, b).quotient;
    case Op::remainder: return floor_division(a, b).remainder;
    case Op::fmod: return std::fmod(a, b);
    case Op::fma: return std::fma(a, b, c);
    case Op::multiply_add: return a * b + c;
    case Op::negative: return -a;
    case Op::abs: return std::abs(a);
    case Op::sign: return std::isnan(a) ? a : static_cast<T>((a > 0) - (a < 0));
    case Op::square: return a * a;
    case Op::reciprocal: return 1 / a;
    case Op::sqrt: return std::sqrt(a);
    case Op::copysign: return std::copysign(a, b);
    case Op::nextafter: return std::nextafter(a, b);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::trunc: return std::trunc(a);
    case Op::rint: return std::nearbyint(a);
    case Op::isnan: return std::isnan(a);
    case Op::isinf: return std::isinf(a);
    case Op::isfinite: return std::isfinite(a);
    case Op::signbit: return std::signbit(a);
    case Op::deg2rad: return a * (std::numbers::pi_v<T> / 180);
    case Op::rad2deg: return a * (180 / std::numbers::pi_v<T>);
    default: break;
  }
  if (const auto value = math_function(op, a, b)) {
    return static_cast<T>(*value);
  }
  refuse(op, dtype_of<T>);
}

/// Holds every integer dtype, and the quotient of INT64_MIN and -1.
using Wide = __int128;

Division<Wide> floor_division(Wide a, Wide b) {
  if (b == 0) {
    return {0, 0};
  }
  const bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
  const Wide quotient = a / b - (rounded_up ? 1 : 0);
  return {quotient, a - quotient * b};
}

/// The low 64 bits of the product.
Wide wrapping_product(Wide a, Wide b) {
  const std::uint64_t product = static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b);
  return product;
}

Wide wrapping_power(Wide base, std::uint64_t exponent) {
  Wide result = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) {
      result = wrapping_product(result, base);
    }
    base = wrapping_product(base, base);
  }
  return result;
}

/// The result, before it wraps into its dtype. For bool, any non-zero result is true.
Wide on_integers(Op op, DType dtype, Wide a, Wide b, Wide c) {
  const int bits = 8 * itemsize(dtype);
  const bool shifts_out = b < 0 || b >= bits;
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return wrapping_product(a, b);
    case Op::multiply_add: return wrapping_product(a, b) + c;
    case Op::floor_divide: return floor_division(a, b).quotient;
    case Op::remainder: return floor_division(a, b).remainder;
    case Op::fmod: return b == 0 ? 0 : a % b;
    // A negative exponent is an error that the engine raises; here it counts as unsigned.
    case Op::power: return wrapping_power(a, b & ((Wide{1} << bits) - 1));
    case Op::negative: return -a;
    case Op::abs: return a < 0 ? -a : a;
    case Op::sign: return (a > 0) - (a < 0);
    case Op::square: return wrapping_product(a, a);
    case Op::reciprocal: return a == 0 ? 0 : 1 / a;
    case Op::floor:
    case Op::ceil:
    case Op::trunc: return a;
    case Op::bitwise_and: return a & b;
    case Op::bitwise_or: return a | b;
    case Op::bitwise_xor: return a ^ b;
    case Op::invert: return dtype == bool_ ? 1 - a : ~a;
    case Op::left_shift: return shifts_out ? 0 : a << b;
    case Op::right_shift: return a >> (shifts_out ? bits : b);
    case Op::bitwise_count: return std::popcount(static_cast<std::uint64_t>(a < 0 ? -a : a));
    default: refuse(op, dtype);
  }
}

template <NarrowFloat T>
T next_after(T from, T towards) {
  const auto a = static_cast<double>(from);
  const auto b = static_cast<double>(towards);
  if (std::isnan(a) || std::isnan(b)) {
    return T(a + b);
  }
  if (a == b) {
    return towards;
  }
  if (a == 0) {
    from.bits = (towards.bits & 0x8000) | 1;
    return from;
  }
  from.bits += (a < b) == (a > 0) ? 1 : -1;
  return from;
}

template <class T>
Scalar on_elements(Op op, DType result, std::span<const Scalar> operands) {
  std::array<T, 3> values{};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    values.at(i) = operands[i].as<T>();
  }
  const auto [a, b, c] = values;
  if constexpr (NarrowFloat<T>) {
    if (op != Op::nextafter) {
      refuse(op, dtype_of<T>);
    }
    return next_after(a, b);
  } else if (const auto compared = comparison(op, a, b)) {
    return *compared;
  } else if constexpr (std::is_floating_point_v<T>) {
    return on_floats(op, a, b, c);
  } else {
    return Scalar(static_cast<std::uint64_t>(on_integers(op, dtype_of<T>, a, b, c))).cast(result);
  }
}

}  // namespace

std::optional<long double> math_function(Op op, long double x, long double y) {
  switch (op) {
    case Op::power: return power(x, y);
    case Op::exp: return std::exp(x);
    case Op::exp2: return std::exp2(x);
    case Op::expm1: return std::expm1(x);
    case Op::log: return std::log(x);
    case Op::log2: return std::log2(x);
    case Op::log10: return std::log10(x);
    case Op::log1p: return std::log1p(x);
    case Op::sin: return std::sin(x);
    case Op::cos: return std::cos(x);
    case Op::tan: return std::tan(x);
    case Op::arcsin: return std::asin(x);
    case Op::arccos: return std::acos(x);
    case Op::arctan: return std::atan(x);
    case Op::arctan2: return std::atan2(x, y);
    case Op::hypot: return std::hypot(x, y);
    case Op::sinh: return std::sinh(x);
    case Op::cosh: return std::cosh(x);
    case Op::tanh: return std::tanh(x);
    case Op::arcsinh: return std::asinh(x);
    case Op::arccosh: return std::acosh(x);
    case Op::arctanh: return std::atanh(x);
    case Op::cbrt: return std::cbrt(x);
    case Op::erf: return std::erf(x);
    case Op::erfc: return std::erfc(x);
    case Op::gammaln: return log_gamma(x);
    default: return std::nullopt;
  }
}

Scalar evaluate(Op op, DType result, std::span<const Scalar> operands) {
  const StandardFloats standard;
  const Scalar first = operands.front();
  switch (op) {
    case Op::positive: return first;
    case Op::check: return operands[1].as<bool>() ? Scalar(0).cast(result) : first;
    case Op::where: return first.as<bool>() ? operands[1] : operands[2];
    case Op::cast: return first.cast(result);
    case Op::bitcast: {
      const std::uint64_t bits = first.bits();
      return Scalar::read(result, &bits);
    }
    default:
      return with_element_type(first.dtype(),
                               [&]<class T>(T) { return on_elements<T>(op, result, operands); });
  }
}

}  // namespace frit::ir
