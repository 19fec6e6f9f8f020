#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace frit::language {

/// Whether the byte is the second or a later one of a UTF-8 character.
inline bool is_continuation_byte(char byte) {
  return (byte & 0xc0) == 0x80;
}

inline std::size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation_byte);
}

/// Of a text that is not empty.
inline std::string_view first_character(std::string_view text) {
  return {text.begin(), std::find_if_not(text.begin() + 1, text.end(), is_continuation_byte)};
}

}  // namespace frit::language
