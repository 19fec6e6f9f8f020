#pragma once

#include "ir/dataflow.hpp"
#include "ir/machine.hpp"

namespace frit::ir {

/// The same values from fewer or cheaper instructions, by what is known of each expression: the
/// range of an integer, or that a float needs no rounding.
Dataflow cheapen(const Dataflow& flow, const Machine& machine);

}  // namespace frit::ir
