#include "engine/language/syntax/source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/language/values/utf8.hpp"

namespace frit::language {
namespace {

constexpr std::size_t context_bytes = 100;
constexpr int max_callers_shown = 5;

std::size_t line_start(std::string_view text, std::size_t offset) {
  return text.substr(0, offset).rfind('\n') + 1;
}

// The line, or the part of a long one around the span, with a caret under the span.
std::string excerpt(std::string_view text, Span span) {
  const std::size_t start = line_start(text, span.begin);
  const std::size_t stop = std::min(text.find_first_of("\r\n", span.begin), text.size());
  std::size_t first = span.begin - std::min(span.begin - start, context_bytes);
  std::size_t last = std::min(stop, span.begin + context_bytes);
  while (first < span.begin && is_continuation_byte(text[first])) {
    ++first;
  }
  while (last < stop && is_continuation_byte(text[last])) {
    ++last;
  }

  std::string shown(text.substr(first, last - first));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  const std::string_view lead = first > start ? "..." : "";
  const std::size_t indent = lead.size() + count_characters(text.substr(first, span.begin - first));
  const std::size_t width =
      count_characters(text.substr(span.begin, std::min<std::size_t>(span.end, last) - span.begin));
  return fmt::format("    {}{}{}\n    {}{:~<{}}", lead, shown, last < stop ? "..." : "",
                     std::string(indent, ' '), '^', width);
}

}  // namespace

std::string_view Source::at(Span span) const {
  return std::string_view(text).substr(span.begin, span.end - span.begin);
}

std::pair<int, int> Source::line_and_column(Span span) const {
  const std::string_view before = at({0, span.begin});
  return {std::ranges::count(before, '\n') + 1,
          count_characters(before.substr(line_start(text, span.begin))) + 1};
}

std::string Source::position(Span span) const {
  const auto [line, column] = line_and_column(span);
  return fmt::format("{}:{}:{}", name, line, column);
}

ProgramError::ProgramError(const Source& source, Span place, std::string_view reason)
    : span(place),
      cause(reason),
      message(fmt::format("{}: error: {}\n{}", source.position(span), cause,
                          excerpt(source.text, span))) {}

void ProgramError::add_caller(const Source& source, Span call) {
  if (++callers <= max_callers_shown) {
    message += fmt::format("\n  called from {}", source.position(call));
  } else if (callers == max_callers_shown + 1) {
    message += "\n  ...";
  }
}

}  // namespace frit::language
