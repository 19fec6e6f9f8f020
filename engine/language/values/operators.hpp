#pragma once

#include <optional>

#include <frit/op.hpp>

#include "engine/language/values/value.hpp"

// The operators on values of any type: NumPy's where a tensor takes part, and otherwise Python's.
namespace frit::language {

Value unary(Op op, Value x);
Value binary(Op op, Value a, Value b);
Value compare(Op op, Value a, Value b);
bool contains(const Value& container, const Value& item);

/// Whether `binary` would repeat a list or a string, or fill in a template.
bool multiplies_length(Op op, const Value& a, const Value& b);

/// `target += value`: changes an array or a list in place, and returns what the target is bound to.
Value updated(Op op, Value target, Value value);

/// The same two for the operators of `operator_table`, where no op stands for `@`.
Value binary(std::optional<Op> op, Value a, Value b);
Value updated(std::optional<Op> op, Value target, Value value);

/// Appends the items of an iterable.
void extend(Values& items, Value more);

}  // namespace frit::language
