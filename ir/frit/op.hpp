#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// Every elementwise function: name, arity, type rule, cost in vector instructions, and summary.
// A row gives the function to the DSL, the language and the printer. Its meaning is written in
// ir/evaluate.cpp and its code in codegen/operations.cpp.
// clang-format off
#define FRIT_FUNCTIONS(X)                                                                     \
  X(add,           2, promote,     1, "a + b")                                                \
  X(subtract,      2, number,      1, "a - b")                                                \
  X(multiply,      2, promote,     1, "a * b")                                                \
  X(divide,        2, quotient,    8, "a / b")                                                \
  X(floor_divide,  2, widen_bool, 20, "a // b, rounded towards minus infinity")               \
  X(remainder,     2, widen_bool, 20, "a % b, with the sign of b")                            \
  X(fmod,          2, widen_bool, 20, "the remainder with the sign of a")                     \
  X(power,         2, widen_bool, 60, "a ** b")                                               \
  X(fma,           3, floating,    1, "a * b + c, rounded once")                              \
  X(negative,      1, number,      1, "-x")                                                   \
  X(positive,      1, number,      0, "+x")                                                   \
  X(abs,           1, promote,     1, "the absolute value")                                   \
  X(sign,          1, number,      4, "-1, 0 or 1; NaN for NaN")                              \
  X(square,        1, widen_bool,  1, "x * x")                                                \
  X(reciprocal,    1, widen_bool,  8, "1 / x, in the dtype of x")                             \
  X(sqrt,          1, floating,   10, "the square root")                                      \
  X(minimum,       2, promote,     2, "the smaller; NaN if either is")                        \
  X(maximum,       2, promote,     2, "the larger; NaN if either is")                         \
  X(fmin,          2, promote,     2, "the smaller, ignoring NaN")                            \
  X(fmax,          2, promote,     2, "the larger, ignoring NaN")                             \
  X(copysign,      2, floating,    1, "the size of a with the sign of b")                     \
  X(nextafter,     2, floating,   10, "the next number after a towards b")                    \
  X(floor,         1, promote,     1, "the nearest whole number at or below")                 \
  X(ceil,          1, promote,     1, "the nearest whole number at or above")                 \
  X(trunc,         1, promote,     1, "the nearest whole number towards zero")                \
  X(rint,          1, floating,    1, "the nearest whole number, ties to even")               \
  X(equal,         2, compare,     1, "a == b")                                               \
  X(not_equal,     2, compare,     1, "a != b")                                               \
  X(less,          2, compare,     1, "a < b")                                                \
  X(less_equal,    2, compare,     1, "a <= b")                                               \
  X(greater,       2, compare,     1, "a > b")                                                \
  X(greater_equal, 2, compare,     1, "a >= b")                                               \
  X(isnan,         1, test,        1, "whether x is NaN")                                     \
  X(isinf,         1, test,        2, "whether x is infinite")                                \
  X(isfinite,      1, test,        2, "whether x is neither infinite nor NaN")                \
  X(signbit,       1, test,        1, "whether x is negative or -0.0")                        \
  X(logical_and,   2, logical,     1, "whether both are non-zero")                            \
  X(logical_or,    2, logical,     1, "whether either is non-zero")                           \
  X(logical_xor,   2, logical,     1, "whether exactly one is non-zero")                      \
  X(logical_not,   1, logical,     1, "whether x is zero")                                    \
  X(bitwise_and,   2, bitwise,     1, "a & b")                                                \
  X(bitwise_or,    2, bitwise,     1, "a | b")                                                \
  X(bitwise_xor,   2, bitwise,     1, "a ^ b")                                                \
  X(invert,        1, bitwise,     1, "~x")                                                   \
  X(left_shift,    2, shift,       1, "a << b")                                               \
  X(right_shift,   2, shift,       1, "a >> b")                                               \
  X(bitwise_count, 1, count_bits,  4, "the number of ones in the absolute value")             \
  X(exp,           1, floating,   14, "e to the power x")                                     \
  X(exp2,          1, floating,   14, "2 to the power x")                                     \
  X(expm1,         1, floating,   20, "exp(x) - 1, accurate near zero")                       \
  X(log,           1, floating,   22, "the natural logarithm")                                \
  X(log2,          1, floating,   22, "the base-2 logarithm")                                 \
  X(log10,         1, floating,   22, "the base-10 logarithm")                                \
  X(log1p,         1, floating,   28, "log(1 + x), accurate near zero")                       \
  X(sin,           1, floating,   24, "the sine")                                             \
  X(cos,           1, floating,   24, "the cosine")                                           \
  X(tan,           1, floating,   26, "the tangent")                                          \
  X(arcsin,        1, floating,   26, "the inverse sine")                                     \
  X(arccos,        1, floating,   26, "the inverse cosine")                                   \
  X(arctan,        1, floating,   28, "the inverse tangent")                                  \
  X(arctan2,       2, floating,   30, "the angle of the point (b, a)")                        \
  X(hypot,         2, floating,   18, "sqrt(a * a + b * b), without overflow")                \
  X(sinh,          1, floating,   28, "the hyperbolic sine")                                  \
  X(cosh,          1, floating,   28, "the hyperbolic cosine")                                \
  X(tanh,          1, floating,   24, "the hyperbolic tangent")                               \
  X(arcsinh,       1, floating,   56, "the inverse hyperbolic sine")                          \
  X(arccosh,       1, floating,   48, "the inverse hyperbolic cosine")                        \
  X(arctanh,       1, floating,   40, "the inverse hyperbolic tangent")                       \
  X(cbrt,          1, floating,   26, "the cube root")                                        \
  X(erf,           1, special,    36, "the error function")                                   \
  X(erfc,          1, special,    60, "1 - erf(x), accurate for large x")                     \
  X(gammaln,       1, special,   150, "the logarithm of the gamma function's absolute value") \
  X(deg2rad,       1, floating,    1, "degrees as radians")                                   \
  X(rad2deg,       1, floating,    1, "radians as degrees")                                   \
  X(where,         3, select,      1, "b where a is true, and c elsewhere")

