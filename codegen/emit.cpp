#include "codegen/emit.hpp"

#include <llvm/IR/Module.h>

#include <map>
#include <ranges>
#include <set>

#include "codegen/accumulators.hpp"
#include "codegen/arithmetic.hpp"
#include "codegen/expressions.hpp"
#include "codegen/lanes.hpp"
#include "ir/machine.hpp"

namespace frit::codegen {
namespace {

using ir::Loop;
using ir::Step;

constexpr int rows_ahead = 2;

class Emitter {
public:
  Emitter(const ir::Nest& nest, llvm::Function& function, const Target& target)
      : nest_(nest),
        function_(function),
        builder_(*function.getParent(), target),
        arguments_(nest, function, builder_),
        expressions_(nest, arguments_, builder_) {}

  void run() {
    builder_.SetInsertPoint(llvm::BasicBlock::Create(builder_.getContext(), "entry", &function_));
    Scope scope;
    arguments_.open_streams(scope);
    arguments_.advance_streams(scope, ir::Variables::task, arguments_.task());
    emit_steps(nest_.body, scope);
    // Stores that bypassed the cache are not ordered with the one that reports the task done.
    if_rare(builder_, builder_.CreateIsNotNull(arguments_.word(nest_.bypasses_cache)),
            [&] { builder_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent); });
    builder_.CreateRetVoid();
  }

private:
  /// A scratch row's place, and the lanes to access it with.
  std::pair<Place, Lanes> scratch_place(const Step& step, const Scope& scope) {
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

  void emit_steps(const std::vector<Step>& steps, const Scope& scope) {
    Shared shared;
    std::map<int, std::map<std::int64_t, Value>> stored_fields;  // by stream
    for (const Step& step : steps) {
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
        case Step::Kind::loop: emit_step_loop(nest_.loops[step.target], scope); break;
      }
    }
    Stores stores(builder_, scope.lanes);
    for (const auto& [stream, fields] : stored_fields) {
      stores.add(arguments_.place_of(stream, scope), fields,
                 nest_.streams[stream].may_bypass_cache);
    }
    stores.emit(arguments_.word(nest_.bypasses_cache));
  }

  void emit_step_loop(const Loop& loop, const Scope& scope) {
    if (scope.vector_variable && loop.paces[0].lanes > 1) {
      emit_lane_by_lane(loop, scope);
    } else if (loop.segments) {
      const Value length = arguments_.quantity(loop.segments->length);
      const Value rows = arguments_.quantity(nest_.extents[loop.segments->rows]);
      count_up({builder_.constant(std::int64_t{0})}, (rows + length - 1) / length, 1, 1,
               [&](const Progress& segment) {
                 segment_ = {segment.position * length,
                             earlier((segment.position + 1) * length, rows)};
                 emit_loop(loop, scope, 1);
                 return Tuple();
               });
    } else {
      emit_loop(loop, scope, 1);
    }
  }

  /// Where a strip keeps an accumulator between segments.
  Place kept_place(const Scope& scope, std::int64_t number, DType dtype) {
    const Value columns = arguments_.quantity(nest_.extents[scope.innermost]);
    const Value offset = arguments_.quantity(scope.segments->scratch_offset) +
                         columns * (number * std::int64_t{sizeof(std::int64_t)});
    return Place{builder_.CreatePtrAdd(arguments_.scratch(), offset.parts[0]), dtype,
                 builder_.getInt64(1)}
        .moved(builder_, expressions_.counters[scope.innermost].position.parts[0]);
  }

  Tuple resume(const Tuple& start, const Scope& scope) {
    return choose(segment_.first == 0, start, [&] {
      Tuple kept;
      for (const Value& value : start) {
        kept.push_back(
            load(builder_, kept_place(scope, std::ssize(kept), value.dtype), scope.lanes));
      }
      return kept;
    });
  }

  void suspend(const Tuple& carried, const Scope& scope) {
    for (std::int64_t number = 0; number < std::ssize(carried); ++number) {
      Stores(builder_, scope.lanes)
          .add(kept_place(scope, number, carried[number].dtype), {{0, carried[number]}}, false);
    }
  }

  /// A loop carries the accumulators of its folds, and then those of its scans, end to end.
  template <class Visit>
  void for_each_carried(const Loop& loop, const Tuple& carried, const Visit& visit) {
    auto first = carried.begin();
    for (const std::vector<int>* ids : {&loop.folds, &loop.scans}) {
      for (const int id : *ids) {
        const auto last = first + std::ssize(nest_.folds[id].monoid->start);
        visit(id, Tuple(std::exchange(first, last), last), ids == &loop.scans);
      }
    }
  }

  Tuple carried_by(const Loop& loop) const {
    Tuple carried;
    for (const std::vector<int>* ids : {&loop.folds, &loop.scans}) {
      for (const int id : *ids) {
        carried.insert(carried.end(), expressions_.accumulators[id].begin(),
                       expressions_.accumulators[id].end());
      }
    }
    return carried;
  }

