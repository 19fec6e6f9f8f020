#include "codegen/arguments.hpp"

#include "codegen/arithmetic.hpp"

namespace frit::codegen {

using ir::Expression;

llvm::Value* Arguments::word(ir::Quantity quantity) {
  if (!quantity.is_argument) {
    return builder_.getInt64(quantity.value);
  }
  llvm::Value*& loaded = loaded_arguments_[quantity.value];
  if (loaded == nullptr) {
    llvm::BasicBlock& entry = function_.getEntryBlock();
    llvm::IRBuilder<> at_entry(&entry, entry.begin());
    llvm::Type* type = at_entry.getInt64Ty();
    loaded = at_entry.CreateLoad(
        type, at_entry.CreateConstGEP1_64(type, function_.getArg(0), quantity.value));
  }
  return loaded;
}

Value Arguments::quantity(ir::Quantity quantity) {
  return integer(word(quantity));
}

void Arguments::open_streams(Scope& scope) {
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

std::optional<Value> Arguments::stride_of(int stream, std::optional<ir::VariableId> variable) {
  for (const auto& [along, stride] : nest_.streams[stream].strides) {
    if (along == variable) {
      return quantity(stride);
    }
  }
  return std::nullopt;
}

void Arguments::advance_streams(Scope& scope, ir::VariableId variable, const Value& position) {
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

Place Arguments::place_of(int stream, const Scope& scope) {
  const auto stride = stride_of(stream, scope.vector_variable);
  return {scope.positions[stream], nest_.streams[stream].dtype,
          stride ? stride->parts[0] : nullptr};
}

}  // namespace frit::codegen
