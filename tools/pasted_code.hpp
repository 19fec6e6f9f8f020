#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

// Code as it is copied from manuals and from other prompts.
namespace frit::command {

/// At least one line, whichever way they end.
std::deque<std::string> lines_of(std::string_view text);

/// The rest of a line that starts with one of Python's or IPython's prompts for a statement.
std::optional<std::string_view> after_first_prompt(std::string_view line);
/// The same with any of their prompts.
std::optional<std::string_view> after_any_prompt(std::string_view line);

/// The lines of the text; of a transcript, those that were typed, without their prompts.
std::deque<std::string> code_lines(std::string_view text);

std::size_t indentation_of(std::string_view line);
bool is_blank(std::string_view line);

}  // namespace frit::command
