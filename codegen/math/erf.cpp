#include "codegen/floats.hpp"
#include "codegen/math/avx512.hpp"
#include "codegen/math/coefficients.hpp"
#include "codegen/math/functions.hpp"

namespace frit::codegen::math {

Value erf(const Value& x) {
  if (avx512::available(x)) {
    return piecewise_odd(x, erf_pieces);
  }
  const double start = erf_bounds.of(x).front();
  const Value size = at_most(abs(x), erf_bounds.of(x).back());
  const Value near = multiply_add(polynomial(size * size, erf_near_polynomial), size, size);
  // The 16th root of erfc is smooth enough for a polynomial, and four squarings cost less than exp.
  Value root = polynomial(size - start, erf_far_polynomial);
  for (int squarings = 0; squarings < 3; ++squarings) {
    root = root * root;
  }
  return flip_sign(select(size < start, near, multiply_add(-root, root, 1)), x);
}

}  // namespace frit::codegen::math
