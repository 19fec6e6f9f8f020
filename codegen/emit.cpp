#include "codegen/emit.hpp"

#include <llvm/IR/Module.h>

#include <map>

#include "codegen/accumulators.hpp"
#include "codegen/arithmetic.hpp"
#include "codegen/control.hpp"
#include "codegen/lanes.hpp"
#include "codegen/memory.hpp"
#include "codegen/operations.hpp"
#include "ir/machine.hpp"

namespace frit::codegen {
namespace {

using ir::Expression;
using ir::Loop;
using ir::Step;

/// `0, 1, 2, ...` across the lanes and parts.
Value lane_numbers(Builder& builder, DType dtype, Width width) {
  Value numbers{&builder, dtype, {}};
  for (int part = 0; part < width.parts; ++part) {
    llvm::SmallVector<llvm::Constant*, 64> elements;
    for (int lane = 0; lane < width.lanes; ++lane) {
      elements.push_back(llvm::ConstantInt::get(builder.type(dtype), part * width.lanes + lane));
    }
    numbers.parts.push_back(llvm::ConstantVector::get(elements));
  }
  return numbers;
}

class Emitter {
public:
  Emitter(const ir::Nest& nest, llvm::Function& function, const Target& target)
      : nest_(nest),
        function_(function),
        builder_(*function.getParent(), target),
        values_(nest.expressions.size()),
        accumulators_(nest.folds.size()),
        counters_(nest.extents.size()) {}

  void run() {
    builder_.SetInsertPoint(llvm::BasicBlock::Create(builder_.getContext(), "entry", &function_));
    Scope scope;
    open_streams(scope);
    advance_streams(scope, ir::Variables::task, integer(task()));
    emit_steps(nest_.body, scope);
    // Stores that bypassed the cache are not ordered with the one that reports the task done.
    if_rare(builder_, builder_.CreateIsNotNull(word(nest_.bypasses_cache)),
            [&] { builder_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent); });
    builder_.CreateRetVoid();
  }

private:
  /// What holds inside one step of one loop.
  struct Scope {
    Lanes lanes;
    std::optional<ir::VariableId> vector_variable;
    ir::VariableId innermost = ir::Variables::task;
    std::vector<llvm::Value*> positions;  // by stream: a pointer, or for an index a number
    std::map<int, Tuple> scans;           // by fold, the accumulators before this step
  };

  /// What several expressions of one step share.
  struct Shared {
    std::map<int, Records> records;  // by stream
    std::map<int, Tuple> scanned;    // by fold
  };

  struct Counter {
    Value position;
    Value begin;
    Value block_end;
  };

  llvm::Value* arguments() const { return function_.getArg(0); }
  llvm::Value* frame() const { return function_.getArg(1); }
  llvm::Value* task() const { return function_.getArg(2); }
  llvm::Value* scratch() const { return function_.getArg(3); }
  Value integer(llvm::Value* number) { return {&builder_, int64, {number}}; }

  llvm::Value* word(ir::Quantity quantity) {
    if (!quantity.is_argument) {
      return builder_.getInt64(quantity.value);
    }
    llvm::Value*& loaded = loaded_arguments_[quantity.value];
    if (loaded == nullptr) {
      llvm::BasicBlock& entry = function_.getEntryBlock();
      llvm::IRBuilder<> at_entry(&entry, entry.begin());
      llvm::Type* type = at_entry.getInt64Ty();
      loaded =
          at_entry.CreateLoad(type, at_entry.CreateConstGEP1_64(type, arguments(), quantity.value));
    }
    return loaded;
  }

  Value quantity(ir::Quantity quantity) { return integer(word(quantity)); }

  void open_streams(Scope& scope) {
    std::vector<Expression::Kind> kinds(nest_.streams.size(), Expression::Kind::load);
    for (const Expression& expression : nest_.expressions) {
      if (expression.kind == Expression::Kind::parameter ||
          expression.kind == Expression::Kind::index) {
        kinds[nest_.addresses[expression.source].stream] = expression.kind;
      }
    }
    for (std::size_t id = 0; id < kinds.size(); ++id) {
      const ir::Stream& stream = nest_.streams[id];
      if (kinds[id] == Expression::Kind::index) {
        scope.positions.push_back(word(stream.offset));
        continue;
      }
      llvm::Value* entry = builder_.CreateGEP(builder_.getInt64Ty(), frame(), word(stream.slot));
      scope.positions.push_back(
          kinds[id] == Expression::Kind::parameter
              ? entry
              : Place{builder_.CreateLoad(builder_.getPtrTy(), entry), stream.dtype}
                    .moved(builder_, word(stream.offset))
                    .pointer);
    }
  }

