#pragma once

#include <doctest/doctest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <string>

namespace frit::codegen::testing {

/// Compiles a module, or its text, with LLVM's own command, which has the backends that frit does
/// not link.
template <class Module>
std::string assembly_from_llc(const Module& module) {
  llvm::SmallString<64> input;
  llvm::SmallString<64> output;
  int descriptor = -1;
  REQUIRE_FALSE(llvm::sys::fs::createTemporaryFile("frit", "ll", descriptor, input));
  const llvm::FileRemover input_remover(input);
  REQUIRE_FALSE(llvm::sys::fs::createTemporaryFile("frit", "s", output));
  const llvm::FileRemover output_remover(output);
  llvm::raw_fd_ostream(descriptor, /*shouldClose=*/true) << module;
  REQUIRE(llvm::sys::ExecuteAndWait(FRIT_LLC, {FRIT_LLC, input, "-o", output}) == 0);
  return (*llvm::MemoryBuffer::getFile(output))->getBuffer().str();
}

}  // namespace frit::codegen::testing
