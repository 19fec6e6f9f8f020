#include "ir/cheapen.hpp"

#include <algorithm>
#include <bit>

#include "ir/divide.hpp"
#include "ir/evaluate.hpp"
#include "ir/narrow.hpp"

namespace frit::ir {
namespace {

using Operands = std::vector<ExpressionId>;

struct Facts {
  bool can_fail = false;  ///< it is a check, or depends on one
  bool is_sum_of_squares = false;
  /// A 16-bit float that holds it exactly.
  std::optional<DType> narrow_float;
};

/// Whether any float format that holds the operands also holds the result.
bool never_rounds(Op op) {
  switch (op) {
    case Op::negative:
    case Op::abs:
    case Op::sign:
    case Op::minimum:
    case Op::maximum:
    case Op::fmin:
    case Op::fmax:
    case Op::copysign:
    case Op::floor:
    case Op::ceil:
    case Op::trunc:
    case Op::rint: return true;
    default: return false;
  }
}

class Cheapener {
public:
  Cheapener(const Dataflow& original, const Machine& machine)
      : original_(original), original_ranges_(original), division_(flow_, ranges_, machine) {}

  Dataflow run() {
    flow_.add_copy(original_, [&](ExpressionId id, const Operands& operands) {
      const Expression& expression = original_.expressions[id];
      std::optional<ExpressionId> result = cheaper_form(expression, operands);
      if (!result) {
        result = flow_.apply(expression.op, expression.dtype, operands, expression.fault);
      }
      if (is_integer(expression.dtype)) {
        ranges_.assume(*result, original_ranges_[id]);
      }
      return *result;
    });
    return narrow_integers(flow_, ranges_);
  }

private:
  std::optional<ExpressionId> cheaper_form(const Expression& expression, const Operands& operands) {
    const DType dtype = expression.dtype;
    switch (expression.op) {
      case Op::add: return without_zero(operands);
      case Op::floor_divide:
      case Op::remainder: return division(expression.op, operands);
      case Op::where: return decided_choice(operands);
      case Op::check:
        return ranges_[operands[1]].high == 0 ? std::optional(operands[0]) : std::nullopt;
      case Op::cast:
        return is_float(dtype) ? to_float(dtype, operands[0]) : to_integer(dtype, operands[0]);
      default: return std::nullopt;
    }
  }

  DType dtype_of(ExpressionId id) const { return flow_.expressions[id].dtype; }

  /// The operands, if the expression is this operation.
  std::optional<Operands> match(ExpressionId id, Op op) const {
    const Expression& expression = flow_.expressions[id];
    const bool matches = expression.kind == Expression::Kind::operation && expression.op == op;
    return matches ? std::optional(expression.operands) : std::nullopt;
  }

  Facts facts(ExpressionId id) {
    while (std::ssize(facts_) <= id) {
      facts_.push_back(find_facts(flow_.expressions[facts_.size()]));
    }
    return facts_[id];
  }

  Facts find_facts(const Expression& expression) const {
    const Operands& operands = expression.operands;
    Facts found{expression.fault != Fault::none ||
                std::ranges::any_of(operands, [&](auto id) { return facts_[id].can_fail; })};
    if (expression.kind != Expression::Kind::operation) {
      return found;
    }
    const Op op = expression.op;
    found.is_sum_of_squares =
        (op == Op::multiply || (op == Op::multiply_add && facts_[operands[2]].is_sum_of_squares)) &&
        operands[0] == operands[1];
    if (op == Op::cast && expression.dtype == float32 && is_narrow_float(dtype_of(operands[0]))) {
      found.narrow_float = dtype_of(operands[0]);
    } else if (never_rounds(op) &&
               facts_[operands.front()].narrow_float == facts_[operands.back()].narrow_float) {
      found.narrow_float = facts_[operands.front()].narrow_float;
    }
    return found;
  }

  /// Adding 0.0, as a short sum does at its end, changes only -0.0.
  std::optional<ExpressionId> without_zero(const Operands& operands) {
    const Expression& addend = flow_.expressions[operands[1]];
    const bool is_zero = addend.kind == Expression::Kind::constant && addend.value.bits() == 0;
    return is_zero && facts(operands[0]).is_sum_of_squares ? std::optional(operands[0])
                                                           : std::nullopt;
  }

