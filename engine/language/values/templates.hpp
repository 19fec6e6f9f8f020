#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/language/values/value.hpp"

// Strings with places for values: f-strings, `str.format` and `%`.
namespace frit::language {

/// Some text, and then perhaps `{source!conversion:spec}`. The views are into the template.
struct Field {
  std::string_view text;
  bool has_value = false;
  std::string_view source;
  char conversion = 0;    ///< 'r', 's' or 0
  std::string_view spec;  ///< itself a template
};

std::vector<Field> fields_of(std::string_view text);

/// The text that a field gives for this value.
std::string filled_field(const Value& value, char conversion, std::string_view spec);

/// `text.format(...)`.
std::string fill_braces(std::string_view text, const Values& values, const Dict& named);
/// `text % values`.
std::string fill_percents(std::string_view text, const Value& values);

}  // namespace frit::language
