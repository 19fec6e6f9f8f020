#include "ir/translate.hpp"

#include <algorithm>

#include "ir/split.hpp"

namespace frit::ir {
namespace {

using Expressions = std::vector<ExpressionId>;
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

Expressions join(Expressions left, const Expressions& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// Turns one instance of a reduction into folds: over the elements of a block, over the blocks, and
/// over the outer reduced axes.
class ReductionTranslator {
public:
  /// `steps` holds the operands for each unrolled step.
  ReductionTranslator(Dataflow& flow, const Node& node, std::vector<Expressions> steps)
      : flow_(flow),
        reducer_(*node.reducer),
        steps_(std::move(steps)),
        row_(std::min<std::size_t>(steps_.size(), node.shape.empty() ? 1 : node.shape.back())) {
    const Monoid& monoid = *reducer_.monoid;
    step_ = {reducer_.monoid, monoid.append && !node.reordered ? &*monoid.append : &monoid.combine};
  }

  const Function& step() const { return *step_; }

  /// A partial's blocks are its outermost loop, which no fold goes around.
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
    const Expressions accumulators = combine_steps(run, combine);
    return inner_ ? flow_.fold({*inner_, reducer_.monoid, step_, accumulators}, block_)
                  : accumulators;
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
    if (!inner_) {
      return total;
    }
    const auto& monoid = plain_sum(dtype);
    const auto product = factors(total);
    return flow_.fold(product
                          ? Fold{*inner_, monoid, add_product(dtype), *product}
                          : Fold{*inner_, monoid, {monoid, &monoid->combine}, {or_nothing(total)}},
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

class RootTranslator {
public:
  RootTranslator(const Graph& graph, const Root& root, Specialization specialization,
                 const Memory& memory, Dataflow& flow)
      : graph_(graph),
        specialization_(specialization),
        memory_(memory),
        flow_(flow),
        expansion_(expand(graph, root, specialization, flow.variables,
                          [&](NodeId id, const Demand&) { return memory.is_filled[id]; })),
        values_(expansion_.instances.size()) {}

  void run() {
    for (const int id : expansion_.in_order) {
      const Instance& instance = expansion_.instances[id];
      if (graph_.nodes[instance.node].primitive == Primitive::partial &&
          !instance.operands.empty()) {
        store_partial(instance);
      } else {
        values_[id] = instance.operands.empty() ? read(instance) : compute(instance);
      }
    }
    for (const int id : expansion_.stored) {
      const Instance& instance = expansion_.instances[id];
      if (graph_.nodes[instance.node].primitive != Primitive::partial) {
        store(destination(instance), values_[id]);
      }
    }
  }

private:
  Location location(NodeId id, const Affine& element, int accumulator = 0) const {
    const Node& node = graph_.nodes[id];
    const DType dtype = node.primitive == Primitive::partial
                            ? node.reducer->monoid->start[accumulator].dtype()
                            : node.dtype;
    return {memory_.slots[id] + accumulator, dtype, element};
  }

  Location destination(const Instance& instance) const {
    const Node& node = graph_.nodes[instance.node];
    if (node.primitive != Primitive::write) {
      return location(instance.node, instance.element);
    }
    const Access& access = node.operands.back();
    const Point point = *unravel(instance.element, node.shape, flow_.variables);
    return location(access.node, ravel(point, access.strides, access.offset));
  }

  void store(const Location& where, ExpressionId value) {
    flow_.stores.push_back({flow_.locate(where), value, expansion_.loops});
  }

  ExpressionId read(const Instance& instance) {
    const Node& node = graph_.nodes[instance.node];
    switch (node.primitive) {
      case Primitive::constant: return flow_.constant(node.value);
      case Primitive::parameter:
        return flow_.read(Expression::Kind::parameter, location(instance.node, {}));
      case Primitive::iota:
        if (instance.element.terms.empty() && specialization_.is_large() &&
            instance.element.offset < specialization_.unrolled) {
          return flow_.constant(Scalar(instance.element.offset).cast(node.dtype));
        }
        return flow_.read(Expression::Kind::index, location(instance.node, instance.element));
      default:
        return flow_.read(Expression::Kind::load,
                          location(instance.node, instance.element, instance.accumulator));
    }
  }

  /// The operands for each unrolled step.
  std::vector<Expressions> steps(const Instance& instance) const {
    const std::size_t arity = graph_.nodes[instance.node].reads().size();
    std::vector<Expressions> result(instance.operands.size() / arity);
    for (std::size_t position = 0; position < instance.operands.size(); ++position) {
      result[position / arity].push_back(values_[instance.operands[position]]);
    }
    return result;
  }

  ExpressionId compute(const Instance& instance) {
    const Node& node = graph_.nodes[instance.node];
    if (node.primitive == Primitive::reduce) {
      ReductionTranslator reduction(flow_, node, steps(instance));
      return flow_.call(node.reducer->finish,
                        reduction.accumulate(instance.reduced_loops, specialization_, {}))[0];
    }
    if (node.primitive == Primitive::scan) {
      return scan(node, instance);
    }
    if (node.primitive == Primitive::join) {
      return values_[instance.operands[0]];
    }
    const Expressions operands = steps(instance)[0];
    if (node.primitive == Primitive::gather) {
      const Instance& source = expansion_.instances[instance.operands[1]];
      return flow_.read(Expression::Kind::gather, location(source.node, source.element),
                        {operands[0]});
    }
    return node.scatters()
               ? flow_.scatter(destination(instance), node.op, operands, expansion_.loops)
               : flow_.apply(node.op, node.dtype, operands, node.fault);
  }

  ExpressionId scan(const Node& node, const Instance& instance) {
    const Reducer& reducer = *node.reducer;
    Fold fold{.monoid = reducer.monoid, .step = {reducer.monoid, &reducer.monoid->combine}};
    Expressions accumulators;
    for (const Scalar& start : reducer.monoid->start) {
      accumulators.push_back(flow_.constant(start));
    }
    for (Expressions operands : steps(instance)) {
      if (node.chunk != 0) {
        flow_.chunk = node.chunk;
        const auto totals = operands.end() - std::ssize(accumulators);
        accumulators = combine_earlier_chunks(fold, instance.reduced_loops[1],
                                              {totals, operands.end()}, accumulators);
        operands.erase(totals, operands.end());
      }
      fold.values = flow_.call(reducer.map, operands);
      if (instance.reduced_loops.empty()) {
        accumulators = flow_.call(*fold.step, join(accumulators, fold.values));
      } else {
        fold.variable = instance.reduced_loops[0];
        fold.initial = accumulators;
        accumulators = flow_.scan(fold);
      }
    }
    return flow_.call(reducer.finish, accumulators)[0];
  }

  Expressions combine_earlier_chunks(Fold fold, VariableId chunk, const Expressions& totals,
                                     const Expressions& start) {
    const auto number = [&](VariableId variable) {
      return flow_.read(Expression::Kind::index, {0, int64, Affine::of(variable)});
    };
    const ExpressionId is_earlier =
        flow_.apply(Op::less, bool_, {number(chunk), number(Variables::task)});
    fold.variable = chunk;
    for (std::size_t which = 0; which < totals.size(); ++which) {
      fold.values.push_back(flow_.apply(Op::where, fold.monoid->start[which].dtype(),
                                        {is_earlier, totals[which], start[which]}));
    }
    return flow_.fold(fold);
  }

  /// The accumulators live in memory: each step of the outermost loop adds to the task's own.
  void store_partial(const Instance& instance) {
    const Node& node = graph_.nodes[instance.node];
    const VariableId outermost = expansion_.loops.front();
    flow_.chunk = node.chunk;
    ReductionTranslator reduction(flow_, node, steps(instance));
    const Expressions fresh =
        reduction.accumulate(instance.reduced_loops, specialization_, outermost);

    Affine element = instance.element;
    element.add(Affine::of(Variables::task), chunk_stride(node));
    const ExpressionId is_first = flow_.ask_loop(Expression::Kind::is_first, bool_, outermost);
    Expressions earlier;
    for (int which = 0; which < std::ssize(fresh); ++which) {
      earlier.push_back(
          flow_.read(Expression::Kind::load, location(instance.node, element, which), {is_first}));
    }
    const Expressions combined = flow_.call(reduction.step(), join(earlier, fresh));
    for (int which = 0; which < std::ssize(fresh); ++which) {
      const Location where = location(instance.node, element, which);
      store(where, flow_.apply(Op::where, where.dtype, {is_first, fresh[which], combined[which]}));
    }
  }

  const Graph& graph_;
  Specialization specialization_;
  const Memory& memory_;
  Dataflow& flow_;
  Expansion expansion_;
  Expressions values_;  // by instance
};

}  // namespace

Dataflow translate(const Graph& graph, std::span<const Root> roots, Specialization specialization,
                   const Memory& memory) {
  Dataflow flow;
  for (const Root& root : roots) {
    RootTranslator(graph, root, specialization, memory, flow).run();
  }
  return flow;
}

}  // namespace frit::ir
