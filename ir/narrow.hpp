#pragma once

#include "ir/ranges.hpp"

namespace frit::ir {

/// Does integer arithmetic in 16 or 32 bits where the values fit them, or where only those bits of
/// the result are used. A vector then holds more elements.
Dataflow narrow_integers(const Dataflow& flow, Ranges& ranges);

}  // namespace frit::ir
