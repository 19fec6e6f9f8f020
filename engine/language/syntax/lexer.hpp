#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/language/syntax/source.hpp"

namespace frit::language {

inline constexpr auto keywords = std::to_array<std::string_view>(
    {"False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
     "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
     "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
     "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"});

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
/// The same for part of the text, as if it stood in brackets.
std::vector<Token> tokenize_expression(const Source& source, Span span);

}  // namespace frit::language
