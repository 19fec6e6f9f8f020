#pragma once

#include <span>

#include "codegen/compile.hpp"
#include "engine/core/run_memory.hpp"
#include "ir/program.hpp"

namespace frit::engine {

/// One run of one of a program's nests, together with those that feed it.
class LaunchRun {
public:
  /// `code` is by launch.
  LaunchRun(const ir::Program& program, std::span<const codegen::CompiledNest> code, int launch,
            std::uint64_t* frame, RunMemory& memory)
      : program_(program), code_(code), launch_(launch), frame_(frame), memory_(memory) {}

  /// Runs every task, on the pool if that is worthwhile.
  void run() const;
  /// Allocates all that this thread needs for any of the tasks.
  void reserve() const;

private:
  /// On any thread, and in any order. A task that follows the one before it on the same thread
  /// finds its windows already filled.
  void run_task(std::int64_t task) const;
  void share_out_write() const;
  void call(int launch, std::uint64_t* frame, std::int64_t task, ir::StepRange steps) const;
  void run_in_bands(std::int64_t task, ir::StepRange steps) const;

  const ir::Program& program_;
  std::span<const codegen::CompiledNest> code_;
  int launch_;
  std::uint64_t* frame_;
  RunMemory& memory_;
};

}  // namespace frit::engine
