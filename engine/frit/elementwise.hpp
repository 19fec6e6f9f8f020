#pragma once

#include <optional>
#include <span>

#include <frit/op.hpp>
#include <frit/tensor.hpp>

namespace frit {

/// Applies a function of the op table, with NumPy's promotion and broadcasting. It takes the
/// operands' tensors, leaving them moved from.
Tensor apply(Op op, std::span<Operand> operands);
Tensor apply(Op op, Operand x);
Tensor apply(Op op, Operand a, Operand b);
Tensor apply(Op op, Operand a, Operand b, Operand c);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FRIT_DEFINE_1(name)               \
  inline Tensor name(Operand x) {         \
    return apply(Op::name, std::move(x)); \
  }
#define FRIT_DEFINE_2(name)                             \
  inline Tensor name(Operand a, Operand b) {            \
    return apply(Op::name, std::move(a), std::move(b)); \
  }
#define FRIT_DEFINE_3(name)                                           \
  inline Tensor name(Operand a, Operand b, Operand c) {               \
    return apply(Op::name, std::move(a), std::move(b), std::move(c)); \
  }
#define FRIT_DEFINE(name, arity, ...) FRIT_DEFINE_##arity(name)
FRIT_FUNCTIONS(FRIT_DEFINE)
#undef FRIT_DEFINE
#undef FRIT_DEFINE_1
#undef FRIT_DEFINE_2
#undef FRIT_DEFINE_3

/// `target = op(target, value)`, in place. The result must cast to the target's dtype within its
/// kind. A scalar (see `Tensor::is_scalar`) is rebound to the evaluated result instead.
void update(Tensor& target, Op op, Operand value);

#define FRIT_OPERATOR(symbol, op)                       \
  inline Tensor operator symbol(Operand a, Operand b) { \
    return apply(Op::op, std::move(a), std::move(b));   \
  }
#define FRIT_UPDATING_OPERATOR(symbol, op)                            \
  FRIT_OPERATOR(symbol, op)                                           \
  inline Tensor& operator symbol##=(Tensor & target, Operand value) { \
    update(target, Op::op, std::move(value));                         \
    return target;                                                    \
  }                                                                   \
  inline void operator symbol##=(Tensor&& target, Operand value) {    \
    update(target, Op::op, std::move(value));                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
FRIT_UPDATING_OPERATOR(+, add)
FRIT_UPDATING_OPERATOR(-, subtract)
FRIT_UPDATING_OPERATOR(*, multiply)
FRIT_UPDATING_OPERATOR(/, divide)
FRIT_UPDATING_OPERATOR(%, remainder)
FRIT_UPDATING_OPERATOR(&, bitwise_and)
FRIT_UPDATING_OPERATOR(|, bitwise_or)
FRIT_UPDATING_OPERATOR(^, bitwise_xor)
FRIT_UPDATING_OPERATOR(<<, left_shift)
FRIT_UPDATING_OPERATOR(>>, right_shift)
FRIT_OPERATOR(==, equal)
FRIT_OPERATOR(!=, not_equal)
FRIT_OPERATOR(<, less)
FRIT_OPERATOR(<=, less_equal)
FRIT_OPERATOR(>, greater)
FRIT_OPERATOR(>=, greater_equal)
#undef FRIT_UPDATING_OPERATOR
#undef FRIT_OPERATOR

inline Tensor operator-(Tensor x) {
  return negative(std::move(x));
}
inline Tensor operator+(Tensor x) {
  return positive(std::move(x));
}
inline Tensor operator~(Tensor x) {
  return invert(std::move(x));
}
inline Tensor pow(Operand a, Operand b) {
  return power(std::move(a), std::move(b));
}

/// Floats saturate when cast to integers, with NaN as 0. A complex number cast to a real dtype
/// loses its imaginary part. The result never shares memory with `x`.
Tensor astype(Tensor x, DType dtype);

/// `x` limited to the bounds that are given; `_` leaves one open.
Tensor clip(Tensor x, std::optional<Operand> low, std::optional<Operand> high);

}  // namespace frit
