#pragma once

#include <memory>
#include <string>

#include "codegen/target.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace frit::codegen {

/// Machine code in this process. It is freed with the last reference to it.
class Code {
public:
  virtual ~Code() = default;
  virtual void* address(const std::string& function) const = 0;
};

/// An empty module with the target's triple and data layout.
std::unique_ptr<llvm::Module> make_module(llvm::LLVMContext& context, const Target& target);

/// Compiles and links the module. Several threads may do so at once.
std::shared_ptr<const Code> link(llvm::Module& module, const Target& target);

std::string assembly(llvm::Module& module, const Target& target);

}  // namespace frit::codegen
