#pragma once

#include <span>

#include "ir/dataflow.hpp"
#include "ir/expansion.hpp"

namespace frit::ir {

/// What combines a reduction's accumulators with those of the elements that follow them.
std::shared_ptr<const Function> step_of(const Node& reduction);

/// Turns one instance of a reduction into folds: over the elements of a block, over the blocks, and
/// over the outer reduced axes. `steps` holds the operands for each unrolled step. A partial's
/// blocks are its `outermost` loop, which no fold goes around.
Expressions accumulate(Dataflow& flow, const Node& reduction, std::vector<Expressions> steps,
                       std::span<const VariableId> loops, Specialization specialization,
                       std::optional<VariableId> outermost = {});

}  // namespace frit::ir
