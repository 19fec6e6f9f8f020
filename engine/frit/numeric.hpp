#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <frit/tensor.hpp>

// Elementwise functions that are compositions of those in the op table, and so fuse as they do.

namespace frit {

/// To a number of decimal places, which may be negative. Ties go to the even neighbour.
Tensor round(Tensor x, int decimals = 0);
/// `abs`, in floats.
Tensor fabs(Operand x);
/// `a ** b`, in float64 at least.
Tensor float_power(Operand a, Operand b);
/// `a // b` and `a % b`.
std::pair<Tensor, Tensor> divmod(const Operand& a, const Operand& b);
/// The fractional and the whole part, each with the sign of `x`.
std::pair<Tensor, Tensor> modf(Operand x);

/// `log(exp(a) + exp(b))`, without overflow.
Tensor logaddexp(Operand a, Operand b);
/// `log2(exp2(a) + exp2(b))`, without overflow.
Tensor logaddexp2(Operand a, Operand b);
/// The logistic function, `1 / (1 + exp(-x))`.
Tensor expit(Operand x);
/// Its inverse, `log(p / (1 - p))`.
Tensor logit(Operand p);
/// `x * log(y)`, but 0 where `x` is 0.
Tensor xlogy(Operand x, Operand y);
/// `sin(pi x) / (pi x)`, and 1 at 0.
Tensor sinc(Operand x);
/// 0 below zero, 1 above, and `at_zero` there.
Tensor heaviside(Operand x, Operand at_zero);

Tensor isposinf(Operand x);
Tensor isneginf(Operand x);

struct Replacements {
  double nan = 0;
  std::optional<double> posinf;  ///< by default, the greatest finite number
  std::optional<double> neginf;  ///< by default, the least
};

Tensor nan_to_num(Tensor x, const Replacements& replacements = {});

/// `base` to each power in `linspace(start, stop, count, endpoint)`.
Tensor logspace(Operand start, Operand stop, std::int64_t count = 50, bool endpoint = true,
                double base = 10, std::optional<DType> dtype = {});

/// The polynomial with these coefficients, the highest power's first, by Horner's rule.
Tensor polyval(const Tensor& coefficients, Tensor x);

}  // namespace frit
