#pragma once

#include "codegen/builder.hpp"

namespace frit::codegen {

/// Converts as `Scalar::cast` does: rounded once, and from float to integer saturating, NaN as 0.
Value cast(const Value& x, DType to);

}  // namespace frit::codegen
