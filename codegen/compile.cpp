#include "codegen/compile.hpp"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

#include "codegen/emit.hpp"
#include "codegen/jit.hpp"
#include "codegen/stagger.hpp"
#include "ir/error.hpp"
#include "ir/verify.hpp"

namespace frit::codegen {
namespace {

std::string function_name(std::size_t position) {
  return "nest" + std::to_string(position);
}

/// LLVM's backend may abort on malformed IR, so a fault of the emitter must end here.
std::unique_ptr<llvm::Module> emit_module(std::span<const ir::Nest* const> nests,
                                          llvm::LLVMContext& context, const Target& target) {
  std::unique_ptr<llvm::Module> module = make_module(context, target);
  for (std::size_t position = 0; position < nests.size(); ++position) {
    ir::verify(*nests[position]);
    emit_nest(*nests[position], function_name(position), *module, target);
    // With fewer registers, what staggering spills costs more than it gains.
    if (target.vector_registers >= 32) {
      stagger(*module->getFunction(function_name(position)));
    }
  }
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(*module, &stream)) {
    fail("internal error: frit generated invalid LLVM IR: {}", problems);
  }
  return module;
}

}  // namespace

std::vector<CompiledNest> compile(std::span<const ir::Nest* const> nests, const Target& target) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  const std::shared_ptr<const Code> code = link(*emit_module(nests, context, target), target);
  std::vector<CompiledNest> compiled;
  compiled.reserve(nests.size());
  for (std::size_t position = 0; position < nests.size(); ++position) {
    compiled.push_back(
        {reinterpret_cast<ir::NestFunction>(code->address(function_name(position))), code});
  }
  return compiled;
}

std::string llvm_text(std::span<const ir::Nest* const> nests, const Target& target) {
  llvm::LLVMContext context;
  std::string text;
  llvm::raw_string_ostream(text) << *emit_module(nests, context, target);
  return text;
}

std::string assembly_text(std::span<const ir::Nest* const> nests, const Target& target) {
  llvm::LLVMContext context;
  return assembly(*emit_module(nests, context, target), target);
}

}  // namespace frit::codegen
