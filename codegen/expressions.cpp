#include "codegen/expressions.hpp"

#include "codegen/accumulators.hpp"
#include "codegen/arithmetic.hpp"
#include "codegen/lanes.hpp"
#include "codegen/operations.hpp"
#include "codegen/tables.hpp"

namespace frit::codegen {

using ir::Expression;

Value Expressions::emit_expression(const Expression& expression, const Scope& scope,
                                   Shared& shared) {
  switch (expression.kind) {
    case Expression::Kind::constant: return builder_.constant(expression.value);
    case Expression::Kind::parameter:
    case Expression::Kind::load:
      return emit_load(nest_.addresses[expression.source], scope, shared);
    case Expression::Kind::index:
      return emit_index(nest_.addresses[expression.source], expression.dtype, scope);
    case Expression::Kind::gather:
    case Expression::Kind::scatter: return emit_indirect(expression, scope);
    case Expression::Kind::accumulator: return accumulators[expression.source][expression.which];
    case Expression::Kind::running:
      if (!shared.scanned.contains(expression.source)) {
        shared.scanned[expression.source] = emit_scan_step(expression.source, scope);
      }
      return shared.scanned[expression.source][expression.which];
    case Expression::Kind::block_count:
      return counters[expression.source].block_end - counters[expression.source].position;
    case Expression::Kind::is_first:
      return counters[expression.source].position == counters[expression.source].begin;
    case Expression::Kind::operation: break;
  }
  return emit_operation_of(expression, scope);
}

Value Expressions::widened(ir::ExpressionId id, Width width) {
  const Value& value = values[id];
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

Tuple Expressions::values_of(const ir::Fold& fold, const Scope& scope) {
  Tuple taken;
  for (const ir::ExpressionId value : fold.values) {
    taken.push_back(widened(value, scope.lanes.width));
  }
  return taken;
}

Tuple Expressions::values_in_range(const ir::Fold& fold, const Scope& scope) {
  return within_range(values_of(fold, scope), start_of(builder_, *fold.monoid, scope.lanes.width),
                      fold.variable, scope);
}

Tuple Expressions::within_range(Tuple tuple, const Tuple& masked, ir::VariableId variable,
                                const Scope& scope) {
  if (scope.lanes.mask && scope.vector_variable == variable) {
    for (std::size_t which = 0; which < tuple.size(); ++which) {
      tuple[which] = select(*scope.lanes.mask, tuple[which], masked[which]);
    }
  }
  return tuple;
}

Value Expressions::emit_load(ir::Address address, const Scope& scope, Shared& shared) {
  const Place place = arguments_.place_of(address.stream, scope);
  if (place.stride == nullptr) {
    return load(builder_, place.moved(builder_, address.delta), {});
  }
  const std::int64_t span = nest_.streams[address.stream].span;
  if (scope.lanes.width.lanes > 1 && Records::suit(place, span)) {
    const auto [lanes, parts] = scope.lanes.width;
    Value field{&builder_, place.dtype, {}};
    for (int part = 0; part < parts; ++part) {
      const Place first = place.lanes_on(builder_, part * lanes);
      Records& records =
          shared.records.try_emplace({address.stream, part}, builder_, first, span, lanes)
              .first->second;
      field.parts.push_back(records.field(address.delta).parts[0]);
    }
    return field;
  }
  if (Neighbours::suit(builder_.target(), place, span, scope.lanes)) {
    return shared.neighbours.try_emplace(address.stream, builder_, place, span, scope.lanes.width)
        .first->second.at(address.delta);
  }
  return load(builder_, place.moved(builder_, address.delta), scope.lanes);
}

Value Expressions::emit_index(ir::Address address, DType dtype, const Scope& scope) {
  Value first = convert(arguments_.integer(scope.positions[address.stream]) + address.delta, dtype);
  const auto stride = arguments_.stride_of(address.stream, scope.vector_variable);
  if (!stride) {
    return first;
  }
  const Width width = scope.lanes.width;
  return builder_.splat(first, width) +
         lane_numbers(builder_, dtype, width) * builder_.splat(convert(*stride, dtype), width);
}

Value Expressions::emit_operation_of(const Expression& expression, const Scope& scope) {
  const bool varies = std::ranges::any_of(expression.operands, [&](ir::ExpressionId operand) {
    return values[operand].width() != Width{};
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

void Expressions::report(ir::Fault fault, const Value& failed, const Tuple& operands) {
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
        .CreateStore(words[position], builder_.CreateConstGEP1_32(builder_.getInt64Ty(),
                                                                  arguments_.frame(), position))
        ->setAtomic(llvm::AtomicOrdering::Monotonic);
  }
}

Value Expressions::emit_indirect(const Expression& expression, const Scope& scope) {
  const ir::Address address = nest_.addresses[expression.source];
  Place place = arguments_.place_of(address.stream, scope).moved(builder_, address.delta);
  std::optional<Value> offsets = values[expression.operands.back()];
  if (offsets->width() == Width{}) {
    place = place.moved(builder_, convert(*offsets, int64).parts[0]);
    offsets.reset();
  }
  if (expression.kind == Expression::Kind::scatter) {
    const Value stored = widened(expression.operands[0], scope.lanes.width);
    scatter(place, offsets, stored, expression.op, scope.lanes);
    return stored;
  }
  if (!offsets) {
    return load(builder_, place, place.stride != nullptr ? scope.lanes : Lanes{});
  }
  return expression.table_size > 0 && place.stride == nullptr
             ? look_up(place, expression.table_size, *offsets)
             : gather(place, *offsets);
}

Tuple Expressions::emit_scan_step(int id, const Scope& scope) {
  const ir::Fold& fold = nest_.folds[id];
  Tuple& state = accumulators[id] = scope.scans.at(id);
  if (scope.vector_variable != fold.variable) {
    return state = call(*fold.step, state, values_of(fold, scope));
  }
  return scan_lanes(*fold.monoid, values_in_range(fold, scope), state);
}

}  // namespace frit::codegen
