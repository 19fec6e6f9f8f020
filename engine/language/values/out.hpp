#pragma once

#include "engine/language/values/value.hpp"

// NumPy's `out=`. Each function writes the result there, unless it is None, and returns what the
// call gives.
namespace frit::language {

/// Of an elementwise function: the result is broadcast, and may not be of a higher kind.
Value deliver(Tensor result, Value out);

/// Of a reduction: the result must have the very shape, and may have any dtype.
Value store_result(Tensor result, Value out);

}  // namespace frit::language
