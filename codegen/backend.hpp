#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/Support/CodeGen.h>

#include <optional>

#include "codegen/target.hpp"

namespace llvm {
class Module;
}  // namespace llvm

namespace frit::codegen {

/// Absent for a target whose backend is not linked in.
std::optional<llvm::DataLayout> data_layout(const Target& target);

/// Translates the module to an object file or to assembly. Several threads may do so at once.
llvm::SmallVector<char, 0> run_backend(llvm::Module& module, const Target& target,
                                       llvm::CodeGenFileType format);

}  // namespace frit::codegen
