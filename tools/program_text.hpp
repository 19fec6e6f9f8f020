#pragma once

#include <string>

namespace frit::command {

/// The program in a file, or for "-" on standard input. Failing to read it is wrong usage.
std::string read_program(const std::string& path);

}  // namespace frit::command
