#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/language/source.hpp"

namespace frit::language {

enum class TokenKind : std::uint8_t {
  name,
  keyword,
  symbol,
  number,
  string,
  newline,
  indent,
  dedent,
  end,
};

struct Token {
  TokenKind kind;
  Span span;
  std::string_view text;
};

/// Splits the text as Python does. Every statement is followed by a newline, every indent is
/// matched by a dedent, brackets are balanced, and the last token is `end`.
std::vector<Token> tokenize(const Source& source);

}  // namespace frit::language
