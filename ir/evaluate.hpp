#pragma once

#include <optional>
#include <span>

#include <frit/op.hpp>
#include <frit/scalar.hpp>

namespace frit::ir {

/// What an operation means, on one element. Operands have the dtype that the operation computes
/// in, which is never a 16-bit float except for `cast`, `bitcast`, `where` and `nextafter`. Math
/// functions are computed in long double and rounded. `check` raises nothing.
Scalar evaluate(Op op, DType result, std::span<const Scalar> operands);

/// A math function before it is rounded; absent for any other operation. Most ignore `y`.
std::optional<long double> math_function(Op op, long double x, long double y);

/// Whether `evaluate` gives the bits that a kernel would, so that it can stand in for one. Math
/// functions do not.
inline bool is_exact(Op op) {
  return info(op).cost <= info(Op::sqrt).cost && op != Op::check && op != Op::multiply_add;
}

/// Adding this to a number below a third of it rounds the number to a whole one, and leaves that in
/// the low bits of the sum, in two's complement.
constexpr double rounding_shift(DType dtype) {
  return static_cast<double>(std::int64_t{3} << (fraction_bits(dtype) - 1));
}

}  // namespace frit::ir
