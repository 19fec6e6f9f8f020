#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/Support/CodeGen.h>
#include <llvm/TargetParser/Triple.h>

#include <optional>
#include <string>
#include <type_traits>

#include "codegen/target.hpp"

namespace llvm {
class Module;
}  // namespace llvm

namespace frit::codegen {

/// As LLVM's functions take it, which before version 21 is as text.
inline auto triple_of(const Target& target) {
  return std::conditional_t<(LLVM_VERSION_MAJOR >= 21), llvm::Triple, std::string>(target.triple);
}

/// Absent for a target whose backend is not linked in.
std::optional<llvm::DataLayout> data_layout(const Target& target);

/// Translates the module to an object file or to assembly. Several threads may do so at once.
llvm::SmallVector<char, 0> run_backend(llvm::Module& module, const Target& target,
                                       llvm::CodeGenFileType format);

}  // namespace frit::codegen
