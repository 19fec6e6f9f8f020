#include "engine/language/values/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/language/values/complex_numbers.hpp"
#include "engine/language/values/symbols.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

constexpr int magnitude_bits = 127;
constexpr double integer_bound = 0x1p127;
// Left out of the range, so that negation and division cannot overflow.
constexpr Integer most_negative = Integer{1} << magnitude_bits;

void check_overflow(bool overflowed) {
  if (overflowed) {
    fail("this integer is too large: a Python int must be below 2 ** {} in size", magnitude_bits);
  }
}

void check_divisor(bool is_zero) {
  if (is_zero) {
    fail("division by zero");
  }
}

[[noreturn]] void refuse_float(Op op) {
  fail("{} needs integers, not a float", symbol_of(op));
}

Integer integer_power(Integer base, Integer exponent) {
  Integer result = 1;
  while (exponent > 0) {
    result = exponent % 2 == 1 ? checked_multiply(result, base) : result;
    exponent /= 2;
    base = exponent > 0 ? checked_multiply(base, base) : base;
  }
  return result;
}

Value float_power(double base, double exponent) {
  const double result = std::pow(base, exponent);
  if (std::isfinite(base) && std::isfinite(exponent) && !std::isfinite(result)) {
    check_divisor(base == 0);
    if (std::isnan(result)) {
      return complex_binary(Op::power, {base, 0}, {exponent, 0});
    }
    fail("{} to the power {} is too large for a float", base, exponent);
  }
  return result;
}

Integer shift(Op op, Integer value, Integer count) {
  if (count < 0) {
    fail("a shift count may not be negative");
  }
  if (op == Op::right_shift) {
    return value >> std::min<Integer>(count, magnitude_bits);
  }
  return value == 0 ? 0 : checked_multiply(value, integer_power(2, count));
}

Integer floored_remainder(Integer a, Integer b) {
  check_divisor(b == 0);
  const Integer rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

double floored_remainder(double a, double b) {
  check_divisor(b == 0);
  const double rest = std::fmod(a, b);
  if (rest == 0) {
    return std::copysign(0.0, b);
  }
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

// Taken from the exact remainder, since `floor(a / b)` is one too high when the division rounds up.
double floored_quotient(double a, double b) {
  const double rest = std::fmod(a, b);
  const double quotient = std::round((a - rest) / b) - (floored_remainder(a, b) != rest ? 1 : 0);
  return quotient == 0 ? std::copysign(0.0, a / b) : quotient;
}

Value float_binary(Op op, double a, double b) {
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: check_divisor(b == 0); return a / b;
    case Op::floor_divide: return floored_quotient(a, b);
    case Op::remainder: return floored_remainder(a, b);
    case Op::power: return float_power(a, b);
    default: refuse_float(op);
  }
}

// Correctly rounded, even where a double cannot hold the operands: long division, until the
// quotient has bits to spare for a mark that something remained.
double integer_quotient(Integer a, Integer b) {
  check_divisor(b == 0);
  const __uint128_t dividend = a < 0 ? -a : a;
  const __uint128_t divisor = b < 0 ? -b : b;
  if (a == 0 || (dividend | divisor) >> 53 == 0) {
    return static_cast<double>(a) / static_cast<double>(b);
  }
  __uint128_t quotient = dividend / divisor;
  __uint128_t rest = dividend % divisor;
  int exponent = 0;
  for (; quotient >> 55 == 0; --exponent) {
    quotient = 2 * quotient + 2 * rest / divisor;
    rest = 2 * rest % divisor;
  }
  const double size = std::ldexp(static_cast<double>(quotient | (rest != 0 ? 1 : 0)), exponent);
  return (a < 0) != (b < 0) ? -size : size;
}

Value integer_binary(Op op, Integer a, Integer b) {
  switch (op) {
    case Op::add: return checked_add(a, b);
    case Op::subtract: return checked_add(a, -b);
    case Op::multiply: return checked_multiply(a, b);
    case Op::divide: return integer_quotient(a, b);
    case Op::floor_divide: {
      const Integer rest = floored_remainder(a, b);
      return a / b - (rest != a % b ? 1 : 0);
    }
    case Op::remainder: return floored_remainder(a, b);
    case Op::bitwise_and: return checked_add(a & b, 0);
    case Op::bitwise_or: return a | b;
    case Op::bitwise_xor: return checked_add(a ^ b, 0);
    case Op::left_shift:
    case Op::right_shift: return shift(op, a, b);
    default: break;
  }
  if (b < 0) {
    return float_power(static_cast<double>(a), static_cast<double>(b));
  }
  return integer_power(a, b);
}

std::partial_ordering mixed_order(Integer a, double b) {
  if (static_cast<double>(a) != b) {
    return static_cast<double>(a) <=> b;
  }
  return std::abs(b) == integer_bound ? 0 <=> b : a <=> static_cast<Integer>(b);
}

}  // namespace

Integer checked_add(Integer a, Integer b) {
  Integer sum = 0;
  check_overflow(__builtin_add_overflow(a, b, &sum) || sum == most_negative);
  return sum;
}

Integer checked_multiply(Integer a, Integer b) {
  Integer product = 0;
  check_overflow(__builtin_mul_overflow(a, b, &product) || product == most_negative);
  return product;
}

Integer truncate(double x) {
  if (!std::isfinite(x)) {
    fail("{} has no integer value", x);
  }
  check_overflow(std::abs(x) >= integer_bound);
  return static_cast<Integer>(x);
}

bool is_number(const Value& value) {
  return value.is<Integer>() || value.is<double>() || value.is<bool>();
}

std::optional<Integer> whole_number(const Value& value) {
  if (const Integer* integer = value.get<Integer>()) {
    return *integer;
  }
  if (const bool* flag = value.get<bool>()) {
    return *flag ? 1 : 0;
  }
  return std::nullopt;
}

double real_number(const Value& number) {
  const double* real = number.get<double>();
  return real != nullptr ? *real : static_cast<double>(*whole_number(number));
}

void round_if_huge(Value& value) {
  const Integer* number = value.get<Integer>();
  if (number != nullptr && (*number < std::numeric_limits<std::int64_t>::min() ||
                            *number > std::numeric_limits<std::uint64_t>::max())) {
    value = real_number(value);
  }
}

Value number_unary(Op op, const Value& x) {
  if (const std::optional<Integer> whole = whole_number(x)) {
    return op == Op::positive ? *whole : checked_add(-*whole, op == Op::invert ? -1 : 0);
  }
  if (op == Op::invert) {
    refuse_float(op);
  }
  return op == Op::negative ? -real_number(x) : real_number(x);
}

Value number_binary(Op op, const Value& a, const Value& b) {
  if (a.is<double>() || b.is<double>()) {
    return float_binary(op, real_number(a), real_number(b));
  }
  Value result = integer_binary(op, *whole_number(a), *whole_number(b));
  if (a.is<bool>() && b.is<bool>() && info(op).rule == TypeRule::bitwise) {
    return *whole_number(result) != 0;
  }
  return result;
}

std::partial_ordering number_order(const Value& a, const Value& b) {
  const std::optional<Integer> whole_a = whole_number(a);
  const std::optional<Integer> whole_b = whole_number(b);
  if (whole_a) {
    return whole_b ? *whole_a <=> *whole_b : mixed_order(*whole_a, real_number(b));
  }
  return whole_b ? 0 <=> mixed_order(*whole_b, real_number(a)) : real_number(a) <=> real_number(b);
}

}  // namespace frit::language
