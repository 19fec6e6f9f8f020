#include "codegen/jit.hpp"

#include <dlfcn.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ExecutorProcessControl.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>

// Later versions of LLVM moved these out of the headers above.
#if __has_include(<llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>)
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#endif
#if __has_include(<llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>)
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#endif

#include <atomic>
#include <map>

#include "codegen/backend.hpp"
#include "ir/error.hpp"

// Kernels find SLEEF by name. One reference keeps the linker from dropping the library as unused.
extern "C" double Sleef_tan_u10(double);
[[gnu::used, gnu::retain]] static const auto sleef_reference = &Sleef_tan_u10;

namespace frit::codegen {
namespace {

namespace orc = llvm::orc;

void require(llvm::Error error) {
  if (error) {
    fail("cannot link a kernel: {}", llvm::toString(std::move(error)));
  }
}

template <class T>
T require(llvm::Expected<T> result) {
  require(result.takeError());
  return std::move(*result);
}

/// Resolves calls to SLEEF and the C library. Unlike a search of the whole process, RTLD_DEFAULT
/// also sees frit's own dependencies when frit was loaded privately, as a plug-in is.
class LibrarySymbols : public orc::DefinitionGenerator {
public:
  llvm::Error tryToGenerate(orc::LookupState&, orc::LookupKind, orc::JITDylib& library,
                            orc::JITDylibLookupFlags, const orc::SymbolLookupSet& wanted) override {
    orc::SymbolMap found;
    for (const auto& [symbol, flags] : wanted) {
      if (void* address = dlsym(RTLD_DEFAULT, (*symbol).str().c_str())) {
        found[symbol] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
      }
    }
    return found.empty() ? llvm::Error::success()
                         : library.define(orc::absoluteSymbols(std::move(found)));
  }
};

struct Linker {
  orc::ExecutionSession session{require(orc::SelfExecutorProcessControl::Create())};
  orc::ObjectLinkingLayer layer{session};
  std::atomic<std::uint64_t> libraries_made = 0;

  /// Never destroyed, since static objects may hold code until the process ends.
  static Linker& instance() {
    static Linker& linker = *new Linker;
    return linker;
  }
};

/// Each module has a library of its own, so names never clash and it can be freed alone.
class LinkedCode : public Code {
public:
  LinkedCode()
      : library_(linker_.session.createBareJITDylib(std::to_string(linker_.libraries_made++))) {
    library_.addGenerator(std::make_unique<LibrarySymbols>());
  }
  LinkedCode(const LinkedCode&) = delete;
  LinkedCode& operator=(const LinkedCode&) = delete;
  ~LinkedCode() override {
    llvm::consumeError(linker_.session.removeJITDylib(library_));
    linker_.session.getSymbolStringPool()->clearDeadEntries();
  }

  void load(llvm::SmallVector<char, 0> object, const std::vector<std::string>& functions) {
    require(linker_.layer.add(library_, std::make_unique<llvm::SmallVectorMemoryBuffer>(
                                            std::move(object), /*RequiresNullTerminator=*/false)));
    for (const std::string& function : functions) {
      const auto symbol = require(linker_.session.lookup({&library_}, function));
      addresses_[function] = symbol.getAddress().toPtr<void*>();
    }
  }

  void* address(const std::string& function) const override {
    const auto found = addresses_.find(function);
    if (found == addresses_.end()) {
      fail("the compiled code has no function '{}'", function);
    }
    return found->second;
  }

private:
  Linker& linker_ = Linker::instance();
  orc::JITDylib& library_;
  std::map<std::string, void*> addresses_;
};

std::vector<std::string> exported_functions(const llvm::Module& module) {
  std::vector<std::string> names;
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration() && function.hasExternalLinkage()) {
      names.push_back(function.getName().str());
    }
  }
  return names;
}

}  // namespace

std::unique_ptr<llvm::Module> make_module(llvm::LLVMContext& context, const Target& target) {
  auto module = std::make_unique<llvm::Module>("frit", context);
  module->setTargetTriple(triple_of(target));
  if (const auto layout = data_layout(target)) {
    module->setDataLayout(*layout);
  }
  return module;
}

std::shared_ptr<const Code> link(llvm::Module& module, const Target& target) {
  auto code = std::make_shared<LinkedCode>();
  code->load(run_backend(module, target, llvm::CodeGenFileType::ObjectFile),
             exported_functions(module));
  return code;
}

std::string assembly(llvm::Module& module, const Target& target) {
  const auto text = run_backend(module, target, llvm::CodeGenFileType::AssemblyFile);
  return {text.begin(), text.end()};
}

}  // namespace frit::codegen
