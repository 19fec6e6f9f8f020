#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include <frit/complex.hpp>
#include <frit/creation.hpp>
#include <frit/dtypes.hpp>
#include <frit/elementwise.hpp>
#include <frit/numeric.hpp>
#include <frit/watch.hpp>

#include "engine/core/build.hpp"
#include "engine/core/promotion.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"

namespace frit {
namespace {

using namespace engine;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Applies a formula to operands under the type rule of the op `model`. Narrow floats are computed
/// in float32, and rounded once.
template <class Formula, std::same_as<Operand>... Operands>
Tensor typed_like(Op model, const Formula& formula, Operands... operands) {
  const DType dtype = computing_dtype(model, common_dtype(std::array{operands...}));
  const DType working = promote_types(dtype, float32);
  return Handle::as_result(
      with_dtype(formula(with_dtype(asarray(std::move(operands), dtype), working)...), dtype));
}

double power_of_ten(std::int64_t exponent) {
  const ir::StandardFloats standard;
  // By repeated multiplication, as NumPy does: beyond 1e22 that is not the nearest double.
  double result = 1;
  for (; exponent > 0 && std::isfinite(result); --exponent) {
    result *= 10;
  }
  return result;
}

}  // namespace

Tensor round(Tensor x, int decimals) {
  const DType dtype = x.dtype();
  if (is_complex(dtype)) {
    return make_complex(round(real(x), decimals), round(imag(x), decimals));
  }
  if (is_integer(dtype) && decimals >= 0) {
    return positive(std::move(x));
  }
  if (decimals == 0) {
    return rint(std::move(x));
  }
  const double scale = power_of_ten(std::abs(std::int64_t{decimals}));
  return with_dtype(
      decimals > 0 ? rint(std::move(x) * scale) / scale : rint(std::move(x) / scale) * scale,
      dtype);
}

Tensor fabs(Operand x) {
  return typed_like(Op::sqrt, [](Tensor value) { return abs(std::move(value)); }, std::move(x));
}

Tensor float_power(Operand a, Operand b) {
  const DType dtype = promote_types(common_dtype(std::array{a, b}), float64);
  return power(asarray(std::move(a), dtype), std::move(b));
}

std::pair<Tensor, Tensor> divmod(const Operand& a, const Operand& b) {
  return {floor_divide(a, b), remainder(a, b)};
}

std::pair<Tensor, Tensor> modf(Operand x) {
  const DType dtype = computing_dtype(Op::sqrt, common_dtype({&x, 1}));
  const Tensor value = asarray(std::move(x), dtype);
  return {copysign(where(isinf(value), 0, value - trunc(value)), value), trunc(value)};
}

// In both, equal operands are set apart, since the difference of two infinities is NaN.
Tensor logaddexp(Operand a, Operand b) {
  const auto formula = [](const Tensor& x, const Tensor& y) {
    return maximum(x, y) + where(x == y, std::numbers::ln2, log1p(exp(-abs(x - y))));
  };
  return typed_like(Op::hypot, formula, std::move(a), std::move(b));
}

Tensor logaddexp2(Operand a, Operand b) {
  const auto formula = [](const Tensor& x, const Tensor& y) {
    return maximum(x, y) + where(x == y, 1, log1p(exp2(-abs(x - y))) * std::numbers::log2e);
  };
  return typed_like(Op::hypot, formula, std::move(a), std::move(b));
}

Tensor expit(Operand x) {
  const auto formula = [](Tensor value) { return 1 / (1 + exp(-std::move(value))); };
  return typed_like(Op::erf, formula, std::move(x));
}

Tensor logit(Operand p) {
  // Near one half the odds are near 1, so only their excess over 1 keeps its digits.
  const auto formula = [](const Tensor& x) {
    return where((x > 0.3) & (x < 0.65), log1p((2 * x - 1) / (1 - x)), log(x / (1 - x)));
  };
  const DType dtype = common_dtype({&p, 1}) == float32 ? float32 : float64;
  return formula(asarray(std::move(p), dtype));
}

Tensor xlogy(Operand x, Operand y) {
  const auto formula = [](const Tensor& a, const Tensor& b) {
    return where((a == 0) & ~isnan(b), 0, a * log(b));
  };
  return typed_like(Op::erf, formula, std::move(x), std::move(y));
}

Tensor sinc(Operand x) {
  const Tensor angle = std::move(x) * std::numbers::pi;
  return where(angle == 0, 1, sin(angle) / angle);
}

Tensor heaviside(Operand x, Operand at_zero) {
  const auto formula = [](const Tensor& value, Tensor middle) {
    return where(value == 0, std::move(middle), where(value > 0, 1, where(value < 0, 0, value)));
  };
  return typed_like(Op::hypot, formula, std::move(x), std::move(at_zero));
}

Tensor isposinf(Operand x) {
  return std::move(x) == infinity;
}

Tensor isneginf(Operand x) {
  return std::move(x) == -infinity;
}

Tensor nan_to_num(Tensor x, const Replacements& replacements) {
  const DType dtype = x.dtype();
  if (is_complex(dtype)) {
    return make_complex(nan_to_num(real(x), replacements), nan_to_num(imag(x), replacements));
  }
  if (!is_float(dtype)) {
    return Handle::as_result(astype(std::move(x), dtype));
  }
  const double greatest = finfo(dtype).max;
  return where(isnan(x), replacements.nan,
               where(isposinf(x), replacements.posinf.value_or(greatest),
                     where(isneginf(x), replacements.neginf.value_or(-greatest), x)));
}

Tensor logspace(Operand start, Operand stop, std::int64_t count, bool endpoint, double base,
                std::optional<DType> dtype) {
  return asarray(power(base, linspace(std::move(start), std::move(stop), count, endpoint)), dtype);
}

Tensor polyval(const Tensor& coefficients, Tensor x) {
  if (coefficients.ndim() == 0) {
    fail("polyval needs a sequence of coefficients, not a single number");
  }
  Tensor result = zeros_like(x);
  for (std::int64_t term = 0; term < coefficients.shape(0); ++term) {
    Watch::check();
    result = std::move(result) * x + coefficients(term);
  }
  return result;
}

}  // namespace frit
