#include <frit/language.hpp>

#include "engine/language/evaluator.hpp"
#include "engine/language/syntax/parser.hpp"
#include "engine/language/syntax/resolver.hpp"
#include "engine/language/values/complex_numbers.hpp"
#include "engine/language/values/convert.hpp"
#include "engine/language/values/tables.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"

namespace frit {

using namespace language;

namespace {

/// The first token of the last line that is not indented.
std::string_view last_statement_start(const std::vector<Token>& tokens) {
  std::string_view start;
  int depth = 0;
  bool is_line_start = true;
  for (const Token& token : tokens) {
    if (token.kind == TokenKind::indent || token.kind == TokenKind::dedent) {
      depth += token.kind == TokenKind::indent ? 1 : -1;
      continue;
    }
    if (is_line_start && depth == 0 && token.kind != TokenKind::end) {
      start = token.text;
    }
    is_line_start = token.kind == TokenKind::newline;
  }
  return start;
}

}  // namespace

Interpreter::Interpreter(std::ostream& output, InterpreterOptions options)
    : evaluator_(std::make_unique<Evaluator>(output, std::move(options))) {}
Interpreter::Interpreter(Interpreter&&) noexcept = default;
Interpreter& Interpreter::operator=(Interpreter&&) noexcept = default;
Interpreter::~Interpreter() = default;

void Interpreter::run(std::string_view program, const RunOptions& options) {
  const ir::StandardFloats standard;
  if (program.size() > max_program_bytes) {
    fail("{}: error: a program may be at most {} MiB long", options.name, max_program_bytes >> 20);
  }
  try {
    syntax::Definition parsed =
        Parser(std::make_shared<Source>(options.name, std::string(program))).program();
    resolve(parsed, evaluator_->globals());
    evaluator_->run(parsed, options);
  } catch (const ProgramError& error) {
    fail("{}", error.message);
  }
}

void Interpreter::set(const std::string& name, Operand value) {
  evaluator_->globals()[name] = value_of_operand(std::move(value));
}

void Interpreter::set_contents(const std::string& name, FileContents contents) {
  evaluator_->globals()[name] = value_of(std::move(contents));
}

Tensor Interpreter::get(const std::string& name) const {
  const Value& value = evaluator_->globals()[name];
  if (value.is<Unbound>()) {
    fail("there is no variable '{}'", name);
  }
  return to<Tensor>(value);
}

bool is_unfinished(std::string_view program) {
  if (program.size() > max_program_bytes) {
    return false;
  }
  try {
    const Source source{"", std::string(program)};
    const std::string_view first = last_statement_start(tokenize(source));
    const std::string_view trailing = program.substr(program.find_last_not_of(" \t\r\n") + 1);
    const bool ends_with_empty_line = trailing.find('\n') != trailing.rfind('\n');
    return (first == "def" || first == "for" || first == "while" || first == "if" ||
            first == "elif" || first == "else") &&
           !ends_with_empty_line;
  } catch (const ProgramError& error) {
    return error.needs_more_text;
  }
}

}  // namespace frit
