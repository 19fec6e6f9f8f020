#include "ir/narrow.hpp"

#include <algorithm>

namespace frit::ir {
namespace {

using enum Expression::Kind;

/// Whether the low bytes of the result follow from as many low bytes of the integer operands.
bool is_modular(const Dataflow& flow, const Expression& expression) {
  if (expression.kind != operation || !is_integer(expression.dtype)) {
    return false;
  }
  switch (expression.op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::negative:
    case Op::bitwise_and:
    case Op::bitwise_or:
    case Op::bitwise_xor:
    case Op::invert:
    case Op::where:
    case Op::cast: return true;
    case Op::left_shift: return flow.expressions[expression.operands[1]].kind == constant;
    default: return false;
  }
}

bool is_division(Op op) {
  return op == Op::floor_divide || op == Op::remainder || op == Op::fmod;
}

/// Whether the operation gives the same number in any dtype that holds it and the operands.
bool ignores_width(Op op) {
  return is_division(op) || info(op).rule == TypeRule::compare || op == Op::minimum ||
         op == Op::maximum || op == Op::abs || op == Op::right_shift;
}

/// How many low bytes of each expression anything looks at.
std::vector<int> used_bytes(const Dataflow& flow) {
  constexpr int all = 8;
  std::vector<int> used(flow.expressions.size());
  for (const Store& store : flow.stores) {
    used[store.value] = all;
  }
  for (auto id = std::ssize(used) - 1; id >= 0; --id) {
    const Expression& expression = flow.expressions[id];
    used[id] = std::min(used[id] == 0 ? all : used[id], itemsize(expression.dtype));
    const bool passes_on = is_modular(flow, expression);
    for (const ExpressionId operand : expression.operands) {
      used[operand] = std::max(used[operand], passes_on ? used[id] : all);
    }
  }
  return used;
}

class Narrower {
public:
  Narrower(const Dataflow& wide, Ranges& ranges)
      : wide_(wide), ranges_(ranges), used_bytes_(used_bytes(wide)) {}

  Dataflow run() && {
    flow_.add_copy(wide_, [&](ExpressionId id, std::vector<ExpressionId> operands) {
      const Expression& expression = wide_.expressions[id];
      const std::optional<DType> narrow = narrower_dtype(id, operands);
      if (!narrow) {
        return flow_.apply(expression.op, expression.dtype, operands, expression.fault);
      }
      for (ExpressionId& operand : operands) {
        const bool is_condition = flow_.expressions[operand].dtype == bool_;
        operand = is_condition ? operand : flow_.apply(Op::cast, *narrow, {operand});
      }
      const ExpressionId result =
          flow_.apply(expression.op, result_dtype(expression.op, *narrow), operands);
      return flow_.apply(Op::cast, expression.dtype, {result});
    });
    return std::move(flow_);
  }

private:
  /// The width that the operands have without a conversion for each element.
  int present_bytes(const std::vector<ExpressionId>& operands) const {
    int bytes = 0;
    for (const ExpressionId operand : operands) {
      const Expression& expression = flow_.expressions[operand];
      DType dtype = expression.dtype;
      if (expression.kind == operation && expression.op == Op::cast) {
        const DType original = flow_.expressions[expression.operands[0]].dtype;
        dtype = !is_float(original) && itemsize(original) < itemsize(dtype) ? original : dtype;
      }
      bytes = std::max(bytes, flow_.uses[operand].any() ? itemsize(dtype) : 0);
    }
    return bytes;
  }

  std::optional<DType> narrower_dtype(ExpressionId id, const std::vector<ExpressionId>& operands) {
    const Expression& expression = wide_.expressions[id];
    const Op op = expression.op;
    const DType dtype = wide_.expressions[expression.operands.back()].dtype;
    const bool wraps = is_modular(wide_, expression);
    if (!is_integer(dtype) || op == Op::cast || !(wraps || ignores_width(op)) ||
        wide_.uses[id].none()) {
      return std::nullopt;
    }

    Range range = ranges_[id];
    if (!wraps) {
      for (const ExpressionId operand : expression.operands) {
        range = range.with(ranges_[operand]);
      }
    }
    // Only a division gains more than it costs to convert its operands. Bytes are left out, since
    // x86 neither multiplies nor shifts them, and few CPUs shift 16-bit lanes by differing counts.
    int least_bytes = is_division(op) ? 0 : present_bytes(operands);
    if (op == Op::left_shift || op == Op::right_shift) {
      const Range count = ranges_[expression.operands[1]];
      const bool is_short = count.is_single() && count.low >= 0 && count.low < 16;
      least_bytes = std::max(least_bytes, is_short ? 2 : itemsize(dtype));
    }
    // A signed int32 converts to a float more easily, but an unsigned one divides more easily.
    const bool divides = is_division(op);
    for (const DType narrow : {uint16, int16, divides ? uint32 : int32, divides ? int32 : uint32}) {
      const bool is_cheaper = itemsize(narrow) < itemsize(dtype) ||
                              (divides && is_unsigned(narrow) && narrow != dtype &&
                               itemsize(narrow) == itemsize(dtype));
      const bool is_enough = range.fits(narrow) || (wraps && used_bytes_[id] <= itemsize(narrow));
      if (is_cheaper && is_enough && itemsize(narrow) >= least_bytes) {
        return narrow;
      }
    }
    return std::nullopt;
  }

  const Dataflow& wide_;
  Ranges& ranges_;
  std::vector<int> used_bytes_;
  Dataflow flow_;
};

}  // namespace

Dataflow narrow_integers(const Dataflow& flow, Ranges& ranges) {
  return Narrower(flow, ranges).run();
}

}  // namespace frit::ir
