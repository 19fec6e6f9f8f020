#include "ir/reduction.hpp"

#include <algorithm>
#include <array>

#include "ir/ranges.hpp"

namespace frit::ir {
namespace {

using Instruction = Function::Instruction;

constexpr std::size_t longest_run = 4;

/// The step of a sum that takes its terms as two factors.
const std::shared_ptr<const Function>& add_product(DType dtype) {
  const auto make = [](DType of) {
    return std::make_shared<const Function>(write_function({of, of, of}, [](const Terms& terms) {
      return Terms{apply(Op::multiply_add, {terms[1], terms[2], terms[0]})};
    }));
  };
  static const auto* const steps = new std::array{make(float32), make(float64)};
  return (*steps)[dtype == float64 ? 1 : 0];
}

class ReductionTranslator {
public:
  ReductionTranslator(Dataflow& flow, const Node& node, std::vector<Expressions> steps)
      : flow_(flow),
        reducer_(*node.reducer),
        steps_(std::move(steps)),
        row_(std::min<std::size_t>(steps_.size(), node.shape.empty() ? 1 : node.shape.back())),
        step_(step_of(node)) {}

  Expressions accumulate(std::span<const VariableId> loops, Specialization specialization,
                         std::optional<VariableId> outermost) {
    if (!loops.empty()) {
      inner_ = loops.back();
      loops = loops.first(loops.size() - 1);
      const Variable& variable = flow_.variables[*inner_];
      const bool is_short = specialization.is_constant(variable) && variable.extent <= block_steps;
      if (!is_short && variable.role != Variable::Role::chunks) {
        block_ = flow_.variables.blocks_of(*inner_);
      }
    }
    Expressions accumulators = reducer_.block ? sum_block() : fold_block();
    if (block_ && block_ != outermost) {
      accumulators = flow_.fold({*block_, reducer_.monoid, step_, accumulators});
    }
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
      accumulators = flow_.fold({*loop, reducer_.monoid, step_, accumulators});
    }
    return accumulators;
  }

private:
  /// Combines the unrolled steps in order: short runs within each row by `run`, and then the
  /// results pairwise. That keeps chains short and sums accurate, and overlapping windows share
  /// their rows.
  template <class Run, class Combine>
  Expressions combine_steps(const Run& run, const Combine& combine) {
    const auto pairwise = [&](std::vector<Expressions> items) {
      for (std::size_t distance = 1; distance < items.size(); distance *= 2) {
        for (std::size_t left = 0; left + distance < items.size(); left += 2 * distance) {
          items[left] = combine(items[left], items[left + distance]);
        }
      }
      return items[0];
    };
    std::vector<Expressions> rows;
    for (std::size_t row = 0; row < steps_.size(); row += row_) {
      std::vector<Expressions> runs;
      for (std::size_t first = row; first < row + row_; first += longest_run) {
        runs.push_back(run(first, std::min(first + longest_run, row + row_)));
      }
      rows.push_back(pairwise(std::move(runs)));
    }
    return pairwise(std::move(rows));
  }

  Expressions fold_block() {
    const auto combine = [&](const Expressions& left, const Expressions& right) {
      return flow_.call(*step_, join(left, right));
    };
    const auto run = [&](std::size_t first, std::size_t end) {
      Expressions result = flow_.call(reducer_.map, steps_[first]);
      while (++first < end) {
        result = combine(result, flow_.call(reducer_.map, steps_[first]));
      }
      return result;
    };
    Expressions accumulators = combine_steps(run, combine);
    if (!inner_) {
      return accumulators;
    }
    if (const std::optional<DType> narrow = narrower_sum(accumulators[0])) {
      const ExpressionId total = sum_along(flow_.apply(Op::cast, *narrow, accumulators), *narrow);
      return {flow_.apply(Op::cast, reducer_.dtype(), {total})};
    }
    return flow_.fold({*inner_, reducer_.monoid, step_, accumulators}, block_);
  }

  /// If this is a sum of integers, a dtype that takes fewer vectors and holds any block's total.
  std::optional<DType> narrower_sum(ExpressionId term) const {
    const DType dtype = flow_.expressions[term].dtype;
    const Variable& variable = flow_.variables[*inner_];
    if (!is_integer(dtype) || reducer_.monoid != plain_sum(dtype) ||
        variable.role == Variable::Role::chunks) {
      return std::nullopt;
    }
    const Range each = Ranges(flow_)[term];
    const std::int64_t count = block_ ? longest_summed_block : block_steps;
    for (const DType narrow : {uint16, int16, int32, uint32}) {
      if (itemsize(narrow) < itemsize(dtype) &&
          Range{each.low * count, each.high * count}.fits(narrow)) {
        return narrow;
      }
    }
    return std::nullopt;
  }

