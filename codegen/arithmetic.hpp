#pragma once

#include <optional>
#include <variant>

#include "codegen/builder.hpp"

// Operators on Values, each about one instruction for every part. They follow the dtype (float,
// signed or unsigned) but are as raw as LLVM's: codegen/operations.cpp adds NumPy's edge cases.

namespace frit::codegen {

/// An operand: a Value, or a number that takes the dtype and width of the Value beside it.
class Term {
public:
  Term(const Value& value) : content_(&value) {}
  template <RealElement T>
  Term(T number) : content_(Scalar(number)) {}

  bool is_value() const { return std::holds_alternative<const Value*>(content_); }
  const Value& value() const { return *std::get<const Value*>(content_); }
  Value like(const Value& model) const;

private:
  std::variant<const Value*, Scalar> content_;
};

/// Calls `emit` with the first part of every operand, then with the second, and so on.
template <class Emit, class... Rest>
Value each_part(DType result, Emit emit, const Value& first, const Rest&... rest) {
  Value value{first.builder, result, {}};
  for (std::size_t i = 0; i < first.parts.size(); ++i) {
    value.parts.push_back(emit(first.parts[i], rest.parts[i]...));
  }
  return value;
}

/// An LLVM intrinsic whose operands and result all have one type.
template <class... Rest>
Value intrinsic(llvm::Intrinsic::ID id, const Value& first, const Rest&... rest) {
  const auto call = [&](auto*... parts) {
    return first.builder->CreateIntrinsic(id, {first.parts.front()->getType()}, {parts...});
  };
  return each_part(first.dtype, call, first, rest...);
}

inline const Target& target_of(const Value& x) {
  return x.builder->target();
}
constexpr int bit_width(DType dtype) {
  return 8 * itemsize(dtype);
}
constexpr DType signed_dtype(DType dtype) {
  return *find_dtype(Kind::signed_integer, itemsize(dtype));
}
constexpr DType unsigned_dtype(DType dtype) {
  return *find_dtype(Kind::unsigned_integer, itemsize(dtype));
}

/// The number in the dtype and width of `model`.
Value constant_like(const Value& model, Scalar number);
/// The number that every element is known to hold, if there is one.
std::optional<Scalar> known_constant(const Value& x);

Value operator+(const Term& a, const Term& b);
Value operator-(const Term& a, const Term& b);
Value operator*(const Term& a, const Term& b);
/// Integers are truncated, and trap as in C.
Value operator/(const Term& a, const Term& b);
Value operator&(const Term& a, const Term& b);
Value operator|(const Term& a, const Term& b);
Value operator^(const Term& a, const Term& b);
/// An oversized shift is poison.
Value operator<<(const Term& a, const Term& b);
Value operator>>(const Term& a, const Term& b);
Value operator-(const Value& x);
Value operator~(const Value& x);

Value operator==(const Term& a, const Term& b);
Value operator!=(const Term& a, const Term& b);
Value operator<(const Term& a, const Term& b);
Value operator<=(const Term& a, const Term& b);
Value operator>(const Term& a, const Term& b);
Value operator>=(const Term& a, const Term& b);

/// At least one of the choices is a Value.
Value select(const Value& condition, const Term& if_true, const Term& if_false);
/// These give `x` if either operand is NaN.
Value at_most(const Value& x, const Term& limit);
Value at_least(const Value& x, const Term& limit);
Value clamp(const Value& x, const Term& low, const Term& high);
Value abs(const Value& x);

/// The same bits as another dtype of the same size.
Value reinterpret(const Value& x, DType dtype);
/// The bits as a signed integer.
Value bits_of(const Value& x);
/// LLVM's own conversion: not for 16-bit floats or to bool, and poison where a float does not fit.
Value convert(const Value& x, DType dtype);

}  // namespace frit::codegen
