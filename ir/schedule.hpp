#pragma once

#include <vector>

#include "ir/dataflow.hpp"

namespace frit::ir {

/// A task's memory for one value at each step of a loop.
struct ScratchRow {
  ExpressionId expression = 0;
  VariableId variable = 0;
  std::optional<VariableId> block;  ///< it holds just the current block of this variable
  int width = 1;                  ///< the elements at each step, where an outer loop is on vectors
  bool is_for_each_lane = false;  ///< those are whole rows, one after another
};

/// Loops around a dataflow's expressions. Steps name its locations as their addresses.
struct Schedule {
  std::vector<Step> body;
  std::vector<Loop> loops;
  std::vector<ScratchRow> scratch_rows;
};

/// Computes each expression in the outermost scope that binds its variables, merges loops over one
/// variable unless one needs another's result, and keeps costly values between them in scratch.
Schedule schedule(const Dataflow& flow);

/// What it takes to compute the expression once, its operands aside.
int cost_of(const Expression& expression);

}  // namespace frit::ir
