#include "codegen/casts.hpp"

#include <cmath>

#include "codegen/floats.hpp"

namespace frit::codegen {
namespace {

constexpr int half_sign = 0x8000;
constexpr int half_magnitude = 0x7fff;
constexpr int half_infinity = 0x7c00;
constexpr int half_nan = 0x7e00;
constexpr int half_least_normal = 0x0400;
/// How many more fraction bits float32 has than float16.
constexpr int extra_bits = 13;
/// The difference of the two exponent biases, at float32's exponent field.
constexpr int extra_bias = (127 - 15) << 23;

bool converts_halves(const Target& target) {
  return target.extension == Extension::neon || target.has("f16c");
}

/// Whether vectors of 64-bit integers convert to and from floats in one instruction.
bool converts_int64(const Value& x) {
  const Extension extension = target_of(x).extension;
  return x.width().lanes == 1 || extension == Extension::avx512 || extension == Extension::neon;
}

llvm::Type* half_type(const Value& model) {
  return model.parts.front()->getType()->getWithNewType(model.builder->getHalfTy());
}

Value half_to_single(const Value& x) {
  Builder& builder = *x.builder;
  if (converts_halves(builder.target())) {
    llvm::Type* single = builder.type(float32, x.width().lanes);
    const auto extend = [&](auto* part) {
      return builder.CreateFPExt(builder.CreateBitCast(part, half_type(x)), single);
    };
    return each_part(float32, extend, x);
  }
  const Value bits = convert(bits_of(x), int32);
  const Value magnitude = bits & half_magnitude;
  const Value rebiased = (magnitude << extra_bits) + extra_bias;
  // A second helping of the bias fills the exponent of infinity and NaN.
  const Value normal = select(magnitude >= half_infinity, rebiased + extra_bias, rebiased);
  const Value size = select(magnitude < half_least_normal, convert(magnitude, float32) * 0x1p-24,
                            reinterpret(normal, float32));
  return flip_sign(size, reinterpret(bits, float32));
}

/// Adds what makes dropping the low bits round to nearest: just under half a unit, and for the sake
/// of ties the lowest bit that stays.
Value round_to_even(const Value& bits, int lost_bits) {
  return bits + ((bits >> lost_bits) & 1) + ((1 << (lost_bits - 1)) - 1);
}

Value single_to_half(const Value& x) {
  Builder& builder = *x.builder;
  if (converts_halves(builder.target())) {
    llvm::Type* bits = builder.type(float16, x.width().lanes);
    const auto round = [&](auto* part) {
      return builder.CreateBitCast(builder.CreateFPTrunc(part, half_type(x)), bits);
    };
    return each_part(float16, round, x);
  }
  const Value size = at_most(abs(x), 0x1p16);
  const Value normal = (round_to_even(bits_of(size), extra_bits) - extra_bias) >> extra_bits;
  // The last bit of 0.5 is worth 2^-24, as is that of a subnormal float16.
  const Value subnormal = bits_of(size + 0.5) - bits_of(constant_like(x, 0.5));
  const Value magnitude = select(is_nan(x), half_nan, select(size < 0x1p-14, subnormal, normal));
  return reinterpret(convert(magnitude | ((bits_of(x) >> 16) & half_sign), int16), float16);
}

/// A bfloat16 is the upper half of a float32.
Value bfloat_to_single(const Value& x) {
  return reinterpret(convert(reinterpret(x, uint16), uint32) << 16, float32);
}

/// The CPUs' own instructions for this flush subnormals to zero.
Value single_to_bfloat(const Value& x) {
  constexpr int quiet_bit = 1 << 22;
  const Value bits = reinterpret(x, uint32);
  const Value rounded = select(is_nan(x), bits | quiet_bit, round_to_even(bits, 16));
  return reinterpret(convert(rounded >> 16, uint16), bfloat16);
}

/// Clears the low bits, and sets the next one if any of them was set.
Value round_to_odd(const Value& bits, int lost_bits) {
  const std::int64_t lost = (std::int64_t{1} << lost_bits) - 1;
  return (bits | ((bits & lost) + lost)) & ~lost;
}

/// A float32 that rounds to the 16-bit float as `x` itself does. Rounding to odd with two bits to
/// spare keeps a second rounding right, and so few bits fit even a subnormal float32.
Value to_odd_single(const Value& x, DType narrow) {
  if (x.dtype == float64) {
    const int lost_bits = fraction_bits(float64) - fraction_bits(narrow) - 2;
    return convert(reinterpret(round_to_odd(bits_of(x), lost_bits), float64), float32);
  }
  // An integer that float32 has to round overflows float16 anyway.
  if (!is_integer(x.dtype) || itemsize(x.dtype) < 4 || narrow == float16) {
    return cast(x, float32);
  }
  if (itemsize(x.dtype) == 4) {
    return to_odd_single(cast(x, float64), narrow);
  }
  const Value fits_double = reinterpret(abs(x), uint64) < (std::uint64_t{1} << 53);
  return to_odd_single(cast(select(fits_double, x, round_to_odd(x, 11)), float64), narrow);
}

/// Both halves convert exactly, so only their sum rounds.
Value int64_to_double_by_halves(const Value& x) {
  return small_integer_to_float(x >> 32) * 0x1p32 + small_integer_to_float(x & 0xffffffffU);
}

Value double_to_int64_by_halves(const Value& x) {
  const Value whole = trunc(x);
  const Value high = rint(whole * 0x1p-32);
  return (small_float_to_integer(high) << 32) + small_float_to_integer(whole - high * 0x1p32);
}

/// Truncates a float that is known to fit.
Value truncate_to_integer(const Value& x, DType to) {
  if (itemsize(to) < 4) {
    return convert(convert(x, int32), to);
  }
  if (itemsize(to) == 8 && !converts_int64(x)) {
    return reinterpret(double_to_int64_by_halves(convert(x, float64)), to);
  }
  return convert(x, to);
}

Value saturate_to_integer(const Value& x, DType to) {
  if (target_of(x).extension == Extension::neon && itemsize(to) == itemsize(x.dtype)) {
    llvm::Type* type = x.builder->type(to, x.width().lanes);
    const auto id = is_signed(to) ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
    const auto emit = [&](auto* part) { return x.builder->CreateIntrinsic(type, id, {part}); };
    return each_part(to, emit, x);
  }
  const int value_bits = bit_width(to) - (is_signed(to) ? 1 : 0);
  const double limit = std::ldexp(1.0, value_bits);
  const bool holds_largest = value_bits <= fraction_bits(x.dtype);
  Value limited = is_signed(to) ? at_least(x, -limit) : select(x > 0, x, 0);
  limited = holds_largest ? at_most(limited, limit - 1) : limited;
  // In this order, AVX-512 folds the select into a mask.
  limited = is_signed(to) ? select(is_number(x), limited, 0) : limited;
  const Value whole = truncate_to_integer(limited, to);
  // The select discards what is poison.
  return holds_largest ? whole : select(x >= limit, ~std::uint64_t{0} >> (64 - value_bits), whole);
}

}  // namespace

Value cast(const Value& x, DType to) {
  if (x.dtype == to) {
    return x;
  }
  if (to == bool_) {
    return (is_narrow_float(x.dtype) ? bits_of(x) & half_magnitude : x) != 0;
  }
  if (is_narrow_float(x.dtype)) {
    return cast(x.dtype == float16 ? half_to_single(x) : bfloat_to_single(x), to);
  }
  if (is_narrow_float(to)) {
    const Value single = to_odd_single(x, to);
    return to == float16 ? single_to_half(single) : single_to_bfloat(single);
  }
  if (is_float(x.dtype) && is_integer(to)) {
    return saturate_to_integer(x, to);
  }
  if (x.dtype == int64 && to == float64 && !converts_int64(x)) {
    return int64_to_double_by_halves(x);
  }
  return convert(x, to);
}

}  // namespace frit::codegen
