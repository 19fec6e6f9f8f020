#include "codegen/accumulators.hpp"
#include "codegen/emitter.hpp"
#include "codegen/lanes.hpp"
#include "ir/machine.hpp"

namespace frit::codegen {

using ir::Loop;
using ir::Step;

void Emitter::emit_loop(const Loop& loop, const Scope& scope, int last_lanes) {
  const auto [begin, end] = scope.segments != nullptr ? segment_ : range_of(loop);
  expressions_.counters[loop.variable].begin =
      loop.is_divided ? arguments_.task() * arguments_.quantity(nest_.chunk) : begin;
  if (loop.aligned_address) {
    emit_aligning_loop(loop, scope, begin, end);
    return;
  }

  const ir::Pace& first = loop.paces[0];
  const bool is_vector = first.lanes > 1;
  const Width width = is_vector ? Width{first.lanes, first.parts} : scope.lanes.width;
  for (const int id : loop.folds) {
    const ir::Monoid& monoid = *nest_.folds[id].monoid;
    expressions_.accumulators[id] =
        start_of(builder_, monoid, monoid.commutative ? width : scope.lanes.width);
  }
  for (const int id : loop.scans) {
    expressions_.accumulators[id].clear();
    for (const ir::ExpressionId initial : nest_.folds[id].initial) {
      expressions_.accumulators[id].push_back(expressions_.widened(initial, scope.lanes.width));
    }
    expressions_.accumulators[id] =
        loop.within ? scope.scans.at(id) : expressions_.accumulators[id];
    for (Value& state : expressions_.accumulators[id]) {
      state = is_vector ? builder_.splat(state, {first.lanes}) : state;
    }
  }
  if (scope.segments != nullptr) {
    expressions_.counters[loop.variable].begin = builder_.constant(std::int64_t{0});
    for_each_carried(loop, resume(carried_by(loop), scope), [&](int id, const Tuple& kept, bool) {
      expressions_.accumulators[id] = kept;
    });
  }
  Progress progress{begin};
  for (std::size_t next = 1; next <= loop.paces.size(); ++next) {
    progress =
        emit_pace(loop, loop.paces[next - 1], scope, {progress.position, carried_by(loop)}, end);
    const bool is_last = next == loop.paces.size();
    for_each_carried(loop, progress.carried, [&](int id, Tuple after, bool is_scan) {
      const int lanes = !is_last ? loop.paces[next].lanes : is_scan ? 1 : last_lanes;
      for (Value& state : after) {
        state = is_vector && is_scan ? regroup(state, {lanes}) : state;
      }
      const bool has_lanes = is_vector && after[0].width() != Width{};
      expressions_.accumulators[id] =
          has_lanes ? narrow(*nest_.folds[id].monoid, after, lanes) : after;
    });
  }
  if (scope.segments != nullptr) {
    suspend(carried_by(loop), scope);
  }
}

std::pair<Value, Value> Emitter::range_of(const Loop& loop) {
  if (loop.within) {
    return {expressions_.counters[*loop.within].position,
            expressions_.counters[*loop.within].block_end};
  }
  if (loop.is_layer) {
    return {arguments_.task(), arguments_.task() + 1};
  }
  if (loop.is_divided) {
    return {arguments_.begin(), arguments_.end()};
  }
  return {builder_.constant(std::int64_t{0}), arguments_.quantity(nest_.extents[loop.variable])};
}

/// At a loop's first step and every so often after it, returns if the work is to stop.
void Emitter::emit_stop_test(const Value& position, std::int64_t step) {
  constexpr std::int64_t elements_between_tests = 4096;
  if_rare(builder_, ((position & (elements_between_tests - 1)) < step).parts[0], [&] {
    llvm::Value* answer = builder_.CreateCall(
        llvm::FunctionType::get(builder_.getInt64Ty(), /*isVarArg=*/false),
        builder_.CreateIntToPtr(arguments_.word(*nest_.stop_test), builder_.getPtrTy()));
    llvm::BasicBlock* stop = builder_.block("stop");
    llvm::BasicBlock* onward = builder_.block("onward");
    builder_.CreateCondBr(builder_.CreateIsNotNull(answer), stop, onward);
    builder_.SetInsertPoint(stop);
    builder_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
    builder_.CreateRetVoid();
    builder_.SetInsertPoint(onward);
  });
}

Progress Emitter::emit_pace(const Loop& loop, ir::Pace pace, const Scope& outer,
                            const Progress& start, const Value& end) {
  const std::int64_t step = loop.block > 0 ? loop.block : pace.elements();
  return count_up(
      start, end, step, pace.masked ? 1 : pace.elements(), [&](const Progress& progress) {
        if (nest_.stop_test && !loop.within && nest_.extents[loop.variable].is_argument) {
          emit_stop_test(progress.position, step);
        }
        Scope scope = outer;
        if (loop.block > 0) {
          expressions_.counters[loop.variable].block_end = earlier(progress.position + step, end);
        }
        if (pace.lanes > 1) {
          scope.vector_variable = loop.variable;
          scope.lanes = {{pace.lanes, pace.parts}};
          scope.live_lanes = builder_.constant(std::int64_t{pace.elements()});
        }
        if (pace.masked) {
          scope.live_lanes = earlier(scope.live_lanes, end - progress.position);
          const Value left = convert(scope.live_lanes, int32);
          scope.lanes.mask = lane_numbers(builder_, int32, scope.lanes.width) <
                             builder_.splat(left, scope.lanes.width);
        }
        return emit_body(loop, std::move(scope), progress);
      });
}

void Emitter::emit_aligning_loop(const Loop& loop, const Scope& scope, const Value& begin,
                                 const Value& end) {
  if_rare(builder_, builder_.CreateIsNotNull(arguments_.word(nest_.bypasses_cache)),
          [&] { prefetch_row_ends(loop, scope, begin, end); });
  Scope at_begin = scope;
  arguments_.advance_streams(at_begin, loop.variable, begin);
  const int stream = nest_.addresses[*loop.aligned_address].stream;
  const Value address = arguments_.integer(
      builder_.CreatePtrToInt(at_begin.positions[stream], builder_.getInt64Ty()));
  const Value head =
      (-address & (ir::cache_line_bytes - 1)) / itemsize(nest_.streams[stream].dtype);
  const Value head_end = earlier(begin + head * arguments_.quantity(nest_.bypasses_cache), end);

  llvm::BasicBlock* before = builder_.GetInsertBlock();
  llvm::BasicBlock* edge = builder_.block("edge");
  builder_.CreateBr(edge);
  builder_.SetInsertPoint(edge);
  const Value from = start_phi(begin, before);
  const Value to = start_phi(head_end, before);
  emit_pace(loop, loop.paces.back(), scope, {from}, to);

  llvm::BasicBlock* middle = builder_.block("middle");
  llvm::BasicBlock* done = builder_.block("done");
  builder_.CreateCondBr((to == end).parts[0], done, middle);
  builder_.SetInsertPoint(middle);
  Progress progress{to};
  for (const ir::Pace& pace : std::span(loop.paces).first(loop.paces.size() - 1)) {
    progress = emit_pace(loop, pace, scope, progress, end);
  }
  add_incoming(from, progress.position, builder_.GetInsertBlock());
  add_incoming(to, end, builder_.GetInsertBlock());
  builder_.CreateBr(edge);
  builder_.SetInsertPoint(done);
}

void Emitter::prefetch_row_ends(const Loop& loop, const Scope& scope, const Value& begin,
                                const Value& end) {
  constexpr int rows_ahead = 2;
  for (const Step& step : loop.body) {
    const int stream = step.kind == Step::Kind::store ? nest_.addresses[step.target].stream : -1;
    if (stream < 0 || !nest_.streams[stream].may_bypass_cache) {
      continue;
    }
    const Place row{scope.positions[stream], nest_.streams[stream].dtype};
    const std::optional<Value> next_row = arguments_.stride_of(stream, scope.innermost);
    for (const Value& edge : {begin, end}) {
      llvm::Value* pointer =
          row.moved(builder_, (next_row ? edge + *next_row * rows_ahead : edge).parts[0]).pointer;
      const Value address =
          arguments_.integer(builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()));
      const Value is_partial = (address & (ir::cache_line_bytes - 1)) != 0;
      prefetch_line(builder_,
                    builder_.CreateSelect(is_partial.parts[0], pointer, arguments_.frame()));
    }
  }
}

}  // namespace frit::codegen
