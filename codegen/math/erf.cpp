#include "codegen/floats.hpp"
#include "codegen/math/avx512.hpp"
#include "codegen/math/coefficients.hpp"
#include "codegen/math/functions.hpp"

namespace frit::codegen::math {

Value erf(const Value& x) {
  if (avx512::available(x)) {
    const double step = erf_step.of(x).front();
    const Value size = at_most(abs(x), step * (avx512::table_size(x) - 1));
    const Rounded piece = round_product(size, 1 / step);
    return flip_sign(piecewise(multiply_add(piece.value, -step, size), piece.steps, erf_pieces), x);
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

Value erfc(const Value& x) {
  if (!target_of(x).has_fma()) {
    return sleef("erfc", "u15", x);
  }
  // This is exp(-x^2) (1 + excess) / (1 + 2x). The excess stays below 0.3, so its errors matter
  // little, and it can take in what rounding does to the reciprocal.
  const Value size = at_most(abs(x), erfc_bounds.of(x).back());
  const Value t = size / (size + erfc_bounds.of(x).front());
  const Value twice = size + size;
  const Value sum = twice + 1;
  const Value reciprocal = 1 / sum;
  const Value lost = multiply_add(reciprocal, (sum - 1) - twice, multiply_add(-reciprocal, sum, 1));
  const Value excess = multiply_add(t, polynomial(t - 0.5, erfc_polynomial), lost);

  const Value square = size * size;
  const Value decay = exp(Extended{-square, multiply_add(-size, size, square)});
  const Value tail = decay * multiply_add(reciprocal, excess, reciprocal);
  return select(x < 0, 2 - tail, tail);
}

}  // namespace frit::codegen::math