  std::optional<Value> stride_of(int stream, std::optional<ir::VariableId> variable) {
    for (const auto& [along, stride] : nest_.streams[stream].strides) {
      if (along == variable) {
        return quantity(stride);
      }
    }
    return std::nullopt;
  }

  void advance_streams(Scope& scope, ir::VariableId variable, const Value& position) {
    for (int id = 0; id < std::ssize(scope.positions); ++id) {
      if (const auto stride = stride_of(id, variable)) {
        llvm::Value*& moved = scope.positions[id];
        const bool is_unit = known_constant(*stride) == Scalar(std::int64_t{1});
        llvm::Value* steps = position.parts[0];
        llvm::Value* distance = is_unit ? steps : builder_.CreateMul(steps, stride->parts[0]);
        moved = moved->getType()->isPointerTy()
                    ? Place{moved, nest_.streams[id].dtype}.moved(builder_, distance).pointer
                    : builder_.CreateAdd(moved, distance);
      }
    }
  }

  /// The stream's place; with no stride if it is the same in every lane.
  Place place_of(int stream, const Scope& scope) {
    const auto stride = stride_of(stream, scope.vector_variable);
    return {scope.positions[stream], nest_.streams[stream].dtype,
            stride ? stride->parts[0] : nullptr};
  }

  /// The expression in every lane. A uniform one is broadcast where it was computed, not in a loop.
  Value widened(ir::ExpressionId id, Width width) {
    const Value& value = values_[id];
    auto* definition = llvm::dyn_cast<llvm::Instruction>(value.parts[0]);
    if (value.width() == width || definition == nullptr) {
      return value.width() == width ? value : builder_.splat(value, width);
    }
    llvm::Value*& broadcast = broadcasts_[{definition, width.lanes}];
    if (broadcast == nullptr) {
      const Builder::InsertPointGuard guard(builder_);
      llvm::BasicBlock* block = definition->getParent();
      builder_.SetInsertPoint(block, llvm::isa<llvm::PHINode>(definition)
                                         ? block->getFirstInsertionPt()
                                         : std::next(definition->getIterator()));
      broadcast = builder_.splat(value, {width.lanes}).parts[0];
    }
    return {&builder_, value.dtype, llvm::SmallVector<llvm::Value*, 4>(width.parts, broadcast)};
  }

  Value emit_load(ir::Address address, const Scope& scope, std::map<int, Records>& records) {
    const Place place = place_of(address.stream, scope);
    if (place.stride == nullptr) {
      return load(builder_, place.moved(builder_, address.delta), {});
    }
    const std::int64_t span = nest_.streams[address.stream].span;
    if (place.known_stride() >= std::max<std::int64_t>(span, 2)) {
      return records.try_emplace(address.stream, builder_, place, span, scope.lanes.width.lanes)
          .first->second.field(address.delta);
    }
    return load(builder_, place.moved(builder_, address.delta), scope.lanes);
  }

  Value emit_index(ir::Address address, DType dtype, const Scope& scope) {
    const Value first = convert(integer(scope.positions[address.stream]) + address.delta, dtype);
    const auto stride = stride_of(address.stream, scope.vector_variable);
    if (!stride) {
      return first;
    }
    const Width width = scope.lanes.width;
    return builder_.splat(first, width) +
           lane_numbers(builder_, dtype, width) * builder_.splat(convert(*stride, dtype), width);
  }

  Value emit_operation_of(const Expression& expression, const Scope& scope) {
    const bool varies = std::ranges::any_of(expression.operands, [&](ir::ExpressionId operand) {
      return values_[operand].width() != Width{};
    });
    Tuple operands;
    for (const ir::ExpressionId operand : expression.operands) {
      operands.push_back(widened(operand, varies ? scope.lanes.width : Width{}));
    }
    if (expression.op != Op::check) {
      return emit_operation(expression.op, expression.dtype, operands);
    }
    // Lanes past the end raise nothing, but they too are made safe to use.
    const Value failed = varies && scope.lanes.mask ? operands[1] & *scope.lanes.mask : operands[1];
    return unless_rare(operands[1], operands[0], [&] {
      if_rare(builder_, any_element(failed), [&] { report(expression.fault, failed, operands); });
      return constant_like(operands[0], 0);
    });
  }

