#include "codegen/division.hpp"

#include <bit>
#include <cmath>

#include "codegen/floats.hpp"
#include "codegen/lanes.hpp"

namespace frit::codegen {
namespace {

/// The high half of a product of uint64, from the 32-bit products that vector units have.
Value multiply_high(const Value& a, std::uint64_t b) {
  constexpr std::uint64_t low_half = 0xffffffff;
  const Value a_low = a & low_half;
  const Value a_high = a >> 32;
  const Value middle = a_high * (b & low_half) + ((a_low * (b & low_half)) >> 32);
  const Value other_middle = a_low * (b >> 32) + (middle & low_half);
  return a_high * (b >> 32) + (middle >> 32) + (other_middle >> 32);
}

/// Granlund and Montgomery's division by multiplication, for an unsigned `a`.
Value divide_unsigned(const Value& a, std::uint64_t divisor, bool top_bit_clear) {
  if (std::has_single_bit(divisor)) {
    return a >> std::countr_zero(divisor);
  }
  // LLVM does the same by itself, except for vectors of 64-bit elements.
  if (a.dtype != uint64 || a.width().lanes == 1) {
    return (top_bit_clear ? a & (~std::uint64_t{0} >> (65 - bit_width(a.dtype))) : a) / divisor;
  }
  using Wide = unsigned __int128;
  const int shift = static_cast<int>(std::bit_width(divisor)) - 1;
  if (top_bit_clear) {
    return multiply_high(a, (Wide{1} << (64 + shift)) / divisor + 1) >> shift;
  }
  // The multiplier needs 65 bits. Its top one is added separately, halved so as not to overflow.
  const Value high = multiply_high(a, (((Wide{2} << shift) - divisor) << 64) / divisor + 1);
  return (((a - high) >> 1) + high) >> shift;
}

Value floor_divide_by_constant(const Value& a, Scalar divisor) {
  const auto bits = divisor.as<std::uint64_t>();
  if (bits == 0) {
    return constant_like(a, 0);
  }
  if (!is_signed(a.dtype)) {
    return divide_unsigned(a, bits, false);
  }
  const auto divide = [&](const Value& dividend, std::uint64_t size, bool top_bit_clear) {
    const Value as_unsigned = reinterpret(dividend, unsigned_dtype(a.dtype));
    return reinterpret(divide_unsigned(as_unsigned, size, top_bit_clear), a.dtype);
  };
  // For negative n and positive d, n // d is ~(~n // d). Here n is a, or -a for a negative divisor.
  if (divisor.as<std::int64_t>() < 0) {
    const Value flip = -convert(a > 0, a.dtype);
    return divide(-a ^ flip, -bits, false) ^ flip;
  }
  if (std::has_single_bit(bits)) {
    return a >> std::countr_zero(bits);
  }
  const Value flip = a >> (bit_width(a.dtype) - 1);
  return divide(a ^ flip, bits, true) ^ flip;
}

/// With the CPU's scalar division. The divisor is not 0.
Value floor_divide_scalars(const Value& a, const Value& b) {
  if (!is_signed(a.dtype)) {
    return a / b;
  }
  const Value may_overflow = b == -1;
  const Value truncated = select(may_overflow, -a, a / select(may_overflow, 1, b));
  const Value rest = a - truncated * b;
  return truncated - convert((rest != 0) & ((rest ^ b) < 0), a.dtype);
}

/// A quotient of integers that the float holds with bits to spare never rounds up to a whole
/// number.
Value floor_divide_through_floats(const Value& a, const Value& b) {
  const DType wide = itemsize(a.dtype) <= 2 ? int32 : int64;
  const auto to_float = [&](const Value& x) { return small_integer_to_float(convert(x, wide)); };
  return convert(small_float_to_integer(floor(to_float(a) / to_float(b))), a.dtype);
}

/// The divisor is not 0.
Value floor_divide_by_variable(const Value& a, const Value& b) {
  if (a.width().lanes == 1) {
    return floor_divide_scalars(a, b);
  }
  Value quotient = floor_divide_through_floats(a, b);
  if (itemsize(a.dtype) < 8) {
    return quotient;
  }
  const std::int64_t offset = is_signed(a.dtype) ? std::int64_t{1} << 50 : 0;
  const Value too_large = (((a + offset) | (b + offset)) >> 51) != 0;
  return unless_rare(too_large, quotient, [&] {
    return element_by_element({a, b}, [](auto x) { return floor_divide_scalars(x[0], x[1]); });
  });
}

Value integer_floor_divide(const Value& a, const Value& b) {
  if (const auto divisor = known_constant(b)) {
    return floor_divide_by_constant(a, *divisor);
  }
  const Value by_zero = b == 0;
  return select(by_zero, 0, floor_divide_by_variable(a, select(by_zero, 1, b)));
}

Value integer_remainder(const Value& a, const Value& b) {
  const auto divisor = known_constant(b);
  if (divisor && std::has_single_bit(divisor->as<std::uint64_t>()) && divisor->as<double>() > 0) {
    return a & (b - 1);
  }
  return select(b == 0, 0, a - integer_floor_divide(a, b) * b);
}

Value integer_fmod(const Value& a, const Value& b) {
  Value rest = integer_remainder(a, b);
  return is_signed(a.dtype) ? select((rest != 0) & ((a ^ b) < 0), rest - b, rest) : rest;
}

Value float_fmod(const Value& a, const Value& b) {
  const bool fused = target_of(a).has_fma();
  if (!fused && a.dtype == float32) {
    return convert(float_fmod(convert(a, float64), convert(b, float64)), float32);
  }
  const Value dividend = abs(a);
  const Value divisor = abs(b);
  // A moderate quotient is right or one too large, and either way what it leaves is exact.
  const Value quotient = trunc(dividend / divisor);
  Value rest;
  Value out_of_reach;
  if (fused) {
    rest = multiply_add(-quotient, divisor, dividend);
    out_of_reach = (quotient >= std::ldexp(1.0, fraction_bits(a.dtype))) | (divisor == infinity);
  } else {
    const Value head = clear_low_bits(divisor, 27);
    rest = dividend - quotient * head - quotient * (divisor - head);
    out_of_reach = (quotient >= 0x1p26) | (dividend + divisor >= 0x1p1023);
  }
  return unless_rare(out_of_reach, copy_sign(select(rest < 0, rest + divisor, rest), a),
                     [&] { return call_libm("fmod", {a, b}); });
}

/// Whether rounding the quotient down differs from truncating it, given what truncating leaves.
Value truncation_rounds_up(const Value& rest, const Value& b) {
  return flip_sign(rest, b) < 0;
}

Value float_remainder(const Value& a, const Value& b) {
  const Value rest = float_fmod(a, b);
  return copy_sign(select(truncation_rounds_up(rest, b), rest + b, rest), b);
}

Value float_floor_divide(const Value& a, const Value& b) {
  const Value rest = float_fmod(a, b);
  const Value truncated = (a - rest) / b;
  const Value quotient = select(truncation_rounds_up(rest, b), truncated - 1, truncated);
  const Value below = floor(quotient);
  const Value whole = select(quotient - below > 0.5, below + 1, below);
  return select(b == 0, a * copy_sign(infinity, b), copy_sign(whole, a ^ b));
}

/// The reciprocal as two terms of one sign, if the divisor has five bits to spare. A quotient by it
/// is then so far from any tie that multiplying by the terms rounds correctly, short of underflow.
template <std::floating_point Float>
std::optional<std::pair<Float, Float>> reciprocal_terms(Float divisor) {
  int exponent = 0;
  const Float leading =
      std::ldexp(std::frexp(divisor, &exponent), std::numeric_limits<Float>::digits - 5);
  if (!std::isnormal(divisor) || leading != std::trunc(leading) || std::abs(exponent) > 32) {
    return std::nullopt;
  }
  Float high = 1 / divisor;
  high = std::fma(high, divisor, Float{-1}) > 0 ? std::nextafter(high, Float{0}) : high;
  return std::pair(high, std::fma(-high, divisor, Float{1}) / divisor);
}

}  // namespace

Value divide(const Value& a, const Value& b) {
  const auto divisor = known_constant(b);
  const bool is_whole = llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(a.parts.front());
  if (!divisor || !is_whole || !target_of(a).has_fma()) {
    return a / b;
  }
  const auto by_terms = [&](auto terms) {
    return terms ? multiply_add(a, terms->first, a * terms->second) : a / b;
  };
  return a.dtype == float32 ? by_terms(reciprocal_terms(divisor->as<float>()))
                            : by_terms(reciprocal_terms(divisor->as<double>()));
}

Value floor_divide(const Value& a, const Value& b) {
  return is_float(a.dtype) ? float_floor_divide(a, b) : integer_floor_divide(a, b);
}

Value remainder(const Value& a, const Value& b) {
  return is_float(a.dtype) ? float_remainder(a, b) : integer_remainder(a, b);
}

Value fmod(const Value& a, const Value& b) {
  return is_float(a.dtype) ? float_fmod(a, b) : integer_fmod(a, b);
}

}  // namespace frit::codegen
