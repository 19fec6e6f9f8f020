#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "codegen/builder.hpp"

// The math functions, on float32 or float64 operands whose parts each fill one register.

namespace frit::codegen::math {

/// A number held as a sum, for more precision than its dtype has.
struct Extended {
  Value high;
  Value low;
};

// exponential.cpp
Value exp(const Value& x);
/// The low part is ignored where the high one is out of range or NaN.
Value exp(const Extended& x);
Value exp2(const Value& x);
Value expm1(const Value& x);
Value sinh(const Value& x);
Value cosh(const Value& x);
Value tanh(const Value& x);

// logarithm.cpp
Value log(const Value& x);
Value log2(const Value& x);
Value log10(const Value& x);
Value log1p(const Value& x);
Value arcsinh(const Value& x);
Value arccosh(const Value& x);
Value arctanh(const Value& x);
Value pow(const Value& x, const Value& y);

// trigonometry.cpp
Value sin(const Value& x);
Value cos(const Value& x);
Value tan(const Value& x);
Value arcsin(const Value& x);
Value arccos(const Value& x);
Value hypot(const Value& x, const Value& y);
Value arctan(const Value& x);
Value arctan2(const Value& y, const Value& x);

// cbrt.cpp
Value cbrt(const Value& x);

// erf.cpp
Value erf(const Value& x);
Value erfc(const Value& x);

// library.cpp
/// Calls SLEEF, whose names give a function's error bound as in "u10" for 1.0 ULP.
Value sleef(std::string_view function, std::string_view bound, llvm::ArrayRef<Value> operands);
Value gammaln(const Value& x);

}  // namespace frit::codegen::math
