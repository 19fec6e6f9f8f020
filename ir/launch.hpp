#pragma once

#include "ir/vectorize.hpp"

namespace frit::ir {

/// One call of a nest for each task.
struct Launch {
  Nest nest;
  std::vector<std::int64_t> arguments;
  std::int64_t tasks = 1;
  bool is_worth_threads = false;
  std::int64_t scratch_bytes = 0;  ///< for each thread
  /// It only completes the reductions of the launch before it, and is part of the same kernel.
  bool finishes_kernel = false;

  std::int64_t value(Quantity quantity) const {
    return quantity.is_argument ? arguments[quantity.value] : quantity.value;
  }
};

/// Shares the loops out into tasks, and moves all that the code need not know into arguments.
Launch make_launch(const Dataflow& flow, Schedule schedule, const Estimate& estimate,
                   Specialization specialization, const Machine& machine);

}  // namespace frit::ir