  void report(ir::Fault fault, const Value& failed, const Tuple& operands) {
    const auto of_a_failed_lane = [&](const Value& value) {
      const ir::Monoid& largest = *ir::fold_with(Op::maximum, value.dtype)->monoid;
      const Value least = start_of(builder_, largest, value.width())[0];
      return convert(narrow(largest, {select(failed, value, least)}, 1)[0], int64).parts[0];
    };
    const std::array<llvm::Value*, ir::report_words> words{
        builder_.getInt64(static_cast<std::uint64_t>(fault)), of_a_failed_lane(operands[0]),
        of_a_failed_lane(operands[2])};
    for (unsigned position = 0; position < words.size(); ++position) {
      builder_
          .CreateStore(words[position],
                       builder_.CreateConstGEP1_32(builder_.getInt64Ty(), frame(), position))
          ->setAtomic(llvm::AtomicOrdering::Monotonic);
    }
  }

  /// A gather or a scatter. An offset that all lanes share only moves the place.
  Value emit_indirect(const Expression& expression, const Scope& scope) {
    const ir::Address address = nest_.addresses[expression.source];
    Place place = place_of(address.stream, scope).moved(builder_, address.delta);
    std::optional<Value> offsets = values_[expression.operands.back()];
    if (offsets->width() == Width{}) {
      place = place.moved(builder_, convert(*offsets, int64).parts[0]);
      offsets.reset();
    }
    if (expression.kind == Expression::Kind::scatter) {
      const Value values = widened(expression.operands[0], scope.lanes.width);
      scatter(place, offsets, values, expression.op, scope.lanes);
      return values;
    }
    return offsets ? gather(place, *offsets)
                   : load(builder_, place, place.stride != nullptr ? scope.lanes : Lanes{});
  }

  Tuple values_of(const ir::Fold& fold, const Scope& scope) {
    Tuple values;
    for (const ir::ExpressionId value : fold.values) {
      values.push_back(widened(value, scope.lanes.width));
    }
    return values;
  }

  /// `masked` in the lanes that are past the end of the variable's range.
  static Tuple within_range(Tuple tuple, const Tuple& masked, ir::VariableId variable,
                            const Scope& scope) {
    if (scope.lanes.mask && scope.vector_variable == variable) {
      for (std::size_t which = 0; which < tuple.size(); ++which) {
        tuple[which] = select(*scope.lanes.mask, tuple[which], masked[which]);
      }
    }
    return tuple;
  }

  Tuple values_in_range(const ir::Fold& fold, const Scope& scope) {
    return within_range(values_of(fold, scope), start_of(builder_, *fold.monoid, scope.lanes.width),
                        fold.variable, scope);
  }

  Tuple emit_scan_step(int id, const Scope& scope) {
    const ir::Fold& fold = nest_.folds[id];
    Tuple& state = accumulators_[id] = scope.scans.at(id);
    if (scope.vector_variable != fold.variable) {
      return state = call(*fold.step, state, values_of(fold, scope));
    }
    return scan_lanes(*fold.monoid, values_in_range(fold, scope), state);
  }

  Value emit_expression(const Expression& expression, const Scope& scope, Shared& shared) {
    switch (expression.kind) {
      case Expression::Kind::constant: return builder_.constant(expression.value);
      case Expression::Kind::parameter:
      case Expression::Kind::load:
        return emit_load(nest_.addresses[expression.source], scope, shared.records);
      case Expression::Kind::index:
        return emit_index(nest_.addresses[expression.source], expression.dtype, scope);
      case Expression::Kind::gather:
      case Expression::Kind::scatter: return emit_indirect(expression, scope);
      case Expression::Kind::accumulator: return accumulators_[expression.source][expression.which];
      case Expression::Kind::running:
        if (!shared.scanned.contains(expression.source)) {
          shared.scanned[expression.source] = emit_scan_step(expression.source, scope);
        }
        return shared.scanned[expression.source][expression.which];
      case Expression::Kind::block_count:
        return counters_[expression.source].block_end - counters_[expression.source].position;
      case Expression::Kind::is_first:
        return counters_[expression.source].position == counters_[expression.source].begin;
      case Expression::Kind::operation: break;
    }
    return emit_operation_of(expression, scope);
  }

