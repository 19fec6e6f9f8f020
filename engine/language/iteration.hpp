#pragma once

#include <cstdint>
#include <optional>

#include "engine/language/value.hpp"

namespace frit::language {

/// Python's `len`, of whatever has one.
std::optional<std::int64_t> length(const Value& value);

/// Python's `iter`. Like Python's, it sees changes made to a list or an array on the way.
Iterator iterate(Value iterable);

/// Each UTF-8 character as a string.
Values characters(const std::string& text);

}  // namespace frit::language
