#pragma once

#include <string>

#include "codegen/target.hpp"
#include "ir/nest.hpp"

namespace llvm {
class Module;
}

namespace frit::codegen {

/// Adds the nest to the module as an `ir::NestFunction`.
void emit_nest(const ir::Nest& nest, const std::string& name, llvm::Module& module,
               const Target& target);

}  // namespace frit::codegen
