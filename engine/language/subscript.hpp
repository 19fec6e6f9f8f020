#pragma once

#include "engine/language/value.hpp"

namespace frit::language {

/// `start:stop:step`, each an integer or None.
Slice slice_of(Value start, Value stop, Value step);

/// `container[key]`.
Value get_item(Value container, const Value& key);
/// `container[key] = value`.
void set_item(const Value& container, const Value& key, Value value);

/// Whether `item`, which `get_item` gave, is the container's own memory, so that updating it in
/// place leaves nothing to store.
bool is_view_into(const Value& item, const Value& container);

}  // namespace frit::language
