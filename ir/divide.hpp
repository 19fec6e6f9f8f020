#pragma once

#include "ir/machine.hpp"
#include "ir/ranges.hpp"

namespace frit::ir {

/// Writes `//` and `%` of integers by a positive constant in the cheapest form that the dividend's
/// range allows. The two share their work where a program has both.
class ConstantDivision {
public:
  ConstantDivision(Dataflow& flow, Ranges& ranges, const Machine& machine)
      : flow_(flow), ranges_(ranges), converts_int64_(machine.vector_bytes == 64) {}

  /// `op` is `floor_divide` or `remainder`. The divisor fits the dividend's dtype, and an int64.
  ExpressionId apply(Op op, ExpressionId dividend, std::int64_t divisor);

private:
  std::optional<ExpressionId> by_short_product(Op op, ExpressionId dividend, std::int64_t divisor);
  bool has_short_quotient(ExpressionId dividend, std::int64_t divisor);
  ExpressionId through_floats(Op op, ExpressionId dividend, std::int64_t divisor);

  ExpressionId cast(ExpressionId x, DType dtype) { return flow_.apply(Op::cast, dtype, {x}); }
  ExpressionId combine(Op op, ExpressionId a, ExpressionId b);
  ExpressionId with_number(Op op, ExpressionId a, std::int64_t number);

  Dataflow& flow_;
  Ranges& ranges_;
  bool converts_int64_;  // and multiplies them, in one instruction each
};

}  // namespace frit::ir
