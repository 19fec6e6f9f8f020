#include "ir/ranges.hpp"

#include <algorithm>
#include <bit>

namespace frit::ir {
namespace {

using Number = Range::Number;

constexpr std::size_t most_leaves = 4;
// Products of numbers up to this size do not overflow a Number.
constexpr Number largest_factor = Number{1} << 62;

Number floor_divide(Number a, Number positive) {
  return a / positive - (a % positive < 0 ? 1 : 0);
}

Range quotient(Range a, Range positive) {
  return {floor_divide(a.low, a.low < 0 ? positive.low : positive.high),
          floor_divide(a.high, a.high < 0 ? positive.high : positive.low)};
}

/// The bool that says whether `a` is below `b`.
Range is_less(Range a, Range b) {
  return {a.high < b.low ? 1 : 0, a.low < b.high ? 1 : 0};
}

Range negated(Range truth) {
  return {1 - truth.high, 1 - truth.low};
}

Number with_lower_bits_set(Number x) {
  return (Number{1} << std::bit_width(static_cast<std::uint64_t>(x))) - 1;
}

/// The results of an operation on integers before they wrap, if there is a rule for it.
std::optional<Range> unwrapped(Op op, Range a, Range b, Range c) {
  const bool is_short_shift = b.low >= 0 && b.high < 62;
  const auto powers = [&] { return Range{Number{1} << b.low, Number{1} << b.high}; };
  const auto when = [](bool holds, Range range) {
    return holds ? std::optional(range) : std::nullopt;
  };
  switch (op) {
    case Op::negative: return Range{-a.high, -a.low};
    case Op::abs: return Range{0, a.magnitude()};
    case Op::sign: return Range{a.low < 0 ? -1 : 0, 1};
    case Op::minimum: return Range{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::maximum: return Range{std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::floor_divide:
      if (b.low > 0) {
        return quotient(a, b);
      }
      return when(b.low == 0, a.with({0, 0}));
    case Op::remainder: return when(b.low >= 0, {0, std::max<Number>(b.high - 1, 0)});
    case Op::right_shift:
      return is_short_shift ? std::optional(quotient(a, powers())) : std::nullopt;
    case Op::left_shift:
      return is_short_shift ? when(a.low >= 0, {a.low * powers().low, a.high * powers().high})
                            : std::nullopt;
    case Op::bitwise_and:
      return when(a.low >= 0 || b.low >= 0,
                  {0, std::min((a.low >= 0 ? a : b).high, (b.low >= 0 ? b : a).high)});
    case Op::bitwise_or:
    case Op::bitwise_xor: return when(a.with(b).low >= 0, {0, with_lower_bits_set(a.with(b).high)});
    case Op::bitwise_count: return Range{0, 64};
    case Op::less: return is_less(a, b);
    case Op::greater: return is_less(b, a);
    case Op::less_equal: return negated(is_less(b, a));
    case Op::greater_equal: return negated(is_less(a, b));
    case Op::where: return b.with(c);
    case Op::check: return a.with({0, 0});
    default: return std::nullopt;
  }
}

}  // namespace

Range Range::of(DType dtype) {
  const Number count = dtype == bool_ ? 2 : Number{1} << (8 * itemsize(dtype));
  return is_signed(dtype) ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

Range Ranges::operator[](ExpressionId id) {
  while (std::ssize(known_) <= id) {
    known_.push_back(analyze(flow_.expressions[known_.size()]));
  }
  return known_[id].range;
}

void Ranges::assume(ExpressionId id, Range range) {
  const Range before = (*this)[id];
  known_[id].range = {std::max(before.low, range.low), std::min(before.high, range.high)};
}

Ranges::Known Ranges::analyze(const Expression& expression) const {
  const DType dtype = expression.dtype;
  const Range everything = Range::of(dtype);
  if (expression.kind == Expression::Kind::constant && !is_float(dtype)) {
    const Number value = is_signed(dtype) ? Number{expression.value.as<std::int64_t>()}
                                          : Number{expression.value.as<std::uint64_t>()};
    return {{value, value}, {{}, {value}}};
  }
  const std::vector<ExpressionId>& operands = expression.operands;
  if (expression.kind != Expression::Kind::operation || is_float(dtype) ||
      is_float(flow_.expressions[operands[0]].dtype)) {
    return {everything};
  }

  const auto operand = [&](std::size_t position) {
    return known_[operands[std::min(position, operands.size() - 1)]].range;
  };
  Known known{everything};
  if (expression.op == Op::cast) {
    known = {operand(0), corners_of(operands[0], false)};
  } else if (expression.op == Op::add || expression.op == Op::subtract ||
             expression.op == Op::multiply) {
    known = arithmetic(expression);
  } else {
    known.range = unwrapped(expression.op, operand(0), operand(1), operand(2)).value_or(everything);
  }
  return known.range.fits(dtype) ? known : Known{everything};
}

Ranges::Corners Ranges::corners_of(ExpressionId id, bool as_leaf) const {
  const auto& [range, corners] = known_[id];
  return as_leaf || corners.values.empty() ? Corners{{{id, range}}, {range.low, range.high}}
                                           : corners;
}

Ranges::Known Ranges::arithmetic(const Expression& expression) const {
  const bool is_product = expression.op == Op::multiply;
  Corners a = corners_of(expression.operands[0], false);
  Corners b = corners_of(expression.operands[1], false);
  Corners result{a.leaves};
  std::vector<std::ptrdiff_t> places_of_b;
  for (const auto& leaf : b.leaves) {
    places_of_b.push_back(std::ranges::find(result.leaves, leaf) - result.leaves.begin());
    if (places_of_b.back() == std::ssize(result.leaves)) {
      result.leaves.push_back(leaf);
    }
  }
  // Failing that, the operands count as unrelated, and the result becomes a leaf.
  const bool stays_linear =
      result.leaves.size() <= most_leaves &&
      (!is_product || result.leaves.size() == a.leaves.size() + b.leaves.size());
  if (!stays_linear) {
    a = corners_of(expression.operands[0], true);
    b = corners_of(expression.operands[1], true);
    result.leaves = {a.leaves[0], b.leaves[0]};
    places_of_b = {1};
  }

  for (std::size_t corner = 0; corner >> result.leaves.size() == 0; ++corner) {
    std::size_t corner_of_b = 0;
    for (std::size_t leaf = 0; leaf < places_of_b.size(); ++leaf) {
      corner_of_b |= (corner >> places_of_b[leaf] & 1) << leaf;
    }
    const Number x = a.values[corner % a.values.size()];
    const Number y = b.values[corner_of_b];
    if (is_product && std::max({x, -x, y, -y}) > largest_factor) {
      return {Range::of(expression.dtype)};
    }
    result.values.push_back(is_product ? x * y : x + (expression.op == Op::add ? y : -y));
  }
  auto [low, high] = std::ranges::minmax(result.values);
  if (is_product && expression.operands[0] == expression.operands[1]) {
    low = std::max<Number>(low, 0);
  }
  return {{low, high}, stays_linear ? std::move(result) : Corners{}};
}

}  // namespace frit::ir
