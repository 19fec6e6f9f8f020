#include "engine/elementwise/complex.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include <frit/creation.hpp>

#include "engine/core/build.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/promotion.hpp"
#include "engine/elementwise/complex_math.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

using namespace complex_math;

// As in NumPy, whole powers below this are multiplied out.
constexpr double least_general_exponent = 100;

Parts parts_of(Operand operand, DType dtype) {
  const DType part = real_dtype(dtype);
  Tensor* tensor = operand.tensor();
  if (tensor == nullptr) {
    return {full({}, std::move(operand), part), zeros({}, part)};
  }
  Tensor imaginary = is_complex(tensor->dtype()) ? imag(*tensor) : zeros({}, part);
  return {with_dtype(real(std::move(*tensor)), part), with_dtype(std::move(imaginary), part)};
}

/// `-i f(i z)`, which turns a circular function into its hyperbolic twin, and back.
Parts turned(Parts (*function)(const Parts&), const Parts& z) {
  const Parts result = function({-z.imaginary, z.real});
  return {result.imaginary, -result.real};
}

Parts scaled(const Parts& z, double factor) {
  return {z.real * factor, z.imaginary * factor};
}

Tensor has_nan(const Parts& z) {
  return isnan(z.real) | isnan(z.imaginary);
}

/// The real parts decide, and then the imaginary ones.
Tensor precedes(const Parts& a, const Parts& b, Op on_imaginary) {
  return ((a.real < b.real) & ~(isnan(a.imaginary) | isnan(b.imaginary))) |
         ((a.real == b.real) & apply(on_imaginary, a.imaginary, b.imaginary));
}

std::optional<Tensor> real_result(Op op, const Parts& a, const Parts& b) {
  switch (op) {
    case Op::abs: return modulus(a);
    case Op::equal: return (a.real == b.real) & (a.imaginary == b.imaginary);
    case Op::not_equal: return (a.real != b.real) | (a.imaginary != b.imaginary);
    case Op::less:
    case Op::less_equal: return precedes(a, b, op);
    case Op::greater: return precedes(b, a, Op::less);
    case Op::greater_equal: return precedes(b, a, Op::less_equal);
    case Op::isnan: return has_nan(a);
    case Op::isinf: return isinf(a.real) | isinf(a.imaginary);
    case Op::isfinite: return isfinite(a.real) & isfinite(a.imaginary);
    default: return std::nullopt;
  }
}

Parts complex_result(Op op, const Parts& a, const Parts& b) {
  switch (op) {
    case Op::add:
    case Op::subtract: return {apply(op, a.real, b.real), apply(op, a.imaginary, b.imaginary)};
    case Op::negative:
    case Op::positive:
    case Op::rint: return {apply(op, a.real), apply(op, a.imaginary)};
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::power: return power(a, b);
    case Op::sign: return sign(a);
    case Op::square: return a * a;
    case Op::reciprocal: return reciprocal(a);
    case Op::sqrt: return sqrt(a);
    case Op::minimum: return select(has_nan(a) | precedes(a, b, Op::less_equal), a, b);
    case Op::maximum: return select(has_nan(a) | precedes(b, a, Op::less_equal), a, b);
    case Op::fmin: return select(has_nan(b) | precedes(a, b, Op::less_equal), a, b);
    case Op::fmax: return select(has_nan(b) | precedes(b, a, Op::less_equal), a, b);
    case Op::exp: return exp(a);
    case Op::exp2: return exp2(a);
    case Op::expm1: return expm1(a);
    case Op::log: return log(a);
    case Op::log2: return scaled(log(a), std::numbers::log2e);
    case Op::log10: return scaled(log(a), std::numbers::log10e);
    case Op::log1p: return log1p(a);
    case Op::sin: return turned(sinh, a);
    case Op::cos: return cosh(Parts{-a.imaginary, a.real});
    case Op::tan: return turned(tanh, a);
    case Op::arcsin: return arcsin(a);
    case Op::arccos: return arccos(a);
    case Op::arctan: return turned(arctanh, a);
    case Op::sinh: return sinh(a);
    case Op::cosh: return cosh(a);
    case Op::tanh: return tanh(a);
    case Op::arcsinh: return turned(arcsin, a);
    case Op::arccosh: return arccosh(a);
    case Op::arctanh: return arctanh(a);
    default: fail("{} is not defined for complex numbers", info(op).name);
  }
}

