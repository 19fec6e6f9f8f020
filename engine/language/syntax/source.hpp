#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace frit::language {

/// A range of bytes in a program's text.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Source {
  std::string name;
  std::string text;

  std::string_view at(Span span) const;
  /// Of its start, both from 1. Columns count characters.
  std::pair<int, int> line_and_column(Span span) const;
  /// `name:line:column`.
  std::string position(Span span) const;
};

/// An error that has been given its place in the program. It is not an `Error`, so that it passes
/// the handlers of enclosing expressions, and the innermost place is the one shown.
struct ProgramError {
  ProgramError(const Source& source, Span place, std::string_view reason);

  void add_caller(const Source& source, Span call);

  Span span;
  std::string cause;
  std::string message;  ///< with the position, the line and the callers
  int callers = 0;
  bool needs_more_text = false;  ///< the text ended inside a bracket or a string
};

}  // namespace frit::language
