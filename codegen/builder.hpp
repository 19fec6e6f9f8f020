#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/IRBuilder.h>

#include <frit/scalar.hpp>

#include "codegen/target.hpp"

namespace frit::codegen {

class Builder;

/// How many elements are handled at once: `parts` LLVM vectors of `lanes` elements. Operations
/// alternate between the parts, which hides their latency. One lane is an LLVM scalar.
struct Width {
  int lanes = 1;
  int parts = 1;

  int elements() const { return lanes * parts; }
  bool operator==(const Width&) const = default;
};

/// Elements in registers. A bool is an i1, and a 16-bit float is its bits in an i16.
struct Value {
  Builder* builder = nullptr;
  DType dtype = float64;
  llvm::SmallVector<llvm::Value*, 4> parts;

  Width width() const;
};

class Builder : public llvm::IRBuilder<> {
public:
  Builder(llvm::Module& module, const Target& target);

  llvm::Module& module() const { return module_; }
  const Target& target() const { return target_; }

  llvm::Type* type(DType dtype, int lanes = 1);
  Value constant(Scalar value, Width width = {});
  /// A one-element value in every lane. A constant stays a constant.
  Value splat(const Value& value, Width width);
  /// A new block in the current function.
  llvm::BasicBlock* block(const llvm::Twine& name);
  /// Stack memory, reserved once at the function's entry.
  llvm::Value* stack_slot(llvm::Type* type);

private:
  llvm::Module& module_;
  const Target& target_;
};

}  // namespace frit::codegen
