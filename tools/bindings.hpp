#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <frit/language.hpp>

// What a program is given on the command line, and what it gives back.
namespace frit::command {

/// Whether an argument has the form NAME=VALUE.
bool is_binding(std::string_view argument);

/// Why the bindings cannot all be made, if they cannot.
std::optional<std::string> conflict_in(const std::vector<std::string>& bindings,
                                       bool is_input_taken);

/// Gives the name its value: a number, a file's contents, or those of the files that a pattern
/// matches.
void bind(Interpreter& interpreter, const std::string& binding);

void save_result(const std::string& path, const std::string& format,
                 const std::optional<FileContents>& result);

}  // namespace frit::command
