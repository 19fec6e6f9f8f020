#pragma once

#include <frit/views.hpp>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// The language's `describe`: a record of an array's statistics, or a table of a table's.
Value describe(Value x, const Axes& axes);

}  // namespace frit::language
