#include "prompt.hpp"

#include <iostream>
#include <optional>
#include <string>

namespace frit::command {
namespace {

// Prompts go to standard error, which leaves standard output to the program.
std::optional<std::string> read_statement() {
  std::string statement;
  do {
    std::cerr << (statement.empty() ? ">>> " : "... ");
    std::string line;
    if (!std::getline(std::cin, line)) {
      std::cerr << '\n';
      return statement.empty() ? std::nullopt : std::optional(statement);
    }
    statement += line + '\n';
  } while (is_unfinished(statement));
  return statement;
}

}  // namespace

void run_prompt(Interpreter& interpreter) {
  std::cerr << "frit " FRIT_VERSION ". help() lists the functions; Ctrl-D leaves.\n";
  while (const std::optional<std::string> statement = read_statement()) {
    try {
      interpreter.run(*statement, {.name = "<prompt>", .print_last = true});
    } catch (const Error& error) {
      std::cerr << error.what() << '\n';
    }
  }
}

}  // namespace frit::command