/// A power that needs no logarithm.
std::optional<Parts> simple_power(const Parts& base, double exponent) {
  if (exponent == std::trunc(exponent) && std::abs(exponent) < least_general_exponent) {
    return power(base, static_cast<int>(exponent));
  }
  return exponent == 0.5 ? std::optional(sqrt(base)) : std::nullopt;
}

Tensor result_of(Parts z) {
  return Handle::as_result(from_parts(std::move(z.real), std::move(z.imaginary)));
}

}  // namespace

Tensor apply_complex(Op op, std::span<Operand> operands, DType dtype) {
  const auto take = [&](std::size_t place) { return parts_of(std::move(operands[place]), dtype); };
  if (op == Op::where) {
    return result_of(select(asarray(std::move(operands[0]), bool_), take(1), take(2)));
  }
  const Parts a = take(0);
  if (op == Op::power && operands[1].tensor() == nullptr) {
    if (std::optional<Parts> result = simple_power(a, operands[1].number().as<double>())) {
      return result_of(std::move(*result));
    }
  }
  const Parts b = operands.size() > 1 ? take(1) : a;
  std::optional<Tensor> real = real_result(op, a, b);
  return real ? std::move(*real) : result_of(complex_result(op, a, b));
}

Tensor cast_complex(Tensor x, DType dtype) {
  if (dtype == bool_) {
    return astype(real(x), bool_) | astype(imag(x), bool_);
  }
  if (!is_complex(dtype)) {
    return astype(real(std::move(x)), dtype);
  }
  if (is_complex(x.dtype())) {
    return from_pairs(astype(as_pairs(std::move(x)), real_dtype(dtype)));
  }
  Parts z = parts_of(std::move(x), dtype);
  return from_parts(std::move(z.real), std::move(z.imaginary));
}

Tensor conjugated(Tensor x) {
  return is_complex(x.dtype()) ? conj(std::move(x)) : std::move(x);
}

}  // namespace frit::engine

namespace frit {

using namespace engine;

Tensor make_complex(Operand real, Operand imaginary) {
  std::array parts{std::move(real), std::move(imaginary)};
  const DType part = promote_types(real_dtype(common_dtype(parts)), float32);
  return result_of({asarray(std::move(parts[0]), part), asarray(std::move(parts[1]), part)});
}

Tensor real(Tensor z) {
  return is_complex(z.dtype()) ? as_pairs(std::move(z))(ellipsis, 0) : std::move(z);
}

Tensor imag(Tensor z) {
  if (is_complex(z.dtype())) {
    return as_pairs(std::move(z))(ellipsis, 1);
  }
  return z.is_scalar() ? Handle::as_result(zeros_like(z)) : Handle::read_only(zeros_like(z));
}

Tensor conj(Tensor z) {
  if (is_complex(z.dtype())) {
    return result_of({real(z), -imag(z)});
  }
  const DType dtype = z.dtype() == bool_ ? int8 : z.dtype();
  return positive(with_dtype(std::move(z), dtype));
}

Tensor angle(Tensor z, bool in_degrees) {
  Operand height = is_complex(z.dtype()) ? Operand(imag(z)) : Operand(0);
  Tensor radians = arctan2(std::move(height), real(std::move(z)));
  return in_degrees ? std::move(radians) * (180 / std::numbers::pi) : std::move(radians);
}

}  // namespace frit
