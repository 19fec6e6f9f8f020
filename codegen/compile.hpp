#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "codegen/target.hpp"
#include "ir/nest.hpp"

namespace frit::codegen {

class Code;

struct CompiledNest {
  ir::NestFunction function = nullptr;
  std::shared_ptr<const Code> code;  ///< keeps the function alive
};

/// Compiles the nests together, which takes less time than one by one.
std::vector<CompiledNest> compile(std::span<const ir::Nest* const> nests, const Target& target);

/// The LLVM IR of the nests, verified.
std::string llvm_text(std::span<const ir::Nest* const> nests, const Target& target);
std::string assembly_text(std::span<const ir::Nest* const> nests, const Target& target);

}  // namespace frit::codegen
