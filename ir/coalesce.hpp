#pragma once

#include "ir/dataflow.hpp"

namespace frit::ir {

/// Has a short innermost loop take over the steps of the loop around it, where every address runs
/// on from one into the other. The graph cannot show this where a join or a computed operand lies
/// between, as with the pixels and channels of a padded image.
Dataflow coalesce(Dataflow flow);

}  // namespace frit::ir
