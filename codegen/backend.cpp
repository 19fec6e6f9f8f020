#include "codegen/backend.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>

#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "ir/error.hpp"

namespace frit::codegen {
namespace {

const llvm::Target* find_backend(const Target& target) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  std::string ignored;
  return llvm::TargetRegistry::lookupTarget(triple_of(target), ignored);
}

std::unique_ptr<llvm::TargetMachine> make_machine(const Target& target) {
  const llvm::Target* backend = find_backend(target);
  if (backend == nullptr) {
    fail("this build of frit cannot generate machine code for {}", target.triple);
  }
  return std::unique_ptr<llvm::TargetMachine>(
      backend->createTargetMachine(triple_of(target), target.cpu, target.features, {},
                                   llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

/// The loan of a TargetMachine, which is slow to set up and serves one thread at a time.
class Machine {
public:
  explicit Machine(const Target& target) : key_(target.triple + target.cpu + target.features) {
    {
      const std::lock_guard lock(pool().mutex);
      if (auto found = pool().idle.extract(key_)) {
        machine_ = std::move(found.mapped());
        return;
      }
    }
    machine_ = make_machine(target);
  }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() {
    const std::lock_guard lock(pool().mutex);
    pool().idle.emplace(std::move(key_), std::move(machine_));
  }

  llvm::TargetMachine* operator->() const { return machine_.get(); }

private:
  struct Pool {
    std::mutex mutex;
    std::multimap<std::string, std::unique_ptr<llvm::TargetMachine>> idle;
  };

  /// Never destroyed, since another thread or a static destructor may compile during exit.
  static Pool& pool() {
    static Pool& instance = *new Pool;
    return instance;
  }

  std::string key_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

std::size_t count_vector_constants(const llvm::Module& module) {
  llvm::SmallPtrSet<const llvm::Value*, 32> constants;
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::Value* operand : instruction.operand_values()) {
        if (llvm::isa<llvm::ConstantDataVector>(operand)) {
          constants.insert(operand);
        }
      }
    }
  }
  return constants.size();
}

/// The passes that take time without making kernels faster.
std::vector<llvm::StringRef> passes_to_skip(const llvm::Module& module, const Target& target) {
  std::vector<llvm::StringRef> passes{
      // Kernels arrive with common subexpressions shared and their loops in final form.
      "machine-cse", "loop-reduce", "canon-freeze", "consthoist", "x86-optimize-LEAs",
      // They also arrive interleaved, and the CPU reorders the rest.
      "machine-scheduler", "post-RA-sched", "postmisched", "lrshrink",
      // These are for scalar code full of branches and calls, or for debug information.
      "mergeicmps", "expand-memcmp", "partially-inline-libcalls", "replace-with-veclib", "tlshoist",
      "early-tailduplication", "tailduplication", "x86-cmov-conversion", "x86-cf-opt",
      "shrink-wrap", "postra-machine-sink", "livedebugvalues"};
  // Hoisting more constants than there are registers only has the allocator put them back, slowly.
  if (std::cmp_greater(count_vector_constants(module), target.vector_registers)) {
    passes.insert(passes.end(), {"early-machinelicm", "machinelicm"});
  }
  return passes;
}

/// Leaves passes out without touching LLVM's global options, which the host program may share.
class FilteredPipeline : public llvm::legacy::PassManager {
public:
  explicit FilteredPipeline(std::vector<llvm::StringRef> skipped) : skipped_(std::move(skipped)) {}

  void add(llvm::Pass* pass) override {
    const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
    if (info != nullptr && llvm::is_contained(skipped_, info->getPassArgument())) {
      delete pass;
    } else {
      PassManager::add(pass);
    }
  }

private:
  std::vector<llvm::StringRef> skipped_;
};

void set_attributes(llvm::Module& module, const Target& target) {
  // Without these, a CPU that prefers 256-bit vectors has each 512-bit one split in two.
  const std::string vector_bits = std::to_string(8 * target.vector_bytes);
  const bool spills = std::cmp_greater(2 * count_vector_constants(module), target.vector_registers);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) {
      function.addFnAttr("min-legal-vector-width", vector_bits);
      function.addFnAttr("prefer-vector-width", vector_bits);
      function.setDoesNotThrow();
      // Without a frame pointer, the stack is not aligned and spilled vectors straddle cache lines.
      if (spills) {
        function.addFnAttr("frame-pointer", "all");
      }
    }
  }
}

}  // namespace

std::optional<llvm::DataLayout> data_layout(const Target& target) {
  if (find_backend(target) == nullptr) {
    return std::nullopt;
  }
  return Machine(target)->createDataLayout();
}

llvm::SmallVector<char, 0> run_backend(llvm::Module& module, const Target& target,
                                       llvm::CodeGenFileType format) {
  set_attributes(module, target);
  const Machine machine(target);
  llvm::SmallVector<char, 0> output;
  {
    // Assembly is flushed when the pipeline is destroyed.
    llvm::raw_svector_ostream stream(output);
    FilteredPipeline pipeline(passes_to_skip(module, target));
    if (machine->addPassesToEmitFile(pipeline, stream, nullptr, format)) {
      fail("LLVM cannot write machine code for {}", target.triple);
    }
    pipeline.run(module);
  }
  return output;
}

}  // namespace frit::codegen
