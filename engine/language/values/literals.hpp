#pragma once

#include <string>
#include <string_view>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// The int, float or complex that a number token stands for.
Value number_literal(std::string_view token);

struct StringToken {
  std::string_view body;  ///< between the quotes
  bool is_raw = false;
  bool is_formatted = false;
};
StringToken split_string_token(std::string_view token);
/// The text that a string's body stands for.
std::string string_text(std::string_view body, bool is_raw);
/// In UTF-8.
std::string character_with_code(Integer code);

/// Python's `int(text)` and `float(text)`.
Integer parse_integer(std::string_view text, int base = 10);
double parse_float(std::string_view text);

}  // namespace frit::language
