#include "codegen/lanes.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <numeric>

#include "codegen/arithmetic.hpp"

namespace frit::codegen {
namespace {

llvm::SmallVector<int, 64> consecutive(int first, int count) {
  llvm::SmallVector<int, 64> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

/// Joins neighbouring parts. An odd one out is joined to itself.
Value double_lanes(const Value& x) {
  Builder& builder = *x.builder;
  const Width width = x.width();
  Value result{&builder, x.dtype, {}};
  for (int i = 0; i < width.parts; i += 2) {
    llvm::Value* low = x.parts[i];
    llvm::Value* high = x.parts[std::min(i + 1, width.parts - 1)];
    result.parts.push_back(
        width.lanes == 1 ? builder.CreateInsertElement(builder.CreateVectorSplat(2, low), high, 1)
                         : builder.CreateShuffleVector(low, high, consecutive(0, 2 * width.lanes)));
  }
  return result;
}

/// Stores the parts one after another on the stack.
llvm::Value* spill(const Value& x) {
  Builder& builder = *x.builder;
  llvm::Type* part = x.parts.front()->getType();
  llvm::Value* slot = builder.stack_slot(llvm::ArrayType::get(part, x.parts.size()));
  for (unsigned i = 0; i < x.parts.size(); ++i) {
    builder.CreateStore(x.parts[i], builder.CreateConstGEP1_32(part, slot, i));
  }
  return slot;
}

Value reload(llvm::Value* slot, const Value& model) {
  Builder& builder = *model.builder;
  llvm::Type* part = model.parts.front()->getType();
  Value result{&builder, model.dtype, {}};
  for (unsigned i = 0; i < model.parts.size(); ++i) {
    result.parts.push_back(builder.CreateLoad(part, builder.CreateConstGEP1_32(part, slot, i)));
  }
  return result;
}

}  // namespace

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

Value regroup(const Value& x, Width width) {
  Builder& builder = *x.builder;
  const int lanes = x.width().lanes;
  if (lanes < width.lanes) {
    return regroup(double_lanes(x), width);
  }
  Value result{&builder, x.dtype, {}};
  for (int first = 0; first < width.elements(); first += width.lanes) {
    llvm::Value* part = x.parts[first / lanes % x.parts.size()];
    if (lanes > width.lanes) {
      part = width.lanes == 1
                 ? builder.CreateExtractElement(part, first % lanes)
                 : builder.CreateShuffleVector(part, consecutive(first % lanes, width.lanes));
    }
    result.parts.push_back(part);
  }
  return result;
}

Value in_registers(const Value& x) {
  const int lanes = target_of(x).vector_bytes / itemsize(x.dtype);
  return regroup(x, {lanes, (x.width().elements() + lanes - 1) / lanes});
}

llvm::Value* any_element(const Value& condition) {
  Builder& builder = *condition.builder;
  llvm::Value* either = builder.CreateOr(condition.parts);
  return builder.CreateIsNotNull(
      builder.CreateBitCast(either, builder.getIntNTy(condition.width().lanes)));
}

Value unless_rare(const Value& condition, const Value& usual, llvm::function_ref<Value()> special) {
  return unless_rare(condition, Values{usual}, [&] { return Values{special()}; }).front();
}

Values unless_rare(const Value& condition, const Values& usual,
                   llvm::function_ref<Values()> special) {
  Builder& builder = *condition.builder;
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* rare = builder.block("rare");
  llvm::BasicBlock* after = builder.block("usual");
  builder.CreateCondBr(any_element(condition), rare, after,
                       llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights());

  builder.SetInsertPoint(rare);
  Values mended = special();
  for (std::size_t i = 0; i < usual.size(); ++i) {
    mended[i] = select(condition, mended[i], usual[i]);
  }
  llvm::BasicBlock* rare_end = builder.GetInsertBlock();
  builder.CreateBr(after);

  builder.SetInsertPoint(after);
  Values results;
  for (std::size_t i = 0; i < usual.size(); ++i) {
    results.push_back(start_phi(usual[i], before));
    add_incoming(results.back(), mended[i], rare_end);
  }
  return results;
}

Value element_by_element(llvm::ArrayRef<Value> operands,
                         llvm::function_ref<Value(llvm::ArrayRef<Value>)> emit) {
  const Value& model = operands.front();
  Builder& builder = *model.builder;
  llvm::Type* element = builder.type(model.dtype);
  llvm::SmallVector<llvm::Value*, 3> slots;
  for (const Value& operand : operands) {
    slots.push_back(spill(operand));
  }
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* loop = builder.block("element");
  llvm::BasicBlock* after = builder.block("elements_done");
  builder.CreateBr(loop);

  builder.SetInsertPoint(loop);
  const Value index = start_phi(builder.constant(std::int64_t{0}), before);
  const auto address = [&](auto* slot) { return builder.CreateGEP(element, slot, index.parts); };
  Values elements;
  for (llvm::Value* slot : slots) {
    elements.push_back({&builder, model.dtype, {builder.CreateLoad(element, address(slot))}});
  }
  // Each result takes the place of its first operand.
  llvm::Value* result = emit(elements).parts.front();
  builder.CreateStore(result, address(slots.front()));
  const Value next = index + 1;
  add_incoming(index, next, builder.GetInsertBlock());
  builder.CreateCondBr(any_element(next < model.width().elements()), loop, after);

  builder.SetInsertPoint(after);
  return reload(slots.front(), model);
}

Value call_libm(const std::string& function, llvm::ArrayRef<Value> operands) {
  const std::string name = operands.front().dtype == float32 ? function + "f" : function;
  return element_by_element(operands, [&](auto elements) { return call_function(name, elements); });
}

Value call_function(const std::string& function, llvm::ArrayRef<Value> operands) {
  const Value& model = operands.front();
  Builder& builder = *model.builder;
  llvm::Type* type = model.parts.front()->getType();
  const llvm::SmallVector<llvm::Type*, 3> parameters(operands.size(), type);
  const llvm::FunctionCallee callee = builder.module().getOrInsertFunction(
      function, llvm::FunctionType::get(type, parameters, /*isVarArg=*/false));
  Value result{&builder, model.dtype, {}};
  for (std::size_t i = 0; i < model.parts.size(); ++i) {
    llvm::SmallVector<llvm::Value*, 3> arguments;
    for (const Value& operand : operands) {
      arguments.push_back(operand.parts[i]);
    }
    llvm::CallInst* call = builder.CreateCall(callee, arguments);
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    result.parts.push_back(call);
  }
  return result;
}

Value start_phi(const Value& first, llvm::BasicBlock* from) {
  const auto make = [&](auto* part) { return first.builder->CreatePHI(part->getType(), 2); };
  Value phi = each_part(first.dtype, make, first);
  add_incoming(phi, first, from);
  return phi;
}

void add_incoming(const Value& phi, const Value& value, llvm::BasicBlock* from) {
  for (std::size_t i = 0; i < phi.parts.size(); ++i) {
    llvm::cast<llvm::PHINode>(phi.parts[i])->addIncoming(value.parts[i], from);
  }
}

}  // namespace frit::codegen
