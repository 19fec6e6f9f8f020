#pragma once

#include <frit/elementwise.hpp>

// Complex functions as compositions of real ones.

namespace frit::engine::complex_math {

/// Both float32 or both float64. They broadcast together.
struct Parts {
  Tensor real;
  Tensor imaginary;
};

Parts operator*(const Parts& a, const Parts& b);
Parts operator/(const Parts& a, const Parts& b);
Parts select(const Tensor& condition, const Parts& a, const Parts& b);

Tensor modulus(const Parts& z);
Parts sign(const Parts& z);
Parts reciprocal(const Parts& z);
Parts sqrt(const Parts& z);
Parts power(const Parts& base, const Parts& exponent);
Parts power(const Parts& base, int exponent);

Parts exp(const Parts& z);
Parts exp2(const Parts& z);
Parts expm1(const Parts& z);
Parts log(const Parts& z);
Parts log1p(const Parts& z);

Parts sinh(const Parts& z);
Parts cosh(const Parts& z);
Parts tanh(const Parts& z);
Parts arcsin(const Parts& z);
Parts arccos(const Parts& z);
Parts arccosh(const Parts& z);
Parts arctanh(const Parts& z);

}  // namespace frit::engine::complex_math
