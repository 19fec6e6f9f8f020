#pragma once

#include <compare>
#include <optional>

#include <frit/op.hpp>

#include "engine/language/values/value.hpp"

// Python's own arithmetic, on bool, int and float.
namespace frit::language {

bool is_number(const Value& value);
/// The value of a bool or an int.
std::optional<Integer> whole_number(const Value& value);
/// The value of any number.
double real_number(const Value& number);
/// Makes a float of an int beyond 64 bits, which has no dtype but may still meet floats.
void round_if_huge(Value& value);

Value number_unary(Op op, const Value& x);
Value number_binary(Op op, const Value& a, const Value& b);
/// Exact, even between an int and a float.
std::partial_ordering number_order(const Value& a, const Value& b);

/// Rounded towards zero.
Integer truncate(double x);
Integer checked_add(Integer a, Integer b);
Integer checked_multiply(Integer a, Integer b);

}  // namespace frit::language
