#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace frit::language {

/// One line that shows a function in use.
struct Example {
  std::string code;
  bool can_run = true;  ///< it touches no file, and takes no time
};

/// For the function that a row of the library names so.
std::optional<Example> example_for(std::string_view path);

}  // namespace frit::language
