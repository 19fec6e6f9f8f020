#include "pasted_code.hpp"

#include <algorithm>

namespace frit::command {
namespace {

std::optional<std::string_view> after(std::string_view line, std::string_view prompt) {
  line.remove_prefix(indentation_of(line));
  if (line == prompt) {
    return "";
  }
  if (line.starts_with(prompt) && line[prompt.size()] == ' ') {
    return line.substr(prompt.size() + 1);
  }
  return std::nullopt;
}

}  // namespace

std::deque<std::string> lines_of(std::string_view text) {
  std::deque<std::string> lines(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\n' && text[at] != '\r') {
      lines.back() += text[at];
      continue;
    }
    // A terminal may swap the two.
    at += text.substr(at, 2) == "\r\n" || text.substr(at, 2) == "\n\r" ? 1 : 0;
    lines.emplace_back();
  }
  return lines;
}

std::optional<std::string_view> after_first_prompt(std::string_view line) {
  line.remove_prefix(indentation_of(line));
  constexpr std::string_view numbered = "In [";
  const std::size_t end = line.find_first_not_of("0123456789", numbered.size());
  if (line.starts_with(numbered) && end != std::string_view::npos) {
    return after(line.substr(end), "]:");
  }
  return after(line, ">>>");
}

std::optional<std::string_view> after_any_prompt(std::string_view line) {
  for (const auto& code : {after_first_prompt(line), after(line, "..."), after(line, "...:")}) {
    if (code) {
      return code;
    }
  }
  return std::nullopt;
}

std::deque<std::string> code_lines(std::string_view text) {
  std::deque<std::string> lines = lines_of(text);
  const auto first = std::ranges::find_if_not(lines, is_blank);
  if (first == lines.end() || !after_first_prompt(*first)) {
    return lines;
  }
  std::deque<std::string> typed;
  bool is_output = false;  // which may have `...` of its own
  for (const std::string& line : lines) {
    const auto code = is_output ? after_first_prompt(line) : after_any_prompt(line);
    is_output = !code;
    if (code) {
      typed.emplace_back(*code);
    }
  }
  if (is_output) {
    typed.emplace_back();
  }
  return typed;
}

std::size_t indentation_of(std::string_view line) {
  return std::min(line.find_first_not_of(" \t"), line.size());
}

bool is_blank(std::string_view line) {
  return indentation_of(line) == line.size();
}

}  // namespace frit::command