  /// A scratch row's place, and the lanes to access it with.
  std::pair<Place, Lanes> scratch_place(const Step& step, const Scope& scope) {
    const bool is_along_lanes = scope.vector_variable == scope.innermost;
    const auto& [offset, block] = nest_.scratch_rows[step.target];
    Value position = counters_[scope.innermost].position;
    position = block ? position - counters_[*block].position : position;
    const Place row{builder_.CreatePtrAdd(scratch(), word(offset)),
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
          values_[step.expression] =
              emit_expression(nest_.expressions[step.expression], scope, shared);
          break;
        case Step::Kind::store: {
          const ir::Address address = nest_.addresses[step.target];
          stored_fields[address.stream][address.delta] =
              widened(step.expression, scope.lanes.width);
          break;
        }
        case Step::Kind::spill: {
          const auto [place, lanes] = scratch_place(step, scope);
          Stores(builder_, lanes).add(place, {{0, widened(step.expression, lanes.width)}}, false);
          break;
        }
        case Step::Kind::reload: {
          const auto [place, lanes] = scratch_place(step, scope);
          values_[step.expression] = load(builder_, place, lanes);
          break;
        }
        case Step::Kind::loop: emit_loop(nest_.loops[step.target], scope); break;
      }
    }
    Stores stores(builder_, scope.lanes);
    for (const auto& [stream, fields] : stored_fields) {
      stores.add(place_of(stream, scope), fields, nest_.streams[stream].may_bypass_cache);
    }
    stores.emit(word(nest_.bypasses_cache));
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
        carried.insert(carried.end(), accumulators_[id].begin(), accumulators_[id].end());
      }
    }
    return carried;
  }

  /// One step of a loop, from the accumulators before it to those after.
  Tuple emit_body(const Loop& loop, Scope scope, const Progress& progress) {
    Counter& counter = counters_[loop.variable];
    counter.position = progress.position;
    scope.innermost = loop.variable;
    advance_streams(scope, loop.variable, progress.position);
    for_each_carried(loop, progress.carried, [&](int id, const Tuple& before, bool is_scan) {
      if (is_scan) {
        scope.scans[id] = before;
      }
    });
    for (const auto& [address, bytes_ahead] : loop.prefetches) {
      prefetch(builder_, place_of(nest_.addresses[address].stream, scope), word(bytes_ahead),
               scope.lanes.width);
    }
    emit_steps(loop.body, scope);

    for_each_carried(loop, progress.carried, [&](int id, const Tuple& before, bool is_scan) {
      if (is_scan) {
        return;
      }
      const ir::Fold& fold = nest_.folds[id];
      if (scope.vector_variable == loop.variable && !fold.monoid->commutative) {
        accumulators_[id] =
            call(*fold.step, before, combine_in_order(*fold.monoid, values_in_range(fold, scope)));
        return;
      }
      const Tuple values = values_of(fold, scope);
      const auto take_step = [&] { return call(*fold.step, before, values); };
      // Most rows are one block, and then the careful combination of blocks is not needed at all.
      accumulators_[id] = loop.block > 0
                              ? choose(counter.position == counter.begin, values, take_step)
                              : within_range(take_step(), before, loop.variable, scope);
    });
    return carried_by(loop);
  }

  Progress emit_pace(const Loop& loop, ir::Pace pace, const Scope& outer, const Progress& start,
                     const Value& end) {
    const std::int64_t step = loop.block > 0 ? loop.block : pace.elements();
    return count_up(start, end, step, pace.masked ? 1 : pace.elements(),
                    [&](const Progress& progress) {
                      Scope scope = outer;
                      if (loop.block > 0) {
                        counters_[loop.variable].block_end = earlier(progress.position + step, end);
                      }
                      if (pace.lanes > 1) {
                        scope.vector_variable = loop.variable;
                        scope.lanes = {{pace.lanes, pace.parts}};
                      }
                      if (pace.masked) {
                        const Value left = convert(end - progress.position, int32);
                        scope.lanes.mask = lane_numbers(builder_, int32, scope.lanes.width) <
                                           builder_.splat(left, scope.lanes.width);
                      }
                      return emit_body(loop, std::move(scope), progress);
                    });
  }

  static Value earlier(const Value& a, const Value& b) { return select(a < b, a, b); }

  std::pair<Value, Value> range_of(const Loop& loop) {
    if (loop.within) {
      return {counters_[*loop.within].position, counters_[*loop.within].block_end};
    }
    const Value extent = quantity(nest_.extents[loop.variable]);
    if (!loop.is_chunked) {
      return {builder_.constant(std::int64_t{0}), extent};
    }
    const Value chunk = quantity(nest_.chunk);
    const Value begin = integer(task()) * chunk;
    return {begin, earlier(begin + chunk, extent)};
  }

  /// Runs the last pace up to an aligned address, then the others, and then the last once more.
  void emit_aligning_loop(const Loop& loop, const Scope& scope, const Value& begin,
                          const Value& end) {
    Scope at_begin = scope;
    advance_streams(at_begin, loop.variable, begin);
    const int stream = nest_.addresses[*loop.aligned_address].stream;
    const Value address =
        integer(builder_.CreatePtrToInt(at_begin.positions[stream], builder_.getInt64Ty()));
    const Value head =
        (-address & (ir::cache_line_bytes - 1)) / itemsize(nest_.streams[stream].dtype);
    const Value head_end = earlier(begin + head * quantity(nest_.bypasses_cache), end);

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

  void emit_loop(const Loop& loop, const Scope& scope) {
    const auto [begin, end] = range_of(loop);
    counters_[loop.variable].begin = begin;
    if (loop.aligned_address) {
      emit_aligning_loop(loop, scope, begin, end);
      return;
    }

    const ir::Pace& first = loop.paces[0];
    const bool is_vector = first.lanes > 1;
    const Width width = is_vector ? Width{first.lanes, first.parts} : scope.lanes.width;
    for (const int id : loop.folds) {
      const ir::Monoid& monoid = *nest_.folds[id].monoid;
      accumulators_[id] =
          start_of(builder_, monoid, monoid.commutative ? width : scope.lanes.width);
    }
    for (const int id : loop.scans) {
      accumulators_[id].clear();
      for (const ir::ExpressionId initial : nest_.folds[id].initial) {
        accumulators_[id].push_back(widened(initial, scope.lanes.width));
      }
      accumulators_[id] = loop.within ? scope.scans.at(id) : accumulators_[id];
      for (Value& state : accumulators_[id]) {
        state = is_vector ? builder_.splat(state, {first.lanes}) : state;
      }
    }
    Progress progress{begin};
    for (std::size_t next = 1; next <= loop.paces.size(); ++next) {
      progress =
          emit_pace(loop, loop.paces[next - 1], scope, {progress.position, carried_by(loop)}, end);
      const int lanes = next < loop.paces.size() ? loop.paces[next].lanes : 1;
      for_each_carried(loop, progress.carried, [&](int id, Tuple after, bool is_scan) {
        for (Value& state : after) {
          state = is_vector && is_scan ? regroup(state, {lanes}) : state;
        }
        const bool has_lanes = is_vector && after[0].width() != Width{};
        accumulators_[id] = has_lanes ? narrow(*nest_.folds[id].monoid, after, lanes) : after;
      });
    }
  }

  const ir::Nest& nest_;
  llvm::Function& function_;
  Builder builder_;
  Tuple values_;                     // by expression
  std::vector<Tuple> accumulators_;  // by fold, as far as it has come
  std::vector<Counter> counters_;    // by variable
  std::map<std::int64_t, llvm::Value*> loaded_arguments_;
  std::map<std::pair<llvm::Value*, int>, llvm::Value*> broadcasts_;
};

}  // namespace

void emit_nest(const ir::Nest& nest, const std::string& name, llvm::Module& module,
               const Target& target) {
  llvm::IRBuilder<> types(module.getContext());
  auto* type = llvm::FunctionType::get(
      types.getVoidTy(), {types.getPtrTy(), types.getPtrTy(), types.getInt64Ty(), types.getPtrTy()},
      /*isVarArg=*/false);
  Emitter(nest, *llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module),
          target)
      .run();
}

}  // namespace frit::codegen
