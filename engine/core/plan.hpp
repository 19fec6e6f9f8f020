#pragma once

#include <vector>

#include "codegen/compile.hpp"
#include "engine/core/signature.hpp"
#include "ir/machine.hpp"
#include "ir/program.hpp"

namespace frit::engine {

class RunMemory;

/// A graph lowered for its exact shapes and strides, with its code.
class Plan {
public:
  explicit Plan(const Signature& signature);

  int frame_size() const { return program_.frame_size; }
  /// Whether running it can raise a fault, perhaps after storing part of an output.
  bool can_fail() const { return can_fail_; }
  /// Whether it is a write that goes on storing for too long to be waited for.
  bool is_slow_write() const { return is_slow_write_; }

  /// The frame holds what the graph's does, and has room for the temporaries. A write that has
  /// begun to store is not interrupted, unless it is slow: that one the caller must undo.
  void run(std::uint64_t* frame) const;

private:
  /// Throws if a mapped input changed while it was read.
  void check_files(const std::uint64_t* frame) const;
  void run_launch(int position, std::uint64_t* frame, RunMemory& memory) const;

  ir::Program program_;  // without its nests, which the code replaces
  std::vector<codegen::CompiledNest> code_;
  std::vector<ir::SharedReducer> reducers_;  // kept alive, as the signature has their addresses
  std::vector<int> input_slots_;
  int kernel_count_ = 0;
  bool can_fail_ = false;
  bool is_slow_write_ = false;
};

/// What code is being generated for. Tests shrink its caches, to treat small programs as large.
ir::Machine& machine();

/// Throws the error that a frame reports, if any.
void raise_fault(const std::uint64_t* frame);

}  // namespace frit::engine
