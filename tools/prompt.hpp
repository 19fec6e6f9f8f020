#pragma once

#include <frit/language.hpp>

namespace frit::command {

/// Reads statements from the terminal and runs them, until the input ends.
void run_prompt(Interpreter& interpreter);

}  // namespace frit::command
