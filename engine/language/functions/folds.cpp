#include <algorithm>

#include <frit/folds.hpp>

#include "engine/language/evaluator.hpp"
#include "engine/language/library.hpp"

namespace frit::language {
namespace {

/// A tuple holds several, and anything else is one.
Operands operands_in(Value value) {
  Operands operands;
  for (Value& item : is_tuple(value) ? to<Values>(std::move(value)) : Values{std::move(value)}) {
    operands.push_back(to<Operand>(std::move(item)));
  }
  return operands;
}

Operands start_in(Value start) {
  return start.is<None>() ? Operands() : operands_in(std::move(start));
}

/// Whether the function has a parameter of this name that the positional arguments leave unfilled.
bool asks_for(const Value& function, std::string_view name, std::size_t given) {
  const Closure* closure = function.get<Closure>();
  if (closure == nullptr) {
    return false;
  }
  const Signature& signature = closure->signature;
  const auto rest = std::span(signature.parameters).subspan(std::min(given, signature.positional));
  return std::ranges::find(rest, name) != rest.end();
}

FoldFunction part_of(Evaluator& evaluator, const Value& function) {
  if (function.is<None>()) {
    return {};
  }
  return FoldFunction(FoldFunction::Body(
      [&evaluator, function](std::vector<Tensor> tensors, const FoldFunction::Context& context) {
        Arguments arguments{
            Values(std::move_iterator(tensors.begin()), std::move_iterator(tensors.end()))};
        if (asks_for(function, "index", tensors.size())) {
          arguments.keywords.emplace_back("index", context.checked_index());
        }
        if (asks_for(function, "count", tensors.size())) {
          arguments.keywords.emplace_back("count", context.count);
        }
        return operands_in(evaluator.call(function, std::move(arguments)));
      }));
}

Fold fold_of(Evaluator& evaluator, const Value& combine, Value start, const Value& map,
             const Value& finish, bool commutative) {
  Fold fold;
  fold.start = start_in(std::move(start));
  fold.map = part_of(evaluator, map);
  fold.combine = part_of(evaluator, combine);
  fold.finish = part_of(evaluator, finish);
  fold.commutative = commutative;
  return fold;
}

Value run_reduce(Evaluator& evaluator, const Value& combine, Value arrays, const Axes& axes,
                 Value start, const Value& map, const Value& finish, bool commutative, bool keep) {
  const Fold fold = fold_of(evaluator, combine, std::move(start), map, finish, commutative);
  return one_or_tuple(
      engine::results_of_reduce(fold, operands_in(std::move(arrays)), axes, {.keepdims = keep}));
}

Value run_scan(Evaluator& evaluator, const Value& combine, Value arrays, int axis, Value start,
               const Value& map, const Value& finish, bool commutative) {
  const Fold fold = fold_of(evaluator, combine, std::move(start), map, finish, commutative);
  return one_or_tuple(engine::results_of_scan(fold, operands_in(std::move(arrays)), axis));
}

Value run_recurrence(Evaluator& evaluator, const Value& step, Value arrays, int axis, Value start,
                     const Value& first, const Value& finish) {
  Recurrence recurrence;
  recurrence.start = start_in(std::move(start));
  recurrence.first = part_of(evaluator, first);
  recurrence.step = part_of(evaluator, step);
  recurrence.finish = part_of(evaluator, finish);
  return one_or_tuple(engine::results_of_recur(recurrence, operands_in(std::move(arrays)), axis));
}

}  // namespace

void add_folds(Library& library) {
  library.add({
      {"builtins.reduce",
       "combine, *arrays, axis=None, start=None, map=None, finish=None, commutative=False, "
       "keepdims=False",
       "a reduction of your own, by an associative combine(left..., right...)", run_reduce},
      {"builtins.scan",
       "combine, *arrays, axis=0, start=None, map=None, finish=None, commutative=False",
       "each partial result of a reduction of your own, along an axis", run_scan},
      {"builtins.recur", "step, *arrays, axis=0, start=None, first=None, finish=None",
       "each state of state = step(state..., elements...), along an axis", run_recurrence},
  });
}

}  // namespace frit::language