  std::optional<ExpressionId> division(Op op, const Operands& operands) {
    const DType dtype = dtype_of(operands[0]);
    const Range divisor = ranges_[operands[1]];
    if (!is_integer(dtype) || !divisor.is_single() || divisor.low <= 0 || !divisor.fits(int64)) {
      return std::nullopt;
    }
    const auto number = static_cast<std::int64_t>(divisor.low);
    // `a // b % c` is `a % (b * c) // b`, whose second division is of small numbers.
    if (const auto inner = quotients_.find(operands[0]);
        op == Op::remainder && itemsize(dtype) == 8 && inner != quotients_.end()) {
      const auto [dividend, unit] = inner->second;
      if (const Range::Number period = divisor.low * unit; Range{0, period}.fits(int32)) {
        const ExpressionId phase = division_.apply(op, dividend, number * unit);
        ranges_.assume(phase, {0, period - 1});
        return division_.apply(Op::floor_divide, phase, unit);
      }
    }
    const ExpressionId result = division_.apply(op, operands[0], number);
    if (op == Op::floor_divide && !std::has_single_bit(static_cast<std::uint64_t>(number))) {
      quotients_[result] = {operands[0], number};
    }
    return result;
  }

  std::optional<ExpressionId> decided_choice(const Operands& operands) {
    const Range condition = ranges_[operands[0]];
    const int chosen = condition.low == 1 ? 1 : 2;
    // Whether a program fails must not depend on which of its numbers are constants.
    if (!condition.is_single() || facts(operands[0]).can_fail ||
        facts(operands[3 - chosen]).can_fail) {
      return std::nullopt;
    }
    return operands[chosen];
  }

  std::optional<ExpressionId> to_float(DType dtype, ExpressionId x) {
    const std::optional<Operands> before = match(x, Op::cast);
    if (before && dtype == float32 && facts((*before)[0]).narrow_float == dtype_of(x)) {
      return (*before)[0];
    }
    // Of all integers, int32 converts most cheaply.
    if (is_integer(dtype_of(x)) && itemsize(dtype_of(x)) >= 4 && ranges_[x].fits(int32)) {
      return flow_.apply(Op::cast, dtype, {flow_.apply(Op::cast, int32, {x})});
    }
    return std::nullopt;
  }

  /// A float that has been limited to a small integer's range is rounded and converted by one
  /// addition, which leaves the integer in its low bits.
  std::optional<ExpressionId> to_integer(DType dtype, ExpressionId x) {
    const std::optional<Operands> unrounded = match(x, Op::rint);
    if (!unrounded || !is_integer(dtype) || itemsize(dtype) > 2) {
      return std::nullopt;
    }
    const DType from = dtype_of(x);
    const auto number = [&](auto value) {
      return flow_.constant(Scalar(static_cast<double>(value)).cast(from));
    };
    const auto choose = [&](Op test, ExpressionId a, ExpressionId b, ExpressionId otherwise) {
      return flow_.apply(Op::where, from, {flow_.apply(test, bool_, {a, b}), a, otherwise});
    };
    const ExpressionId value = (*unrounded)[0];
    const ExpressionId low = number(Range::of(dtype).low);
    const ExpressionId high = number(Range::of(dtype).high);
    // NaN becomes the low end, which is right where that is 0.
    ExpressionId limited = choose(Op::less, choose(Op::greater, value, low, low), high, high);
    if (is_signed(dtype)) {
      limited = flow_.apply(Op::where, from,
                            {flow_.apply(Op::equal, bool_, {value, value}), limited, number(0)});
    }
    const ExpressionId shifted =
        flow_.apply(Op::add, from, {limited, number(rounding_shift(from))});
    const DType bits = *find_dtype(Kind::signed_integer, itemsize(from));
    return flow_.apply(Op::cast, dtype, {flow_.apply(Op::bitcast, bits, {shifted})});
  }

  const Dataflow& original_;
  Ranges original_ranges_;
  Dataflow flow_;
  Ranges ranges_{flow_};
  ConstantDivision division_;
  std::vector<Facts> facts_;
  std::map<ExpressionId, std::pair<ExpressionId, std::int64_t>> quotients_;  // dividend, divisor
};

}  // namespace

Dataflow cheapen(const Dataflow& flow, const Machine& machine) {
  return Cheapener(flow, machine).run();
}

}  // namespace frit::ir
