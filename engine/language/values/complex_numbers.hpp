#pragma once

#include <optional>

#include <frit/op.hpp>

#include "engine/language/values/value.hpp"

// Python's own arithmetic on complex numbers.
namespace frit::language {

/// The value of a bool, an int, a float or a complex.
std::optional<Complex> complex_number(const Value& value);

Complex complex_unary(Op op, Complex x);
Complex complex_binary(Op op, Complex a, Complex b);

/// The only element of a tensor, as a Python number.
Value item_of(const Tensor& x);
/// A 0-d tensor as a Python number, real or complex, and anything else as it is.
Value as_python_number(Value value);
/// A tensor, or the Python number that a weak operand stands for.
Value value_of_operand(Operand operand);

}  // namespace frit::language
