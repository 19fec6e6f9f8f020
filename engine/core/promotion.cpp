#include "engine/core/promotion.hpp"

#include "ir/error.hpp"

namespace frit::engine {
namespace {

int category(DType dtype) {
  return is_complex(dtype) ? 3 : is_float(dtype) ? 2 : is_integer(dtype) ? 1 : 0;
}

bool is_negative(Scalar number) {
  return number.as<double>() < 0;
}

}  // namespace

DType default_dtype(Scalar number) {
  if (!is_integer(number.dtype())) {
    return is_float(number.dtype()) ? float64 : bool_;
  }
  return fits(number, int64) ? int64 : uint64;
}

void Promotion::add_weak(DType alone) {
  if (category(alone) > category(weak_) || (weak_ == int64 && alone == uint64)) {
    weak_ = alone;
  }
}

DType Promotion::dtype() const {
  if (strong_ && is_float(*strong_) && is_complex(weak_)) {
    return promote_types(*strong_, complex64);
  }
  return strong_ && category(*strong_) >= category(weak_) ? *strong_ : weak_;
}

DType common_dtype(std::span<const Operand> operands) {
  Promotion promotion;
  for (const Operand& operand : operands) {
    const Tensor* tensor = operand.tensor();
    if (operand.is_weak()) {
      promotion.add_weak(tensor != nullptr ? complex128 : default_dtype(operand.number()));
    } else {
      promotion.add_strong(tensor->dtype());
    }
  }
  return promotion.dtype();
}

DType computing_dtype(Op op, DType common) {
  const OpInfo& row = info(op);
  const DType widened = common == bool_ ? int8 : common;
  switch (row.rule) {
    case TypeRule::number:
      if (common == bool_) {
        fail("{} is not defined for bool; use ^ or ~, or cast with astype", row.name);
      }
      return common;
    case TypeRule::widen_bool: return widened;
    case TypeRule::quotient: return is_inexact(common) ? common : float64;
    case TypeRule::floating:
    case TypeRule::test: return is_inexact(common) ? common : promote_types(common, float16);
    case TypeRule::special: return promote_types(common, float32);
    case TypeRule::logical: return bool_;
    case TypeRule::bitwise:
    case TypeRule::shift:
    case TypeRule::count_bits:
      if (is_inexact(common)) {
        fail("{} needs integers or bools, and its operands come to {}", row.name, name(common));
      }
      return row.rule == TypeRule::bitwise ? common : widened;
    case TypeRule::promote:
    case TypeRule::compare:
    case TypeRule::select: return common;
    case TypeRule::internal: break;
  }
  fail("{} is internal to the compiler", row.name);
}

bool fits(Scalar number, DType dtype) {
  if (number.dtype() == dtype || !is_integer(number.dtype()) || !is_integer(dtype)) {
    return true;
  }
  const Scalar converted = number.cast(dtype);
  return converted.cast(number.dtype()) == number && is_negative(converted) == is_negative(number);
}

Scalar checked_cast(Scalar number, DType dtype) {
  if (!fits(number, dtype)) {
    fail("the integer {} is out of range for {}", to_string(number), name(dtype));
  }
  return number.cast(dtype);
}

}  // namespace frit::engine
