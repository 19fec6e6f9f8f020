#include "engine/language/values/apply.hpp"

#include <array>

#include <frit/elementwise.hpp>

#include "engine/language/values/convert.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/scalars.hpp"

namespace frit::language {
namespace {

bool holds_floats(const Value& value) {
  const Tensor* tensor = value.get<Tensor>();
  return tensor != nullptr ? is_inexact(tensor->dtype())
                           : value.is<double>() || value.is<Complex>();
}

// The operands are made in place, since moving a tensor is a good part of a small call's time.
Value apply_to_tensors(Op op, std::same_as<Value> auto&... values) {
  if (op == Op::divide || (holds_floats(values) || ...)) {
    (round_if_huge(values), ...);
  }
  std::array operands{to<Operand>(std::move(values))...};
  return frit::apply(op, operands);
}

}  // namespace

Value apply_to_values(Op op, std::span<Value> values) {
  if (const std::optional<Scalar> result = apply_to_scalars(op, values)) {
    return Value(*result);
  }
  switch (values.size()) {
    case 1: return apply_to_tensors(op, values[0]);
    case 2: return apply_to_tensors(op, values[0], values[1]);
    default: return apply_to_tensors(op, values[0], values[1], values[2]);
  }
}

Value apply_to_values(Op op, Value& a, Value& b) {
  const std::optional<Scalar> result = apply_to_scalars(op, a, b);
  return result ? Value(*result) : apply_to_tensors(op, a, b);
}

}  // namespace frit::language
