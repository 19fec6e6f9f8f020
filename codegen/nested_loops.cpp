#include <ranges>
#include <set>

#include "codegen/accumulators.hpp"
#include "codegen/emitter.hpp"

namespace frit::codegen {

using ir::Loop;
using ir::Step;

void Emitter::emit_nested_loop(const Loop& loop, const Scope& scope) {
  if (scope.vector_variable && loop.is_vector()) {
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

void Emitter::emit_lane_by_lane(const Loop& loop, const Scope& scope) {
  const int rows = scope.lanes.width.lanes;
  const int lanes = loop.paces.back().lanes;
  const std::map<ir::ExpressionId, Tray> inputs = inputs_of(loop);
  const Tuple outside = expressions_.values;
  std::map<int, std::vector<Tray>> results;  // by fold
  count_up({builder_.constant(std::int64_t{0})}, scope.live_lanes, 1, 1, [&](const Progress& lane) {
    Scope row{
        .innermost = *scope.vector_variable, .positions = scope.positions, .row = lane.position};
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

std::map<ir::ExpressionId, Tray> Emitter::inputs_of(const Loop& loop) const {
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

Place Emitter::kept_place(const Scope& scope, std::int64_t number, DType dtype) {
  const Value columns = arguments_.quantity(nest_.extents[scope.innermost]);
  const Value offset = arguments_.quantity(scope.segments->scratch_offset) +
                       columns * (number * std::int64_t{sizeof(std::int64_t)});
  return Place{builder_.CreatePtrAdd(arguments_.scratch(), offset.parts[0]), dtype,
               builder_.getInt64(1)}
      .moved(builder_, expressions_.counters[scope.innermost].position.parts[0]);
}

Tuple Emitter::resume(const Tuple& start, const Scope& scope) {
  return choose(segment_.first == 0, start, [&] {
    Tuple kept;
    for (const Value& value : start) {
      kept.push_back(load(builder_, kept_place(scope, std::ssize(kept), value.dtype), scope.lanes));
    }
    return kept;
  });
}

void Emitter::suspend(const Tuple& carried, const Scope& scope) {
  for (std::int64_t number = 0; number < std::ssize(carried); ++number) {
    Stores(builder_, scope.lanes)
        .add(kept_place(scope, number, carried[number].dtype), {{0, carried[number]}}, false);
  }
}

}  // namespace frit::codegen
