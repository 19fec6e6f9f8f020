#pragma once

#include "ir/vectorize.hpp"

namespace frit::ir {

/// A call of a routine on buffers, or on numbers in the frame.
struct Call {
  struct Operand {
    int slot = 0;
    bool is_number = false;
    DType dtype = float64;
    std::int64_t offset = 0;
    Dims strides;
  };

  const Routine* routine = nullptr;
  Shape shape;
  std::vector<Operand> operands;
  int result_slot = 0;
};

/// One call of a nest for each task, or else one of a routine.
struct Launch {
  std::optional<Call> call;
  Nest nest;
  std::vector<std::int64_t> arguments;
  std::int64_t tasks = 1;
  bool is_worth_threads = false;
  std::int64_t scratch_bytes = 0;  ///< for each thread
  /// It completes an earlier launch, as part of its kernel: it merges partial results, or fills
  /// edges.
  bool finishes_kernel = false;

  std::int64_t value(Quantity quantity) const {
    return quantity.is_argument ? arguments[quantity.value] : quantity.value;
  }
};

/// Shares the loops out into tasks, and moves all that the code need not know into arguments.
Launch make_launch(const Dataflow& flow, Schedule schedule, const Estimate& estimate,
                   Specialization specialization, const Machine& machine);

}  // namespace frit::ir
