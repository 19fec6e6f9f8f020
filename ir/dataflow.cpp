#include "ir/dataflow.hpp"

#include <algorithm>

#include "ir/evaluate.hpp"

namespace frit::ir {
namespace {

using enum Expression::Kind;

template <class Item>
int find_or_add(const Item& item, std::vector<Item>& items, std::map<Item, int>& known) {
  const auto [entry, is_new] = known.try_emplace(item, std::ssize(items));
  if (is_new) {
    items.push_back(item);
  }
  return entry->second;
}

/// Whether casting an integer straight `to` gives what casting it `through` another does.
bool can_skip(DType from, DType through, DType to) {
  if (is_float(from) || !is_integer(through)) {
    return false;
  }
  const bool keeps_low_bits = is_integer(to) && itemsize(to) <= itemsize(through);
  const bool keeps_value = promote_types(from, through) == through;
  return keeps_low_bits || keeps_value;
}

}  // namespace

ExpressionId Dataflow::intern(const Expression& expression, VariableSet used) {
  const ExpressionId id = find_or_add(expression, expressions, known_expressions_);
  if (id == std::ssize(uses)) {
    uses.push_back(used);
  }
  return id;
}

int Dataflow::locate(const Location& location) {
  return find_or_add(location, locations, known_locations_);
}

bool Dataflow::is_loaded(int location) const {
  return std::ranges::any_of(expressions, [&](const Expression& expression) {
    return (expression.kind == load || expression.kind == Expression::Kind::gather) &&
           expression.source == location;
  });
}

bool Dataflow::only_maps(VariableId variable) const {
  return !variables[variable].block && variables[variable].role == Variable::Role::elements &&
         std::ranges::count(folds, variable, &Fold::variable) == 0;
}

ExpressionId Dataflow::constant(Scalar value) {
  return intern({.kind = Expression::Kind::constant, .dtype = value.dtype(), .value = value}, {});
}

VariableSet Dataflow::uses_of(const Expressions& operands) const {
  VariableSet used;
  for (const ExpressionId operand : operands) {
    used |= uses[operand];
  }
  return used;
}

ExpressionId Dataflow::read(Expression::Kind kind, const Location& location, Expressions operands) {
  const VariableSet used = location.element.variables() | uses_of(operands);
  return intern({.kind = kind,
                 .dtype = location.dtype,
                 .source = locate(location),
                 .operands = std::move(operands)},
                used);
}

ExpressionId Dataflow::gather(const Location& location, ExpressionId offset, int table_size) {
  return intern({.kind = Expression::Kind::gather,
                 .dtype = location.dtype,
                 .source = locate(location),
                 .table_size = table_size,
                 .operands = {offset}},
                location.element.variables() | uses[offset]);
}

ExpressionId Dataflow::scatter(const Location& location, Op op, Expressions operands,
                               const std::vector<VariableId>& loops) {
  VariableSet used;
  for (const VariableId loop : loops) {
    used.set(loop);
  }
  return intern({.kind = Expression::Kind::scatter,
                 .dtype = location.dtype,
                 .op = op,
                 .source = locate(location),
                 .operands = std::move(operands)},
                used);
}

ExpressionId Dataflow::ask_loop(Expression::Kind kind, DType dtype, VariableId variable) {
  return intern({.kind = kind, .dtype = dtype, .source = variable}, VariableSet().set(variable));
}

ExpressionId Dataflow::apply(Op op, DType dtype, Expressions operands, Fault fault) {
  const Expression& first = expressions[operands[0]];
  if ((op == Op::cast || op == Op::positive) && first.dtype == dtype) {
    return operands[0];
  }
  if (op == Op::cast && first.kind == operation && first.op == Op::cast &&
      can_skip(expressions[first.operands[0]].dtype, first.dtype, dtype)) {
    return apply(op, dtype, first.operands);
  }
  if (op == Op::where && first.kind == Expression::Kind::constant) {
    return operands[first.value.as<bool>() ? 1 : 2];
  }
  const Expression& last = expressions[operands.back()];
  const bool is_square =
      op == Op::square ||
      (op == Op::power && last.kind == Expression::Kind::constant && last.value.as<double>() == 2);
  if (is_square) {
    return apply(Op::multiply, dtype, {operands[0], operands[0]});
  }

  const VariableSet used = uses_of(operands);
  std::vector<Scalar> known;
  for (const ExpressionId operand : operands) {
    if (expressions[operand].kind == Expression::Kind::constant) {
      known.push_back(expressions[operand].value);
    }
  }
  if (known.size() == operands.size() && is_exact(op)) {
    return constant(evaluate(op, dtype, known));
  }
  return intern({.kind = operation,
                 .dtype = dtype,
                 .op = op,
                 .fault = fault,
                 .operands = std::move(operands)},
                used);
}

Expressions Dataflow::accumulators(Expression::Kind kind, const Fold& fold, VariableSet used) {
  const int id = find_or_add(fold, folds, known_folds_);
  const Expressions operands = join(fold.values, fold.initial);
  Expressions results;
  results.reserve(fold.monoid->start.size());
  for (int which = 0; which < std::ssize(fold.monoid->start); ++which) {
    results.push_back(intern({.kind = kind,
                              .dtype = fold.monoid->start[which].dtype(),
                              .source = id,
                              .which = which,
                              .operands = operands},
                             used));
  }
  return results;
}

Expressions Dataflow::fold(const Fold& fold, std::optional<VariableId> block) {
  VariableSet used = uses_of(fold.values).reset(fold.variable);
  return accumulators(accumulator, fold, block ? used.set(*block) : used);
}

Expressions Dataflow::scan(const Fold& fold) {
  return accumulators(running, fold, uses_of(fold.values).set(fold.variable));
}

Expressions Dataflow::call(const Function& function, Expressions arguments) {
  return function.run(std::move(arguments), [&](const auto& instruction, auto operands) {
    return instruction.kind == Function::Instruction::Kind::constant
               ? constant(instruction.value)
               : apply(instruction.op, instruction.dtype, std::move(operands));
  });
}

void Dataflow::add_copy(const Dataflow& original, const Rule& rule, const Move& move) {
  variables = original.variables;
  chunk = original.chunk;
  Expressions copies;
  const auto rename = [&](Expressions& ids) {
    std::ranges::transform(ids, ids.begin(), [&](ExpressionId id) { return copies[id]; });
  };
  for (Expression expression : original.expressions) {
    const auto id = static_cast<ExpressionId>(copies.size());
    rename(expression.operands);
    if (expression.kind == accumulator || expression.kind == running) {
      Fold copy = original.folds[expression.source];
      rename(copy.values);
      rename(copy.initial);
      expression.source = find_or_add(copy, folds, known_folds_);
    } else if (expression.has_address()) {
      expression.source = locate(move(original.locations[expression.source]));
    }
    copies.push_back(expression.kind == operation ? rule(id, std::move(expression.operands))
                                                  : intern(expression, original.uses[id]));
  }
  for (const Store& store : original.stores) {
    stores.push_back(
        {locate(move(original.locations[store.location])), copies[store.value], store.loops});
  }
}

void Dataflow::add_moved(const Dataflow& original, const Move& move) {
  const auto same = [&](ExpressionId id, Expressions operands) {
    const Expression& expression = original.expressions[id];
    return apply(expression.op, expression.dtype, std::move(operands), expression.fault);
  };
  add_copy(original, same, move);
}

}  // namespace frit::ir
