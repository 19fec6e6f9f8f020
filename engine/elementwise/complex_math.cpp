#include "engine/elementwise/complex_math.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include <frit/creation.hpp>

#include "engine/core/build.hpp"

namespace frit::engine::complex_math {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Tensor constant(double value, const Tensor& model) {
  return full({}, value, model.dtype());
}

Parts constant(double real, double imaginary, const Parts& model) {
  return {constant(real, model.real), constant(imaginary, model.real)};
}

Tensor is_zero(const Parts& z) {
  return (z.real == 0) & (z.imaginary == 0);
}

/// The square of the modulus, of a number scaled by a power of four so that it is in range.
class ScaledNorm {
public:
  explicit ScaledNorm(const Parts& z)
      : exponent_(z.real.dtype() == float32 ? 88 : 600),
        larger_(maximum(abs(z.real), abs(z.imaginary))) {
    const Tensor scale = by_range(std::ldexp(1, -exponent_), 1, std::ldexp(1, exponent_));
    real = z.real * scale;
    norm = where(isinf(z.real) | isinf(z.imaginary), infinity,
                 square(real) + square(z.imaginary * scale));
  }

  /// Takes the scale out of a square root.
  Tensor unscale(const Tensor& root) const {
    return root * by_range(std::ldexp(1, exponent_ / 2), 1, std::ldexp(1, -exponent_ / 2));
  }
  Tensor log_of_scale() const {
    return by_range(-exponent_ * std::numbers::ln2, 0, exponent_ * std::numbers::ln2);
  }

  Tensor real;
  Tensor norm;

private:
  Tensor by_range(double if_huge, double if_usual, double if_tiny) const {
    const double limit = std::ldexp(1, exponent_ / 2);
    return where(larger_ > limit, if_huge,
                 where(larger_ < 1 / limit, if_tiny, constant(if_usual, larger_)));
  }

  int exponent_;
  Tensor larger_;
};

/// A product in which an exact zero beats an infinite factor, so that the real axis maps to itself.
Tensor times_sine(const Tensor& factor, const Tensor& angle) {
  return where(angle == 0, copysign(1, factor), factor) * frit::sin(angle);
}

/// `exponential(x)` turned by the angle. Beyond `largest`, the size is applied in two halves, since
/// a part may be in range when the size is not.
Parts polar(Op exponential, const Tensor& x, const Tensor& angle, double largest) {
  const Tensor is_large = x > largest;
  const Tensor size = apply(exponential, where(is_large, x * 0.5, x));
  const Tensor rest = where(is_large, size, 1);
  const Tensor has_no_direction = isinf(x) & ~isfinite(angle);
  return select(
      has_no_direction, {size, size * 0},
      {size * frit::cos(angle) * rest, where(angle == 0, angle, size * frit::sin(angle) * rest)});
}

/// The roots of 1 - z and of 1 + z, from which Kahan's formulas give the inverse sine and cosine
/// without cancellation, and on the right side of each cut.
std::pair<Parts, Parts> roots_about_one(const Parts& z) {
  return {sqrt(Parts{1 - z.real, -z.imaginary}), sqrt(Parts{1 + z.real, z.imaginary})};
}

}  // namespace

