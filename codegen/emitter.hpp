#pragma once

#include <map>
#include <utility>

#include "codegen/arithmetic.hpp"
#include "codegen/expressions.hpp"

namespace frit::codegen {

/// Fills one LLVM function with a nest's loops.
class Emitter {
public:
  Emitter(const ir::Nest& nest, llvm::Function& function, const Target& target)
      : nest_(nest),
        function_(function),
        builder_(*function.getParent(), target),
        arguments_(nest, function, builder_),
        expressions_(nest, arguments_, builder_) {}

  void run();

private:
  // In emit.cpp: what is inside a loop.
  /// Calls `before_step` with the position of each step.
  void emit_steps(const std::vector<ir::Step>& steps, const Scope& scope,
                  llvm::function_ref<void(std::size_t)> before_step);
  /// A scratch row's place, and the lanes to access it with.
  std::pair<Place, Lanes> scratch_place(const ir::Step& step, const Scope& scope);
  /// One step of a loop, from the accumulators before it to those after.
  Tuple emit_body(const ir::Loop& loop, Scope scope, const Progress& progress);
  void emit_fold_step(const ir::Loop& loop, int id, const Tuple& before, const Scope& scope);
  Tuple carried_by(const ir::Loop& loop) const;

  // In loops.cpp: one loop, at each of its paces.
  /// Its folds end with `last_lanes` accumulators each, if they can keep them apart.
  void emit_loop(const ir::Loop& loop, const Scope& scope, int last_lanes);
  std::pair<Value, Value> range_of(const ir::Loop& loop);
  void emit_stop_test(const Value& position, std::int64_t step);
  Progress emit_pace(const ir::Loop& loop, ir::Pace pace, const Scope& outer, const Progress& start,
                     const Value& end);
  /// Runs the last pace up to an aligned address, then the others, and then the last once more.
  void emit_aligning_loop(const ir::Loop& loop, const Scope& scope, const Value& begin,
                          const Value& end);
  /// The ends of a row fill only part of a line, and so go through the cache. Nothing else fetches
  /// those lines, and every later store would wait for them.
  void prefetch_row_ends(const ir::Loop& loop, const Scope& scope, const Value& begin,
                         const Value& end);

  // In nested_loops.cpp: a loop inside one that is on vectors.
  void emit_nested_loop(const ir::Loop& loop, const Scope& scope);
  /// A loop on vectors inside another runs for each of the outer lanes in turn: a short row at a
  /// time. The accumulators of all those rows are then narrowed together.
  void emit_lane_by_lane(const ir::Loop& loop, const Scope& scope);
  /// The values from outside a loop that it uses, and that differ from lane to lane.
  std::map<ir::ExpressionId, Tray> inputs_of(const ir::Loop& loop) const;
  /// Where a strip keeps an accumulator between segments.
  Place kept_place(const Scope& scope, std::int64_t number, DType dtype);
  Tuple resume(const Tuple& start, const Scope& scope);
  void suspend(const Tuple& carried, const Scope& scope);

  /// A loop carries the accumulators of its folds, and then those of its scans, end to end.
  template <class Visit>
  void for_each_carried(const ir::Loop& loop, const Tuple& carried, const Visit& visit) {
    auto first = carried.begin();
    for (const std::vector<int>* ids : {&loop.folds, &loop.scans}) {
      for (const int id : *ids) {
        const auto last = first + std::ssize(nest_.folds[id].monoid->start);
        visit(id, Tuple(std::exchange(first, last), last), ids == &loop.scans);
      }
    }
  }

  static Value earlier(const Value& a, const Value& b) { return select(a < b, a, b); }

  const ir::Nest& nest_;
  llvm::Function& function_;
  Builder builder_;
  Arguments arguments_;
  Expressions expressions_;
  std::pair<Value, Value> segment_;  // its first row, and its end
};

}  // namespace frit::codegen
