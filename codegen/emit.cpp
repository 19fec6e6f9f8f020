#include "codegen/emit.hpp"

#include <llvm/IR/Module.h>

#include "codegen/accumulators.hpp"
#include "codegen/emitter.hpp"

namespace frit::codegen {

using ir::Loop;
using ir::Step;

void Emitter::run() {
  builder_.SetInsertPoint(llvm::BasicBlock::Create(builder_.getContext(), "entry", &function_));
  Scope scope;
  arguments_.open_streams(scope);
  arguments_.advance_streams(scope, ir::Variables::task, arguments_.task());
  emit_steps(nest_.body, scope, [](std::size_t) {});
  // Stores that bypassed the cache are not ordered with the one that reports the task done.
  if_rare(builder_, builder_.CreateIsNotNull(arguments_.word(nest_.bypasses_cache)),
          [&] { builder_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent); });
  builder_.CreateRetVoid();
}

void Emitter::emit_steps(const std::vector<Step>& steps, const Scope& scope,
                         llvm::function_ref<void(std::size_t)> before_step) {
  Shared shared;
  std::map<int, std::map<std::int64_t, Value>> stored_fields;  // by stream
  for (const Step& step : steps) {
    before_step(&step - steps.data());
    switch (step.kind) {
      case Step::Kind::compute:
        expressions_.values[step.expression] =
            expressions_.emit_expression(nest_.expressions[step.expression], scope, shared);
        break;
      case Step::Kind::store: {
        const ir::Address address = nest_.addresses[step.target];
        stored_fields[address.stream][address.delta] =
            expressions_.widened(step.expression, scope.lanes.width);
        break;
      }
      case Step::Kind::spill: {
        const auto [place, lanes] = scratch_place(step, scope);
        Stores(builder_, lanes)
            .add(place, {{0, expressions_.widened(step.expression, lanes.width)}}, false);
        break;
      }
      case Step::Kind::reload: {
        const auto [place, lanes] = scratch_place(step, scope);
        expressions_.values[step.expression] = load(builder_, place, lanes);
        break;
      }
      case Step::Kind::loop: emit_nested_loop(nest_.loops[step.target], scope); break;
    }
  }
  Stores stores(builder_, scope.lanes);
  for (const auto& [stream, fields] : stored_fields) {
    stores.add(arguments_.place_of(stream, scope), fields, nest_.streams[stream].may_bypass_cache);
  }
  stores.emit(arguments_.word(nest_.bypasses_cache));
}

std::pair<Place, Lanes> Emitter::scratch_place(const Step& step, const Scope& scope) {
  const bool is_along_lanes = scope.vector_variable == scope.innermost;
  const auto& [offset, block] = nest_.scratch_rows[step.target];
  Value position = expressions_.counters[scope.innermost].position;
  position = block ? position - expressions_.counters[*block].position : position;
  if (scope.row) {
    position = position + *scope.row * arguments_.quantity(nest_.extents[scope.innermost]);
  }
  const Place row{builder_.CreatePtrAdd(arguments_.scratch(), arguments_.word(offset)),
                  nest_.expressions[step.expression].dtype, builder_.getInt64(1)};
  if (is_along_lanes) {
    return {row.moved(builder_, position.parts[0]), scope.lanes};
  }
  return {row.moved(builder_, (position * scope.lanes.width.elements()).parts[0]),
          {scope.lanes.width}};
}

Tuple Emitter::emit_body(const Loop& loop, Scope scope, const Progress& progress) {
  Counter& counter = expressions_.counters[loop.variable];
  counter.position = progress.position;
  scope.innermost = loop.variable;
  scope.segments = loop.segments ? &*loop.segments : nullptr;
  arguments_.advance_streams(scope, loop.variable, progress.position);
  for_each_carried(loop, progress.carried, [&](int id, const Tuple& before, bool is_scan) {
    if (is_scan) {
      scope.scans[id] = before;
    }
  });
  if (!loop.prefetches.empty()) {
    const Value is_off = arguments_.quantity(loop.prefetches[0].second) == 0;
    choose(is_off, {}, [&] {
      for (const auto& [address, bytes_ahead] : loop.prefetches) {
        prefetch(builder_, arguments_.place_of(nest_.addresses[address].stream, scope),
                 arguments_.word(bytes_ahead), scope.lanes.width);
      }
      return Tuple();
    });
  }
  // Each fold takes its values as soon as it has them, which frees their registers.
  // They wait by the first step that may follow them.
  std::multimap<std::size_t, std::pair<int, Tuple>> waiting;
  for_each_carried(loop, progress.carried, [&](int id, const Tuple& before, bool is_scan) {
    if (!is_scan) {
      const auto is_value = [&](const Step& step) {
        return step.kind == Step::Kind::loop ||
               std::ranges::count(nest_.folds[id].values, step.expression) > 0;
      };
      waiting.emplace(
          loop.body.rend() - std::find_if(loop.body.rbegin(), loop.body.rend(), is_value),
          std::pair(id, before));
    }
  });
  const auto fold_ready = [&](std::size_t position) {
    for (auto [fold, end] = waiting.equal_range(position); fold != end; ++fold) {
      emit_fold_step(loop, fold->second.first, fold->second.second, scope);
    }
  };
  emit_steps(loop.body, scope, fold_ready);
  fold_ready(loop.body.size());
  return carried_by(loop);
}

void Emitter::emit_fold_step(const Loop& loop, int id, const Tuple& before, const Scope& scope) {
  const ir::Fold& fold = nest_.folds[id];
  if (scope.vector_variable == loop.variable && !fold.monoid->commutative) {
    expressions_.accumulators[id] =
        call(*fold.step, before,
             combine_in_order(*fold.monoid, expressions_.values_in_range(fold, scope)));
    return;
  }
  const Tuple values = expressions_.values_of(fold, scope);
  const auto take_step = [&] { return call(*fold.step, before, values); };
  // Most rows are one block, and then the careful combination of blocks is not needed at all.
  const Counter& counter = expressions_.counters[loop.variable];
  expressions_.accumulators[id] =
      loop.block > 0 ? choose(counter.position == counter.begin, values, take_step)
                     : Expressions::within_range(take_step(), before, loop.variable, scope);
}

Tuple Emitter::carried_by(const Loop& loop) const {
  Tuple carried;
  for (const std::vector<int>* ids : {&loop.folds, &loop.scans}) {
    for (const int id : *ids) {
      carried.insert(carried.end(), expressions_.accumulators[id].begin(),
                     expressions_.accumulators[id].end());
    }
  }
  return carried;
}

void emit_nest(const ir::Nest& nest, const std::string& name, llvm::Module& module,
               const Target& target) {
  llvm::IRBuilder<> types(module.getContext());
  llvm::Type* pointer = types.getPtrTy();
  llvm::Type* integer = types.getInt64Ty();
  auto* type = llvm::FunctionType::get(types.getVoidTy(),
                                       {pointer, pointer, pointer, integer, integer, integer},
                                       /*isVarArg=*/false);
  Emitter(nest, *llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module),
          target)
      .run();
}

}  // namespace frit::codegen