Parts operator*(const Parts& a, const Parts& b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

// Smith's method: dividing through by the divisor's larger part avoids squaring it.
Parts operator/(const Parts& a, const Parts& b) {
  const Tensor is_wide = abs(b.real) >= abs(b.imaginary);
  const auto in_order = [&](const Parts& z) { return select(is_wide, z, {z.imaginary, z.real}); };
  const auto [larger, smaller] = in_order(b);
  const auto [first, second] = in_order(a);
  const Tensor ratio = smaller / larger;
  const Tensor scale = 1 / (larger + smaller * ratio);
  const Tensor cross = first * ratio;
  return select(
      is_zero(b), {a.real * infinity, a.imaginary * infinity},
      {(first + second * ratio) * scale, where(is_wide, second - cross, cross - second) * scale});
}

Parts select(const Tensor& condition, const Parts& a, const Parts& b) {
  return {where(condition, a.real, b.real), where(condition, a.imaginary, b.imaginary)};
}

// As NumPy's vector code does it, which is three times as fast as `hypot`.
Tensor modulus(const Parts& z) {
  const Tensor width = abs(z.real);
  const Tensor height = abs(z.imaginary);
  const Tensor larger = fmax(width, height);
  const Tensor ratio = minimum(width, height) / larger;
  const Shape& shape = ratio.shape();
  const Tensor stretch = make_map({.dtype = ratio.dtype(), .op = Op::multiply_add}, shape,
                                  edges(edge_to(ratio, shape), edge_to(ratio, shape),
                                        edge_to(Scalar(1).cast(ratio.dtype()), shape)));
  return where((larger == infinity) | (width + height == 0), larger, larger * frit::sqrt(stretch));
}

Parts sign(const Parts& z) {
  const Tensor size = modulus(z);
  const auto part = [&](const Tensor& own, const Tensor& other) {
    const Tensor unit = where(isinf(other), not_a_number, copysign(1, own));
    return where(isinf(own), unit, where(isinf(other) | (size == 0), 0, own / size));
  };
  return {part(z.real, z.imaginary), part(z.imaginary, z.real)};
}

Parts reciprocal(const Parts& z) {
  const Tensor is_wide = abs(z.real) >= abs(z.imaginary);
  const auto [larger, smaller] = select(is_wide, z, {z.imaginary, z.real});
  const Tensor ratio = smaller / larger;
  const Tensor divisor = larger + smaller * ratio;
  return {where(is_wide, 1, ratio) / divisor, -where(is_wide, ratio, 1) / divisor};
}

Parts sqrt(const Parts& z) {
  const ScaledNorm scaled(z);
  const Tensor height = abs(z.imaginary);
  const Tensor root = frit::sqrt((abs(scaled.real) + frit::sqrt(scaled.norm)) * 0.5);
  const Tensor larger = where(isinf(height), height, scaled.unscale(root));
  const Tensor smaller = where(isinf(height) | (larger == 0), height, height / (2 * larger));
  const auto [real, imaginary] = select(z.real < 0, {smaller, larger}, {larger, smaller});
  return {real, copysign(imaginary, z.imaginary)};
}

Parts power(const Parts& base, const Parts& exponent) {
  const Tensor of_zero = where(exponent.real > 0, 0, constant(not_a_number, base.real));
  return select(is_zero(exponent), constant(1, 0, base),
                select(is_zero(base), {of_zero, of_zero}, exp(exponent * log(base))));
}

Parts power(const Parts& base, int exponent) {
  if (exponent < 0) {
    return reciprocal(power(base, -exponent));
  }
  if (exponent <= 1) {
    return exponent == 1 ? base : Parts{ones_like(base.real), zeros_like(base.real)};
  }
  const Parts even = power(base * base, exponent / 2);
  return exponent % 2 == 0 ? even : base * even;
}

Parts exp(const Parts& z) {
  return polar(Op::exp, z.real, z.imaginary, exponent_bias(z.real.dtype()) * std::numbers::ln2);
}

Parts exp2(const Parts& z) {
  return polar(Op::exp2, z.real, z.imaginary * std::numbers::ln2, exponent_bias(z.real.dtype()));
}

Parts expm1(const Parts& z) {
  const auto& [x, y] = z;
  return {frit::expm1(x) * frit::cos(y) - 2 * square(frit::sin(y * 0.5)),
          times_sine(frit::exp(x), y)};
}

Parts log(const Parts& z) {
  const ScaledNorm scaled(z);
  const Tensor& norm = scaled.norm;
  // Near the unit circle, what rounding took from the norm is much of its logarithm.
  const Tensor larger = maximum(abs(z.real), abs(z.imaginary));
  const Tensor smaller = minimum(abs(z.real), abs(z.imaginary));
  const Tensor lost = (larger - 1) * (larger + 1) + square(smaller) - (norm - 1);
  const Tensor correction = where(abs(larger - 1) < 0.25, lost / norm, 0);
  return {(frit::log(norm) + correction) * 0.5 - scaled.log_of_scale(),
          arctan2(z.imaginary, z.real)};
}

Parts log1p(const Parts& z) {
  const auto& [x, y] = z;
  const Parts plain = log(Parts{1 + x, y});
  const Tensor is_small = maximum(abs(x), abs(y)) < 0.25;
  return {where(is_small, frit::log1p(x * (2 + x) + square(y)) * 0.5, plain.real), plain.imaginary};
}

Parts sinh(const Parts& z) {
  const auto& [x, y] = z;
  return {frit::sinh(x) * frit::cos(y), times_sine(frit::cosh(x), y)};
}

Parts cosh(const Parts& z) {
  const auto& [x, y] = z;
  return {frit::cosh(x) * frit::cos(y), times_sine(frit::sinh(x), y)};
}

// The addition formula, in which nothing cancels or overflows.
Parts tanh(const Parts& z) {
  const Tensor along = frit::tanh(z.real);
  const Tensor across = frit::tan(z.imaginary);
  const Tensor secant = 1 / frit::cosh(z.real);
  const Tensor scale = 1 / (1 + square(along * across));
  return {along * (1 + square(across)) * scale, across * scale * secant * secant};
}

Parts arcsin(const Parts& z) {
  const auto [below, above] = roots_about_one(z);
  return {arctan2(z.real, below.real * above.real - below.imaginary * above.imaginary),
          arcsinh(below.real * above.imaginary - below.imaginary * above.real)};
}

Parts arccos(const Parts& z) {
  const auto [below, above] = roots_about_one(z);
  return {2 * arctan2(below.real, above.real),
          arcsinh(above.real * below.imaginary - above.imaginary * below.real)};
}

Parts arccosh(const Parts& z) {
  const Parts angle = arccos(z);
  return {abs(angle.imaginary), copysign(angle.real, z.imaginary)};
}

Parts arctanh(const Parts& z) {
  const Tensor x = abs(z.real);
  const Tensor& y = z.imaginary;
  // To the pole at 1. Very near it the ratio would overflow, and x is 1.
  const Tensor distance = modulus({1 - x, y});
  const Tensor real = where(distance < 0x1p-60, (std::numbers::ln2 - frit::log(distance)) * 0.5,
                            frit::log1p(x / distance * 4 / distance) * 0.25);
  return {copysign(where(isinf(distance), 0, real), z.real),
          arctan2(y, ((1 - x) * (1 + x) - square(y)) * 0.5) * 0.5};
}

}  // namespace frit::engine::complex_math
