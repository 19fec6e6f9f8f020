#pragma once

#include "codegen/builder.hpp"

// NumPy's exact division of integers and of floats. An integer divided by zero gives 0.

namespace frit::codegen {

/// Of floats.
Value divide(const Value& a, const Value& b);
Value floor_divide(const Value& a, const Value& b);
/// With the sign of b.
Value remainder(const Value& a, const Value& b);
/// With the sign of a.
Value fmod(const Value& a, const Value& b);

}  // namespace frit::codegen
