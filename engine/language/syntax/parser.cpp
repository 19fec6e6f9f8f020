#include "engine/language/syntax/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/language/values/limits.hpp"
#include "runtime/host.hpp"

namespace frit::language {
namespace {

// Python that the language leaves out, by the token that gives it away.
constexpr auto omissions = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"@", "decorators"},
    {":=", ":= operator"},
    {"class", "classes"},
    {"try", "exceptions"},
    {"raise", "exceptions; assert stops a program"},
    {"with", "with statement"},
    {"yield", "yield"},
    {"async", "coroutines"},
    {"await", "coroutines"},
});

std::string describe(const Token& token) {
  switch (token.kind) {
    case TokenKind::newline: return "the end of the line";
    case TokenKind::indent: return "an indented line";
    case TokenKind::dedent: return "the end of the block";
    case TokenKind::end: return "the end of the program";
    case TokenKind::string: return "a string";
    default: return fmt::format("'{:.40}'", token.text);
  }
}

}  // namespace

Parser::Parser(std::shared_ptr<const Source> source)
    : source_(std::move(source)), tokens_(tokenize(*source_)) {}

Parser::Parser(std::shared_ptr<const Source> source, std::vector<Token> tokens)
    : source_(std::move(source)), tokens_(std::move(tokens)) {}

syntax::Definition Parser::program() {
  syntax::Definition definition{.source = source_};
  while (!at(TokenKind::end)) {
    statement(definition.body);
  }
  return definition;
}

syntax::Definition Parser::parameter_list() {
  syntax::Definition definition = std::move(*parameters(source_->name, false));
  if (!at(TokenKind::newline) && !at(TokenKind::end)) {
    refuse_token("a parameter");
  }
  return definition;
}

syntax::Expression Parser::lone_expression(const std::shared_ptr<const Source>& source) {
  const Span whole{0, static_cast<std::uint32_t>(source->text.size())};
  Parser parser(source, tokenize_expression(*source, whole));
  Expression result = parser.expression();
  if (!parser.at(TokenKind::end)) {
    parser.refuse_token("an operator");
  }
  return result;
}

Parser::Nesting::Nesting(Parser& parser) : parser_(parser) {
  parser.reach(++parser.nesting_);
}

void Parser::reach(int level) {
  if (level > max_nesting) {
    refuse(peek().span, fmt::format("the program is nested more than {} deep", max_nesting));
  }
  if (runtime::stack_bytes_left() < least_stack_bytes) {
    refuse(peek().span, too_deep_for_stack);
  }
  deepest_ = std::max(deepest_, level);
}

const Token& Parser::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Parser::advance() {
  const Token& token = peek();
  next_ += at(TokenKind::end) ? 0 : 1;
  return token;
}

bool Parser::accept(std::string_view text) {
  const bool found = at(text);
  next_ += found ? 1 : 0;
  return found;
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) {
    refuse_token(fmt::format("'{}'", text));
  }
}

std::string Parser::identifier() {
  if (!at(TokenKind::name)) {
    refuse_token("a name");
  }
  return std::string(advance().text);
}

Span Parser::since(Span first) const {
  return {first.begin, std::max(first.begin, tokens_[next_ - 1].span.end)};
}

void Parser::refuse(Span span, std::string_view cause) const {
  throw ProgramError(*source_, span, cause);
}

void Parser::refuse_token(std::string_view wanted) const {
  for (const auto& [text, feature] : omissions) {
    if (at(text)) {
      refuse(peek().span, fmt::format("frit has no {}", feature));
    }
  }
  refuse(peek().span, fmt::format("expected {}, but found {}", wanted, describe(peek())));
}

syntax::Child Parser::child(Expression expression) {
  return syntax::Child(new Expression(std::move(expression)));
}

}  // namespace frit::language