// Operations that only the engine and the compiler create.
#define FRIT_INTERNAL_OPS(X)                                                                  \
  X(cast,          1, internal,    1, "x converted to the result's dtype")                    \
  X(bitcast,       1, internal,    0, "the bits of x as the result's dtype, of the same size") \
  X(multiply_add,  3, internal,    1, "a * b + c, rounded once or twice")                     \
  X(check,         3, internal,    2, "a; where b is true, 0 and a fault that reports a and c")
// clang-format on

namespace frit {

enum class Op : std::uint8_t {
#define FRIT_ENUMERATOR(name, ...) name,
  FRIT_FUNCTIONS(FRIT_ENUMERATOR) FRIT_INTERNAL_OPS(FRIT_ENUMERATOR)
#undef FRIT_ENUMERATOR
};

/// How a function finds the dtype it computes in, and the one it returns, from its operands' common
/// dtype.
enum class TypeRule : std::uint8_t {
  promote,     ///< the common dtype
  number,      ///< the same, but bool is refused
  widen_bool,  ///< the same, but bool becomes int8
  quotient,    ///< integers become float64
  floating,    ///< integers become the smallest float that holds them
  special,     ///< float32 stays; all else becomes float32 or float64, as in SciPy
  compare,     ///< returns bool
  test,        ///< computes as `floating` and returns bool
  logical,     ///< operands become bool
  bitwise,     ///< floats are refused
  shift,       ///< floats are refused and bool becomes int8
  count_bits,  ///< computes as `shift` and returns uint8
  select,      ///< the first operand becomes bool
  internal,
};

struct OpInfo {
  Op op;
  std::string_view name;
  int arity;
  TypeRule rule;
  int cost;
  std::string_view summary;
};

std::span<const OpInfo> op_table();
const OpInfo& info(Op op);

}  // namespace frit
