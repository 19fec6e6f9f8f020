#include "codegen/floats.hpp"

#include <cmath>

namespace frit::codegen {
namespace {

/// Without such instructions, LLVM would call the C library for each element.
bool has_rounding(const Value& x) {
  return target_of(x).extension != Extension::sse2;
}

}  // namespace

Value small_integer_to_float(const Value& x) {
  const DType dtype = *find_dtype(Kind::floating, itemsize(x.dtype));
  const Value shift = x.builder->constant(Scalar(rounding_shift(dtype)).cast(dtype), x.width());
  return reinterpret(x + bits_of(shift), dtype) - shift;
}

Value small_float_to_integer(const Value& x) {
  const Value shift = constant_like(x, rounding_shift(x.dtype));
  return bits_of(x + shift) - bits_of(shift);
}

Value is_nan(const Value& x) {
  return each_part(bool_, [&](auto* part) { return x.builder->CreateFCmpUNO(part, part); }, x);
}

Value is_number(const Value& x) {
  return each_part(bool_, [&](auto* part) { return x.builder->CreateFCmpORD(part, part); }, x);
}

Value sign_bit(const Value& x) {
  return bits_of(x) < 0;
}

Value copy_sign(const Term& size, const Value& sign) {
  return intrinsic(llvm::Intrinsic::copysign, size.like(sign), sign);
}

Value flip_sign(const Value& x, const Value& sign) {
  return x ^ (sign & -0.0);
}

Value clear_low_bits(const Value& x, int count) {
  return reinterpret(bits_of(x) & -(std::int64_t{1} << count), x.dtype);
}

Value sqrt(const Value& x) {
  return intrinsic(llvm::Intrinsic::sqrt, x);
}

Value rint(const Value& x) {
  if (has_rounding(x)) {
    return intrinsic(llvm::Intrinsic::roundeven, x);
  }
  const double always_whole = std::ldexp(1.0, fraction_bits(x.dtype));
  const Value size = abs(x);
  return select(size < always_whole, copy_sign(size + always_whole - always_whole, x), x);
}

Value floor(const Value& x) {
  if (has_rounding(x)) {
    return intrinsic(llvm::Intrinsic::floor, x);
  }
  const Value nearest = rint(x);
  return select(nearest > x, nearest - 1, nearest);
}

Value ceil(const Value& x) {
  return has_rounding(x) ? intrinsic(llvm::Intrinsic::ceil, x) : -floor(-x);
}

Value trunc(const Value& x) {
  return has_rounding(x) ? intrinsic(llvm::Intrinsic::trunc, x) : copy_sign(floor(abs(x)), x);
}

Value multiply_add(const Value& a, const Term& b, const Term& c) {
  if (is_float(a.dtype) && target_of(a).has_fma()) {
    return intrinsic(llvm::Intrinsic::fma, a, b.like(a), c.like(a));
  }
  return a * b + c;
}

}  // namespace frit::codegen
