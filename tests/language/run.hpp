#pragma once

#include <sstream>
#include <string>
#include <string_view>

#include <frit/language.hpp>

namespace frit::testing {

/// What the program prints, its last expression included.
inline std::string output_of(std::string_view program) {
  std::ostringstream output;
  Interpreter(output).run(program, {.name = "test", .print_last = true});
  return output.str();
}

/// The message that the program fails with; empty if it does not fail.
inline std::string error_of(std::string_view program) {
  try {
    output_of(program);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

/// The first line of that message, after the position.
inline std::string cause_of(std::string_view program) {
  const std::string message = error_of(program);
  constexpr std::string_view mark = "error: ";
  return message.empty()
             ? ""
             : message.substr(0, message.find('\n')).substr(message.find(mark) + mark.size());
}

inline std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int done = 0; done < count; ++done) {
    result += text;
  }
  return result;
}

}  // namespace frit::testing
