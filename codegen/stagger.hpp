#pragma once

#include <llvm/IR/Function.h>

namespace frit::codegen {

/// Has each vector in flight follow a few steps behind the one before. In lockstep they all want
/// the same execution unit at once, and a CPU looks too few instructions ahead to find other work.
void stagger(llvm::Function& function);

}  // namespace frit::codegen
