#include "codegen/control.hpp"

#include <llvm/IR/MDBuilder.h>

#include "codegen/arithmetic.hpp"
#include "codegen/lanes.hpp"

namespace frit::codegen {
namespace {

Tuple flatten(const Progress& progress) {
  Tuple values = progress.carried;
  values.push_back(progress.position);
  return values;
}

Progress unflatten(Tuple values) {
  Value position = std::move(values.back());
  values.pop_back();
  return {std::move(position), std::move(values)};
}

Tuple start_phis(const Tuple& firsts, llvm::BasicBlock* from) {
  Tuple phis;
  for (const Value& first : firsts) {
    phis.push_back(start_phi(first, from));
  }
  return phis;
}

void add_incomings(const Tuple& phis, const Tuple& values, llvm::BasicBlock* from) {
  for (std::size_t position = 0; position < phis.size(); ++position) {
    add_incoming(phis[position], values[position], from);
  }
}

}  // namespace

Progress count_up(const Progress& start, const Value& end, std::int64_t step, std::int64_t least,
                  llvm::function_ref<Tuple(const Progress&)> body) {
  Builder& builder = *end.builder;
  const Value last = end - least;
  std::optional<std::int64_t> steps;
  if (const auto room = known_constant(last - start.position)) {
    steps = room->as<std::int64_t>() < 0 ? 0 : room->as<std::int64_t>() / step + 1;
    if (*steps <= 1) {
      return *steps == 0 ? start : Progress{start.position + step, body(start)};
    }
  }

  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* loop = builder.block("loop");
  llvm::BasicBlock* after = builder.block("after");
  if (steps) {
    builder.CreateBr(loop);
  } else {
    builder.CreateCondBr((start.position <= last).parts[0], loop, after);
  }

  builder.SetInsertPoint(loop);
  const Tuple phis = start_phis(flatten(start), before);
  const Progress current = unflatten(phis);
  Progress next{.carried = body(current)};
  next.position = current.position + step;
  llvm::BasicBlock* latch = builder.GetInsertBlock();
  add_incomings(phis, flatten(next), latch);
  builder.CreateCondBr((next.position <= last).parts[0], loop, after);

  after->moveAfter(latch);
  builder.SetInsertPoint(after);
  if (steps) {
    return {start.position + *steps * step, next.carried};
  }
  const Tuple results = start_phis(flatten(start), before);
  add_incomings(results, flatten(next), latch);
  return unflatten(results);
}

Tuple choose(const Value& condition, const Tuple& if_true, llvm::function_ref<Tuple()> if_false) {
  if (const auto known = known_constant(condition)) {
    return known->as<bool>() ? if_true : if_false();
  }
  Builder& builder = *condition.builder;
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* otherwise = builder.block("otherwise");
  llvm::BasicBlock* after = builder.block("chosen");
  builder.CreateCondBr(condition.parts[0], after, otherwise);

  builder.SetInsertPoint(otherwise);
  const Tuple others = if_false();
  llvm::BasicBlock* otherwise_end = builder.GetInsertBlock();
  builder.CreateBr(after);

  builder.SetInsertPoint(after);
  Tuple results = start_phis(if_true, before);
  add_incomings(results, others, otherwise_end);
  return results;
}

void if_rare(Builder& builder, llvm::Value* condition, llvm::function_ref<void()> body) {
  llvm::BasicBlock* rare = builder.block("rare");
  llvm::BasicBlock* after = builder.block("usual");
  builder.CreateCondBr(condition, rare, after,
                       llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(rare);
  body();
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
}

}  // namespace frit::codegen
