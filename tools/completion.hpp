#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <frit/language.hpp>

namespace frit::command {

struct Completion {
  std::size_t typed = 0;  ///< the bytes at the start of each choice that are there already
  std::vector<std::string> choices;
};

/// The ways to go on from the end of the line: a name, a method, a key or a path.
Completion complete(const Interpreter& interpreter, std::string_view line);

}  // namespace frit::command
