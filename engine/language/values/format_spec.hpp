#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// Python's `[[fill]align][sign][z][#][0][width][grouping][.precision][type]`. An absent character
/// is 0.
struct FormatSpec {
  std::string fill = " ";
  char align = 0;
  char sign = 0;
  bool drops_negative_zero = false;
  bool is_alternate = false;
  bool pads_with_zeros = false;
  int width = 0;
  char grouping = 0;
  std::optional<int> precision;
  char type = 0;
};

/// Refuses a width or a precision that is too large.
int checked_count(Integer count);
/// Takes a width or a precision off the front of the text, if it starts with one.
std::optional<int> take_count(std::string_view& text);
/// Takes the first character if it is one of the choices; otherwise gives 0.
char take_one_of(std::string_view& text, std::string_view choices);

std::string formatted(const Value& value, const FormatSpec& spec);
/// Python's `format`.
std::string formatted(const Value& value, std::string_view spec);

}  // namespace frit::language
