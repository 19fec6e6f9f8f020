#pragma once

#include <limits>

#include "codegen/arithmetic.hpp"
#include "ir/evaluate.hpp"

// Exact operations on float32 and float64, on every target.

namespace frit::codegen {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

using ir::rounding_shift;

/// Conversions between floats and signed integers of one size, for whole numbers below a third of
/// `rounding_shift`. Unlike LLVM's own, they are vector code everywhere and never poison.
Value small_integer_to_float(const Value& x);
Value small_float_to_integer(const Value& x);

Value is_nan(const Value& x);
Value is_number(const Value& x);
Value sign_bit(const Value& x);
Value copy_sign(const Term& size, const Value& sign);
/// `x`, negated where the sign bit of `sign` is set.
Value flip_sign(const Value& x, const Value& sign);
/// `x` with the lowest bits of its significand cleared.
Value clear_low_bits(const Value& x, int count);

Value sqrt(const Value& x);
Value rint(const Value& x);
Value floor(const Value& x);
Value ceil(const Value& x);
Value trunc(const Value& x);

/// a * b + c, rounded once where the target has FMA and twice elsewhere.
Value multiply_add(const Value& a, const Term& b, const Term& c);

}  // namespace frit::codegen
