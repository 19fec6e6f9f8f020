#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <frit/op.hpp>

namespace frit::language {

/// From the loosest to the tightest.
enum class Precedence : std::uint8_t {
  comparison,
  bitwise_or,
  bitwise_xor,
  bitwise_and,
  shift,
  sum,
  product,
  prefix,
  power,
};

struct Operator {
  std::string_view symbol;
  std::optional<Op> op;  ///< none for `@`, the one operator that is not elementwise
  Precedence precedence;
};

inline constexpr auto operator_table = std::to_array<Operator>({
    {"==", Op::equal, Precedence::comparison},
    {"!=", Op::not_equal, Precedence::comparison},
    {"<", Op::less, Precedence::comparison},
    {"<=", Op::less_equal, Precedence::comparison},
    {">", Op::greater, Precedence::comparison},
    {">=", Op::greater_equal, Precedence::comparison},
    {"|", Op::bitwise_or, Precedence::bitwise_or},
    {"^", Op::bitwise_xor, Precedence::bitwise_xor},
    {"&", Op::bitwise_and, Precedence::bitwise_and},
    {"<<", Op::left_shift, Precedence::shift},
    {">>", Op::right_shift, Precedence::shift},
    {"+", Op::add, Precedence::sum},
    {"-", Op::subtract, Precedence::sum},
    {"*", Op::multiply, Precedence::product},
    {"@", std::nullopt, Precedence::product},
    {"/", Op::divide, Precedence::product},
    {"//", Op::floor_divide, Precedence::product},
    {"%", Op::remainder, Precedence::product},
    {"+", Op::positive, Precedence::prefix},
    {"-", Op::negative, Precedence::prefix},
    {"~", Op::invert, Precedence::prefix},
    {"**", Op::power, Precedence::power},
});

/// The operator with this symbol and a precedence in the range, or null.
constexpr const Operator* find_operator(std::string_view symbol, Precedence loosest,
                                        Precedence tightest) {
  for (const Operator& row : operator_table) {
    if (row.symbol == symbol && row.precedence >= loosest && row.precedence <= tightest) {
      return &row;
    }
  }
  return nullptr;
}

constexpr std::string_view symbol_of(Op op) {
  for (const Operator& row : operator_table) {
    if (row.op == op) {
      return row.symbol;
    }
  }
  return {};
}

}  // namespace frit::language
