#pragma once

#include <span>

#include <frit/op.hpp>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// Applies an elementwise function, taking the values.
Value apply_to_values(Op op, std::span<Value> values);
Value apply_to_values(Op op, Value& a, Value& b);

}  // namespace frit::language