  /// One step of a loop, from the accumulators before it to those after.
  Tuple emit_body(const Loop& loop, Scope scope, const Progress& progress) {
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
    emit_steps(loop.body, scope);

    for_each_carried(loop, progress.carried, [&](int id, const Tuple& before, bool is_scan) {
      if (is_scan) {
        return;
      }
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
      expressions_.accumulators[id] =
          loop.block > 0 ? choose(counter.position == counter.begin, values, take_step)
                         : Expressions::within_range(take_step(), before, loop.variable, scope);
    });
    return carried_by(loop);
  }

  Progress emit_pace(const Loop& loop, ir::Pace pace, const Scope& outer, const Progress& start,
                     const Value& end) {
    const std::int64_t step = loop.block > 0 ? loop.block : pace.elements();
    return count_up(
        start, end, step, pace.masked ? 1 : pace.elements(), [&](const Progress& progress) {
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

  static Value earlier(const Value& a, const Value& b) { return select(a < b, a, b); }

  std::pair<Value, Value> range_of(const Loop& loop) {
    if (loop.within) {
      return {expressions_.counters[*loop.within].position,
              expressions_.counters[*loop.within].block_end};
    }
    if (loop.is_divided) {
      return {arguments_.begin(), arguments_.end()};
    }
    return {builder_.constant(std::int64_t{0}), arguments_.quantity(nest_.extents[loop.variable])};
  }

  /// The ends of a row fill only part of a line, and so go through the cache. Nothing else fetches
  /// those lines, and every later store would wait for them.
  void prefetch_row_ends(const Loop& loop, const Scope& scope, const Value& begin,
                         const Value& end) {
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

  /// Runs the last pace up to an aligned address, then the others, and then the last once more.
  void emit_aligning_loop(const Loop& loop, const Scope& scope, const Value& begin,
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

  /// Its folds end with `last_lanes` accumulators each, if they can keep them apart.
  void emit_loop(const Loop& loop, const Scope& scope, int last_lanes) {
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

  /// The values from outside a loop that it uses, and that differ from lane to lane.
  std::map<ir::ExpressionId, Tray> inputs_of(const Loop& loop) const {
    std::set<ir::ExpressionId> used;
    for (const int fold : loop.folds) {
      used.insert(nest_.folds[fold].values.begin(), nest_.folds[fold].values.end());
    }
    for (const Step& step : std::views::reverse(loop.body)) {
      used.insert(step.expression);
      if (step.kind == Step::Kind::compute || step.kind == Step::Kind::reload) {
        used.erase(step.expression);
      }
      if (step.kind == Step::Kind::compute) {
        const std::vector<ir::ExpressionId>& operands = nest_.expressions[step.expression].operands;
        used.insert(operands.begin(), operands.end());
      }
    }
    std::map<ir::ExpressionId, Tray> inputs;
    for (const ir::ExpressionId id : used) {
      if (expressions_.values[id].width() != Width{}) {
        inputs.emplace(id, expressions_.values[id]);
      }
    }
    return inputs;
  }

  /// A loop on vectors inside another runs for each of the outer lanes in turn: a short row at a
  /// time. The accumulators of all those rows are then narrowed together.
  void emit_lane_by_lane(const Loop& loop, const Scope& scope) {
    const int rows = scope.lanes.width.lanes;
    const int lanes = loop.paces.back().lanes;
    const std::map<ir::ExpressionId, Tray> inputs = inputs_of(loop);
    const Tuple outside = expressions_.values;
    std::map<int, std::vector<Tray>> results;  // by fold
    count_up({builder_.constant(std::int64_t{0})}, scope.live_lanes, 1, 1,
             [&](const Progress& lane) {
               Scope row{.innermost = *scope.vector_variable,
                         .positions = scope.positions,
                         .row = lane.position};
               arguments_.advance_streams(row, *scope.vector_variable, lane.position);
               for (const auto& [id, tray] : inputs) {
                 expressions_.values[id] = tray.take(lane.position);
               }
               emit_loop(loop, row, lanes);
               for (const int id : loop.folds) {
                 for (const Value& state : expressions_.accumulators[id]) {
                   results[id]
                       .emplace_back(builder_, state.dtype, rows, state.width().lanes)
                       .put(lane.position, state);
                 }
               }
               return Tuple();
             });
    expressions_.values = outside;
    for (const auto& [id, trays] : results) {
      const ir::Monoid& monoid = *nest_.folds[id].monoid;
      const bool has_lanes = monoid.commutative && lanes > 1;
      Tuple all;
      for (const Tray& tray : trays) {
        all.push_back(tray.all(has_lanes ? Width{lanes, rows} : Width{rows}));
      }
      expressions_.accumulators[id] = has_lanes ? narrow_each(monoid, all) : all;
    }
  }

  const ir::Nest& nest_;
  llvm::Function& function_;
  Builder builder_;
  Arguments arguments_;
  Expressions expressions_;
  std::pair<Value, Value> segment_;  // its first row, and its end
};

}  // namespace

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
