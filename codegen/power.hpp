#pragma once

#include "codegen/builder.hpp"

namespace frit::codegen {

/// `base ** exponent` for integers and floats, with multiplications where the exponent is a
/// suitable constant. A constant 0.5 means `sqrt`. A negative integer exponent counts as unsigned.
Value power(const Value& base, const Value& exponent);

}  // namespace frit::codegen
