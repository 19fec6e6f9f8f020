#include <fmt/core.h>

#include <utility>

#include "engine/language/syntax/parser.hpp"

namespace frit::language {

using namespace syntax;

void Parser::statement(Block& block) {
  const Span keyword = peek().span;
  if (accept("if")) {
    block.push_back({keyword, if_statement()});
  } else if (accept("while")) {
    block.push_back({keyword, While{child(expression()), loop_body()}});
  } else if (accept("for")) {
    block.push_back({keyword, for_statement()});
  } else if (accept("def")) {
    block.push_back({keyword, def_statement()});
  } else {
    simple_statements(block);
  }
}

void Parser::simple_statements(Block& block) {
  do {
    simple_statement(block);
  } while (accept(";") && !at(TokenKind::newline));
  if (!at(TokenKind::newline)) {
    refuse_token("the end of the line");
  }
  advance();
}

void Parser::simple_statement(Block& block) {
  const Span start = peek().span;
  if (std::optional<Jump> found = jump()) {
    block.push_back({since(start), std::move(*found)});
  } else if (accept("assert")) {
    Assert check{child(expression()), accept(",") ? child(expression()) : nullptr};
    block.push_back({check.condition->span, std::move(check)});
  } else if (accept("del")) {
    do {
      Delete deletion{child(arithmetic())};
      if (!std::holds_alternative<Name>(deletion.target->node) &&
          !std::holds_alternative<Subscript>(deletion.target->node)) {
        refuse(deletion.target->span, "only a variable or a dict's entry can be deleted");
      }
      block.push_back({deletion.target->span, std::move(deletion)});
    } while (accept(","));
  } else if (at("global") || at("nonlocal")) {
    const bool is_global = advance().text == "global";
    do {
      block.push_back({peek().span, Declare{is_global, identifier()}});
    } while (accept(","));
  } else if (accept("import")) {
    import_modules(block);
  } else if (accept("from")) {
    import_members(block);
  } else {
    block.push_back(assignment());
  }
}

Block Parser::suite() {
  const Nesting nesting(*this);
  expect(":");
  Block block;
  if (!at(TokenKind::newline)) {
    simple_statements(block);
    return block;
  }
  advance();
  if (!at(TokenKind::indent)) {
    refuse_token("an indented block");
  }
  advance();
  while (!at(TokenKind::dedent)) {
    statement(block);
  }
  advance();
  return block;
}

Block Parser::loop_body() {
  const bool was_in_loop = std::exchange(in_loop_, true);
  Block body = suite();
  in_loop_ = was_in_loop;
  if (at("else")) {
    refuse(peek().span, "frit has no else after a loop");
  }
  return body;
}

If Parser::if_statement() {
  If result;
  do {
    result.branches.push_back({child(expression()), suite()});
  } while (accept("elif"));
  if (accept("else")) {
    result.branches.push_back({nullptr, suite()});
  }
  return result;
}

For Parser::for_statement() {
  Child targets = child(target_list());
  expect("in");
  return {std::move(targets), child(expression_list()), loop_body()};
}

Assign Parser::def_statement() {
  const Span span = peek().span;
  const std::string name = identifier();
  expect("(");
  std::shared_ptr<Definition> definition = parameters(name, true);
  expect(")");
  if (accept("->")) {
    expression();
  }
  const bool was_in_function = std::exchange(in_function_, true);
  const bool was_in_loop = std::exchange(in_loop_, false);
  definition->body = suite();
  in_function_ = was_in_function;
  in_loop_ = was_in_loop;

  Assign result{.value = child({span, Function{std::move(definition)}})};
  result.targets.push_back({span, Name{name}});
  return result;
}

std::optional<Jump> Parser::jump() {
  const Token& keyword = peek();
  if (accept("pass")) {
    return Jump{Flow::onward};
  }
  if (accept("break") || accept("continue")) {
    if (!in_loop_) {
      refuse(keyword.span, fmt::format("'{}' is outside any loop", keyword.text));
    }
    return Jump{keyword.text == "break" ? Flow::leave_loop : Flow::next_iteration};
  }
  if (accept("return")) {
    if (!in_function_) {
      refuse(keyword.span, "'return' is outside any function");
    }
    return Jump{Flow::leave_function, at_expression() ? child(expression_list()) : nullptr};
  }
  return std::nullopt;
}

Statement Parser::assignment() {
  const Span start = peek().span;
  Expression last = expression_list();
  if (const Operator* row = update_operator()) {
    const Span symbol = advance().span;
    check_target(last);
    if (std::holds_alternative<Display>(last.node)) {
      refuse(last.span, "only a variable or an indexed item can be updated");
    }
    return {symbol, Update{child(std::move(last)), row->op, child(expression_list())}};
  }
  Assign result;
  while (accept("=")) {
    check_target(last);
    result.targets.push_back(std::exchange(last, expression_list()));
  }
  result.value = child(std::move(last));
  return {since(start), std::move(result)};
}

const Operator* Parser::update_operator() {
  std::string_view symbol = peek().text;
  if (!symbol.ends_with('=')) {
    return nullptr;
  }
  symbol.remove_suffix(1);
  return find_operator(symbol, Precedence::bitwise_or, Precedence::power);
}

void Parser::check_target(const Expression& assigned) const {
  const auto* attribute = std::get_if<Attribute>(&assigned.node);
  if (attribute != nullptr && (attribute->name == "real" || attribute->name == "imag")) {
    return;
  }
  if (const auto* display = std::get_if<Display>(&assigned.node)) {
    int stars = 0;
    for (const Expression& part : display->items) {
      const auto* starred = std::get_if<Starred>(&part.node);
      if (starred != nullptr && ++stars > 1) {
        refuse(part.span, "only one target may have a star");
      }
      check_target(starred != nullptr ? *starred->operand : part);
    }
  } else if (!std::holds_alternative<Name>(assigned.node) &&
             !std::holds_alternative<Subscript>(assigned.node)) {
    refuse(assigned.span, "only a variable, an indexed item or a tuple of them can be assigned to");
  }
}

void Parser::import_modules(Block& block) {
  do {
    const Span start = peek().span;
    const std::string path = dotted_name();
    const Span span = since(start);
    if (accept("as")) {
      block.push_back({span, Import{path, child({span, Name{identifier()}})}});
    } else {
      // `import a.b` binds a, once a.b has proved to exist.
      const std::string root = path.substr(0, path.find('.'));
      block.push_back({span, Import{path, child({span, Name{root}})}});
      block.push_back({span, Import{root, child({span, Name{root}})}});
    }
  } while (accept(","));
}

void Parser::import_members(Block& block) {
  const Span start = peek().span;
  const std::string path = dotted_name();
  expect("import");
  if (accept("*")) {
    if (in_function_) {
      refuse(since(start), "import * is not allowed in a function");
    }
    block.push_back({since(start), Import{path, nullptr}});
    return;
  }
  const bool is_bracketed = accept("(");
  do {
    const Span span = peek().span;
    const std::string member = identifier();
    Name bound{accept("as") ? identifier() : member};
    block.push_back(
        {span, Import{fmt::format("{}.{}", path, member), child({span, std::move(bound)})}});
  } while (accept(",") && !at(")"));
  if (is_bracketed) {
    expect(")");
  }
}

std::string Parser::dotted_name() {
  std::string path = identifier();
  while (accept(".")) {
    path += "." + identifier();
  }
  return path;
}

}  // namespace frit::language
