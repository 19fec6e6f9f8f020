#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <frit/op.hpp>

#include "codegen/builder.hpp"

namespace frit::codegen::math {

/// A math function of float32 or float64. docs/math.md gives the methods and their accuracy.
Value emit(Op op, llvm::ArrayRef<Value> operands);

}  // namespace frit::codegen::math
