#include "engine/language/values/complex_numbers.hpp"

#include <cmath>
#include <complex>

#include "engine/language/values/numbers.hpp"
#include "engine/language/values/symbols.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

constexpr double largest_multiplied_exponent = 100;

[[noreturn]] void refuse_op(Op op) {
  fail("{} does not apply to complex numbers", symbol_of(op));
}

Complex multiply(Complex a, Complex b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

// Smith's method. It rounds as Python's does, which std::complex does not promise.
Complex divide(Complex a, Complex b) {
  if (b == Complex{}) {
    fail("division by zero");
  }
  if (std::abs(b.real) < std::abs(b.imaginary)) {
    return divide({a.imaginary, -a.real}, {b.imaginary, -b.real});
  }
  const double ratio = b.imaginary / b.real;
  const double divisor = b.real + b.imaginary * ratio;
  return {(a.real + a.imaginary * ratio) / divisor, (a.imaginary - a.real * ratio) / divisor};
}

Complex whole_power(Complex base, int exponent) {
  Complex result{1, 0};
  for (int left = std::abs(exponent); left > 0; left /= 2, base = multiply(base, base)) {
    result = left % 2 == 1 ? multiply(result, base) : result;
  }
  return exponent < 0 ? divide({1, 0}, result) : result;
}

Complex power(Complex base, Complex exponent) {
  if (exponent.imaginary == 0 && exponent.real == std::trunc(exponent.real) &&
      std::abs(exponent.real) <= largest_multiplied_exponent) {
    return whole_power(base, static_cast<int>(exponent.real));
  }
  if (base == Complex{}) {
    if (exponent.imaginary != 0 || exponent.real < 0) {
      fail("zero cannot be raised to a negative or complex power");
    }
    return {};
  }
  const double radius = std::hypot(base.real, base.imaginary);
  const double angle = std::atan2(base.imaginary, base.real);
  const double size = std::pow(radius, exponent.real) / std::exp(angle * exponent.imaginary);
  const double phase = angle * exponent.real + exponent.imaginary * std::log(radius);
  return {size * std::cos(phase), size * std::sin(phase)};
}

}  // namespace

std::optional<Complex> complex_number(const Value& value) {
  if (const Complex* number = value.get<Complex>()) {
    return *number;
  }
  return is_number(value) ? std::optional(Complex{real_number(value), 0}) : std::nullopt;
}

Complex complex_unary(Op op, Complex x) {
  if (op == Op::invert) {
    refuse_op(op);
  }
  return op == Op::negative ? Complex{-x.real, -x.imaginary} : x;
}

Complex complex_binary(Op op, Complex a, Complex b) {
  switch (op) {
    case Op::add: return {a.real + b.real, a.imaginary + b.imaginary};
    case Op::subtract: return {a.real - b.real, a.imaginary - b.imaginary};
    case Op::multiply: return multiply(a, b);
    case Op::divide: return divide(a, b);
    case Op::power: return power(a, b);
    default: refuse_op(op);
  }
}

Value item_of(const Tensor& x) {
  if (!is_complex(x.dtype())) {
    return number_of(x.item());
  }
  const auto number = x.item<std::complex<double>>();
  return Complex{number.real(), number.imag()};
}

Value as_python_number(Value value) {
  const Tensor* tensor = value.get<Tensor>();
  return tensor != nullptr && tensor->ndim() == 0 ? item_of(*tensor) : std::move(value);
}

Value value_of_operand(Operand operand) {
  Tensor* tensor = operand.tensor();
  if (tensor == nullptr) {
    return number_of(operand.number());
  }
  return operand.is_weak() ? item_of(*tensor) : std::move(*tensor);
}

}  // namespace frit::language
