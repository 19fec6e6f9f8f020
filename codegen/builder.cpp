#include "codegen/builder.hpp"

#include <llvm/IR/Module.h>

namespace frit::codegen {

Width Value::width() const {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(parts.front()->getType());
  return {vector != nullptr ? static_cast<int>(vector->getNumElements()) : 1,
          static_cast<int>(parts.size())};
}

Builder::Builder(llvm::Module& module, const Target& target)
    : IRBuilder(module.getContext()), module_(module), target_(target) {}

llvm::Type* Builder::type(DType dtype, int lanes) {
  llvm::Type* element = nullptr;
  switch (dtype) {
    case bool_: element = getInt1Ty(); break;
    case float32: element = getFloatTy(); break;
    case float64: element = getDoubleTy(); break;
    default: element = getIntNTy(8 * itemsize(dtype));
  }
  return lanes == 1 ? element : llvm::FixedVectorType::get(element, lanes);
}

Value Builder::constant(Scalar value, Width width) {
  llvm::Type* element = type(value.dtype());
  llvm::Value* bits = getIntN(element->getScalarSizeInBits(), value.bits());
  return splat({this, value.dtype(), {CreateBitCast(bits, element)}}, width);
}

Value Builder::splat(const Value& value, Width width) {
  llvm::Value* part = value.parts.front();
  if (width.lanes > 1) {
    auto* known = llvm::dyn_cast<llvm::Constant>(part);
    part = known != nullptr
               ? llvm::ConstantVector::getSplat(llvm::ElementCount::getFixed(width.lanes), known)
               : CreateVectorSplat(width.lanes, part);
  }
  Value result{this, value.dtype, {}};
  result.parts.assign(width.parts, part);
  return result;
}

llvm::BasicBlock* Builder::block(const llvm::Twine& name) {
  return llvm::BasicBlock::Create(getContext(), name, GetInsertBlock()->getParent());
}

llvm::Value* Builder::stack_slot(llvm::Type* type) {
  llvm::BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

}  // namespace frit::codegen
