#pragma once

#include <frit/indexing.hpp>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// `start:stop:step`, each an integer or None.
Slice slice_of(Value start, Value stop, Value step);

/// What one index of an array means.
Key tensor_key(Value part);

/// `container[key]`.
Value get_item(Value container, Value key);
/// `container[key] = value`.
void set_item(const Value& container, Value key, Value value);

/// Whether `container[key]` picks from an array by an index array, a list or a mask.
bool is_selection(const Value& container, const Value& key);
Selection selection_of(Tensor tensor, Value key);

}  // namespace frit::language
