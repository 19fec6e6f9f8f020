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

}  // namespace frit::ir
