#pragma once

#include <string>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// What `print` shows.
std::string str(const Value& value);
/// What is shown for an item of a list.
std::string repr(const Value& value);

}  // namespace frit::language