  /// Runs the reducer's block form, in which each value stands for one in each unrolled step.
  Expressions sum_block() {
    std::vector<Expressions> arguments(steps_[0].size());
    for (const Expressions& operands : steps_) {
      for (std::size_t position = 0; position < operands.size(); ++position) {
        arguments[position].push_back(operands[position]);
      }
    }
    const auto run_step = [&](const Instruction& instruction, const auto& operands) {
      Expressions results;
      for (std::size_t step = 0; step < steps_.size(); ++step) {
        if (instruction.kind == Instruction::Kind::operation) {
          Expressions chosen;
          for (const Expressions& operand : operands) {
            chosen.push_back(operand[step]);
          }
          results.push_back(flow_.apply(instruction.op, instruction.dtype, chosen));
        } else {
          results.push_back(step == 0 ? same_in_every_step(instruction, operands) : results[0]);
        }
      }
      return results;
    };
    Expressions accumulators;
    for (const Expressions& result : reducer_.block->run(arguments, run_step)) {
      accumulators.push_back(result[0]);
    }
    return accumulators;
  }

  ExpressionId same_in_every_step(const Instruction& instruction,
                                  const std::vector<Expressions>& operands) {
    const DType dtype = instruction.dtype;
    if (instruction.kind == Instruction::Kind::constant) {
      return flow_.constant(instruction.value);
    }
    if (instruction.kind == Instruction::Kind::block_sum) {
      return sum(operands[0], dtype);
    }
    // Even an unused constant is part of the nest, so the extent is made one only if it is needed.
    ExpressionId count = block_ ? flow_.ask_loop(Expression::Kind::block_count, int64, *block_)
                                : flow_.constant(inner_ ? flow_.variables[*inner_].extent : 1);
    count = flow_.apply(Op::multiply, int64, {count, flow_.constant(std::ssize(steps_))});
    return flow_.apply(Op::cast, dtype, {count});
  }

  std::optional<Expressions> factors(ExpressionId term) const {
    const Expression& expression = flow_.expressions[term];
    if (expression.kind == Expression::Kind::operation && expression.op == Op::multiply &&
        is_float(expression.dtype)) {
      return expression.operands;
    }
    return std::nullopt;
  }

  /// A choice between a term and zero chooses -0 instead. Adding that changes nothing, so the
  /// addition itself can be masked.
  ExpressionId or_nothing(ExpressionId term) {
    Expression choice = flow_.expressions[term];
    if (choice.kind != Expression::Kind::operation || choice.op != Op::where ||
        !is_float(choice.dtype)) {
      return term;
    }
    const ExpressionId zero = flow_.constant(Scalar(0).cast(choice.dtype));
    std::ranges::replace(choice.operands, zero, flow_.constant(Scalar(-0.0).cast(choice.dtype)));
    return flow_.apply(Op::where, choice.dtype, choice.operands);
  }

  ExpressionId sum(const Expressions& terms, DType dtype) {
    const auto add = [&](const Expressions& left, const Expressions& right) {
      return Expressions{flow_.apply(Op::add, dtype, join(left, right))};
    };
    const auto run = [&](std::size_t first, std::size_t end) {
      Expressions result{terms[first]};
      while (++first < end) {
        const auto product = factors(terms[first]);
        result = product ? Expressions{flow_.apply(Op::multiply_add, dtype, join(*product, result))}
                         : add(result, {terms[first]});
      }
      return result;
    };
    const ExpressionId total = combine_steps(run, add)[0];
    return inner_ ? sum_along(total, dtype) : total;
  }

  /// The plain sum over the innermost loop, or over its current block.
  ExpressionId sum_along(ExpressionId term, DType dtype) {
    const auto& monoid = plain_sum(dtype);
    const auto product = factors(term);
    return flow_.fold(product
                          ? Fold{*inner_, monoid, add_product(dtype), *product}
                          : Fold{*inner_, monoid, {monoid, &monoid->combine}, {or_nothing(term)}},
                      block_)[0];
  }

  Dataflow& flow_;
  const Reducer& reducer_;
  std::vector<Expressions> steps_;
  std::size_t row_;  // the steps along the last axis
  std::shared_ptr<const Function> step_;
  std::optional<VariableId> inner_;
  std::optional<VariableId> block_;
};

}  // namespace

std::shared_ptr<const Function> step_of(const Node& reduction) {
  const std::shared_ptr<const Monoid>& monoid = reduction.reducer->monoid;
  return {monoid, monoid->append && !reduction.reordered ? &*monoid->append : &monoid->combine};
}

Expressions accumulate(Dataflow& flow, const Node& reduction, std::vector<Expressions> steps,
                       std::span<const VariableId> loops, Specialization specialization,
                       std::optional<VariableId> outermost) {
  return ReductionTranslator(flow, reduction, std::move(steps))
      .accumulate(loops, specialization, outermost);
}

}  // namespace frit::ir
