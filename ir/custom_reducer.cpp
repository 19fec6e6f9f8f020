#include "ir/custom_reducer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ir/evaluate.hpp"

namespace frit::ir {
namespace {

using Instruction = Function::Instruction;

std::vector<DType> argument_dtypes(const Function& function) {
  std::vector<DType> dtypes;
  for (const Instruction& instruction : function.instructions) {
    if (instruction.kind == Instruction::Kind::argument) {
      dtypes.push_back(instruction.dtype);
    }
  }
  return dtypes;
}

/// The function that returns some of its arguments.
Function choice_of(const std::vector<DType>& dtypes, std::vector<int> positions) {
  Function function = write_function(dtypes, [](const Terms&) { return Terms{}; });
  function.results = std::move(positions);
  return function;
}

/// Appends the instructions of `inner` to `outer`, and returns its results.
Terms inline_into(Function& outer, const Function& inner, Terms arguments) {
  return inner.run(std::move(arguments), [&](Instruction instruction, const Terms& operands) {
    std::ranges::transform(operands, instruction.operands.begin(), &Term::position);
    return Term(outer, std::move(instruction));
  });
}

}  // namespace

Monoid with_identity(const Function& combine, std::size_t accumulators, bool commutative) {
  std::vector<DType> dtypes = argument_dtypes(combine);
  dtypes.erase(dtypes.begin(), dtypes.begin() + static_cast<std::ptrdiff_t>(accumulators));
  dtypes.push_back(bool_);

  Monoid monoid{.name = "custom", .commutative = commutative};
  Terms left;
  Terms right;
  for (const DType dtype : dtypes) {
    monoid.start.push_back(Scalar(0).cast(dtype));
    left.emplace_back(monoid.combine, Instruction{.dtype = dtype});
  }
  for (const DType dtype : dtypes) {
    right.emplace_back(monoid.combine, Instruction{.dtype = dtype});
  }
  const Term has_left = left.back();
  const Term has_right = right.back();

  Terms arguments(left.begin(), left.begin() + static_cast<std::ptrdiff_t>(accumulators));
  arguments.insert(arguments.end(), right.begin(), right.end() - 1);
  const Terms both = inline_into(monoid.combine, combine, std::move(arguments));
  for (std::size_t which = 0; which + 1 < dtypes.size(); ++which) {
    const Term fresh = which < accumulators
                           ? apply(Op::where, {has_left, both[which], right[which]})
                           : right[which];
    monoid.combine.results.push_back(apply(Op::where, {has_right, fresh, left[which]}).position());
  }
  monoid.combine.results.push_back((has_left | has_right).position());
  return monoid;
}

bool is_idempotent(const Function& combine, const std::vector<Scalar>& values) {
  std::vector<Scalar> twice = values;
  twice.insert(twice.end(), values.begin(), values.end());
  const auto step = [](const Instruction& instruction, const std::vector<Scalar>& operands) {
    return instruction.kind == Instruction::Kind::constant
               ? instruction.value
               : evaluate(instruction.op, instruction.dtype, operands);
  };
  return combine.run(std::move(twice), step) == values;
}

std::vector<SharedReducer> projections_of(Monoid monoid, std::size_t results, std::size_t leader) {
  const std::vector<DType> dtypes = argument_dtypes(monoid.combine);
  const auto middle = dtypes.begin() + std::ssize(monoid.start);
  const std::vector<DType> accumulators(dtypes.begin(), middle);
  std::vector<DType> operands(middle, dtypes.end());
  std::vector<int> order(operands.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(operands[0], operands[leader]);
  std::swap(order[0], order[leader]);
  const Function map = choice_of(operands, std::move(order));

  const auto shared = std::make_shared<const Monoid>(std::move(monoid));
  std::vector<SharedReducer> reducers;
  reducers.reserve(results);
  for (int which = 0; std::cmp_less(which, results); ++which) {
    reducers.push_back(
        std::make_shared<const Reducer>(Reducer{shared, map, choice_of(accumulators, {which})}));
  }
  return reducers;
}

std::vector<std::uint64_t> spell(const Monoid& monoid) {
  std::vector<std::uint64_t> words;
  const auto add = [&](auto... each) { (words.push_back(static_cast<std::uint64_t>(each)), ...); };
  add(monoid.commutative, monoid.is_recurrence, monoid.start.size(),
      monoid.combine.instructions.size());
  for (const Scalar& start : monoid.start) {
    add(start.bits());
  }
  for (const Instruction& instruction : monoid.combine.instructions) {
    add(instruction.kind, instruction.dtype, instruction.op, instruction.value.bits());
    std::ranges::for_each(instruction.operands, add);
  }
  std::ranges::for_each(monoid.combine.results, add);
  return words;
}

}  // namespace frit::ir
