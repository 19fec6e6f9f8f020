#pragma once

#include <string>
#include <string_view>

#include "engine/language/value.hpp"

namespace frit::language {

/// The int, float or complex that a number token stands for.
Value number_literal(std::string_view token);
/// The text that a string token, with its prefix and quotes, stands for.
std::string string_literal(std::string_view token);

/// Python's `int(text)` and `float(text)`.
Integer parse_integer(std::string_view text, int base = 10);
double parse_float(std::string_view text);

}  // namespace frit::language
