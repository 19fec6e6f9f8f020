#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "engine/language/syntax/parser.hpp"
#include "engine/language/values/literals.hpp"

namespace frit::language {

using namespace syntax;

bool Parser::at_expression() const {
  return at(TokenKind::name) || at(TokenKind::number) || at(TokenKind::string) ||
         std::ranges::any_of(
             std::initializer_list<std::string_view>{"(", "[", "{", "-", "+", "~", "*", "...",
                                                     "not", "lambda", "None", "True", "False"},
             [&](std::string_view text) { return at(text); });
}

Expression Parser::expression_list() {
  return comma_separated(item(), &Parser::item);
}

// The targets of a `for`, which must stop short of its `in`.
Expression Parser::target_list() {
  Expression targets = comma_separated(target(), &Parser::target);
  check_target(targets);
  return targets;
}

// A tuple if a comma follows the first item, and otherwise that item.
Expression Parser::comma_separated(Expression first, Rule next_item) {
  if (!at(",")) {
    return first;
  }
  const Span start = first.span;
  Display tuple{.is_tuple = true};
  tuple.items.push_back(std::move(first));
  while (accept(",") && (at_expression() || (next_item == &Parser::index && at(":")))) {
    tuple.items.push_back((this->*next_item)());
  }
  return {since(start), std::move(tuple)};
}

Expression Parser::item() {
  return at("*") ? target() : expression();
}

Expression Parser::target() {
  const Nesting nesting(*this);
  const Span start = peek().span;
  if (!accept("*")) {
    return arithmetic();
  }
  Starred starred{child(arithmetic())};
  return {since(start), std::move(starred)};
}

Expression Parser::expression() {
  const Nesting nesting(*this);
  if (at("lambda")) {
    return lambda();
  }
  const Span start = peek().span;
  Expression first = disjunction();
  if (!accept("if")) {
    return first;
  }
  Conditional conditional{.condition = child(disjunction()), .if_true = child(std::move(first))};
  expect("else");
  conditional.if_false = child(expression());
  return {since(start), std::move(conditional)};
}

Expression Parser::lambda() {
  const Span start = advance().span;
  std::shared_ptr<Definition> definition = parameters("lambda", false);
  expect(":");
  Jump result{Flow::leave_function, child(expression())};
  definition->body.push_back({since(start), std::move(result)});
  return {since(start), Function{std::move(definition)}};
}

Expression Parser::disjunction() {
  return short_circuit("or", &Parser::conjunction);
}

Expression Parser::conjunction() {
  return short_circuit("and", &Parser::negation);
}

Expression Parser::short_circuit(std::string_view keyword, Rule operand) {
  const Span start = peek().span;
  Expression first = (this->*operand)();
  if (!at(keyword)) {
    return first;
  }
  ShortCircuit chain{.stops_at = keyword == "or"};
  chain.operands.push_back(std::move(first));
  while (accept(keyword)) {
    chain.operands.push_back((this->*operand)());
  }
  return {since(start), std::move(chain)};
}

Expression Parser::negation() {
  const Span start = peek().span;
  if (!accept("not")) {
    return comparison();
  }
  const Nesting nesting(*this);
  Not negated{child(negation())};
  return {since(start), std::move(negated)};
}

Expression Parser::comparison() {
  const Span start = peek().span;
  Expression first = arithmetic();
  std::vector<Comparison::Link> links;
  while (std::optional<Comparison::Link> link = comparison_operator()) {
    link->operand = child(arithmetic());
    links.push_back(std::move(*link));
  }
  if (links.empty()) {
    return first;
  }
  return {since(start), Comparison{child(std::move(first)), std::move(links)}};
}

std::optional<Comparison::Link> Parser::comparison_operator() {
  using enum Comparison::Test;
  const Span start = peek().span;
  if (const auto* row =
          find_operator(peek().text, Precedence::comparison, Precedence::comparison)) {
    return Comparison::Link{order, *row->op, advance().span};
  }
  if (accept("is")) {
    return Comparison::Link{identity, accept("not") ? Op::not_equal : Op::equal, since(start)};
  }
  if (at("in") || at("not")) {
    const Op op = accept("not") ? Op::not_equal : Op::equal;
    expect("in");
    return Comparison::Link{membership, op, since(start)};
  }
  return std::nullopt;
}

// Each right operand takes the operators that bind tighter, so the rest apply from left to right.
Expression Parser::arithmetic(Precedence loosest) {
  const Span start = peek().span;
  Expression first = unary();
  std::vector<Arithmetic::Step> steps;
  while (const Operator* row = find_operator(peek().text, loosest, Precedence::product)) {
    const auto tighter = static_cast<Precedence>(static_cast<int>(row->precedence) + 1);
    steps.push_back({row->op, advance().span, child(arithmetic(tighter))});
  }
  if (steps.empty()) {
    return first;
  }
  return {since(start), Arithmetic{child(std::move(first)), std::move(steps)}};
}

Expression Parser::unary() {
  const Span start = peek().span;
  if (const Operator* row = find_operator(peek().text, Precedence::prefix, Precedence::prefix)) {
    const Nesting nesting(*this);
    advance();
    Unary applied{*row->op, child(unary())};
    return {since(start), std::move(applied)};
  }
  Expression base = postfix();
  if (!at("**")) {
    return base;
  }
  const Nesting nesting(*this);
  Arithmetic raised{child(std::move(base))};
  raised.steps.push_back({Op::power, advance().span, child(unary())});
  return {since(start), std::move(raised)};
}

Expression Parser::postfix() {
  const Span start = peek().span;
  const Chain chain(*this);
  Expression result = atom();
  while (at("(") || at("[") || at(".")) {
    chain.add_link();
    if (accept("(")) {
      Call called = call(std::move(result));
      result = {since(start), std::move(called)};
    } else if (accept("[")) {
      Subscript subscript{child(std::move(result)),
                          child(comma_separated(index(), &Parser::index))};
      expect("]");
      result = {since(start), std::move(subscript)};
    } else {
      expect(".");
      Attribute attribute{child(std::move(result)), identifier()};
      result = {since(start), std::move(attribute)};
    }
  }
  return result;
}

Call Parser::call(Expression callee) {
  Call result{child(std::move(callee))};
  while (!at(")")) {
    if (at(TokenKind::name) && peek(1).text == "=") {
      std::string keyword = identifier();
      advance();
      result.keywords.push_back({std::move(keyword), child(expression())});
    } else if (accept("**")) {
      result.keywords.push_back({"", child(expression())});
    } else {
      Expression argument = item();
      if (!result.keywords.empty()) {
        refuse(argument.span, "a positional argument may not follow a keyword");
      }
      result.positional.push_back(at("for") ? comprehension(std::move(argument), true)
                                            : std::move(argument));
    }
    if (!accept(",")) {
      break;
    }
  }
  expect(")");
  return result;
}

Expression Parser::index() {
  const Span start = peek().span;
  const auto bound = [&](bool is_allowed) {
    return is_allowed && at_expression() ? expression() : Expression{start, Constant{None{}}};
  };
  Expression first = at(":") ? bound(false) : item();
  if (!accept(":")) {
    return first;
  }
  Bounds bounds{child(std::move(first)), child(bound(true)), child(bound(accept(":")))};
  return {since(start), std::move(bounds)};
}

Expression Parser::atom() {
  const Span start = peek().span;
  if (at(TokenKind::name)) {
    return {start, Name{identifier()}};
  }
  if (accept("(")) {
    return bracketed(start, ")");
  }
  if (accept("[")) {
    return bracketed(start, "]");
  }
  if (accept("{")) {
    return braced(start);
  }
  if (at(TokenKind::string)) {
    return strings();
  }
  try {
    Constant constant{literal()};
    return {since(start), std::move(constant)};
  } catch (const Error& error) {
    refuse(since(start), error.what());
  }
}

Value Parser::literal() {
  if (at(TokenKind::number)) {
    return number_literal(advance().text);
  }
  if (at("True") || at("False")) {
    return advance().text == "True";
  }
  if (accept("None")) {
    return None{};
  }
  if (accept("...")) {
    return ellipsis;
  }
  refuse_token("an expression");
}

Expression Parser::bracketed(Span opener, std::string_view closer) {
  Display display{.is_tuple = closer == ")"};
  while (!at(closer)) {
    Expression next = item();
    if (display.items.empty() && (at("for") || (display.is_tuple && !at(",")))) {
      Expression only =
          at("for") ? comprehension(std::move(next), display.is_tuple) : std::move(next);
      expect(closer);
      return only;
    }
    display.items.push_back(std::move(next));
    if (!accept(",")) {
      break;
    }
  }
  expect(closer);
  return {since(opener), std::move(display)};
}

Expression Parser::braced(Span opener) {
  Display pairs{.is_tuple = false};
  while (!at("}")) {
    const Span start = peek().span;
    Display pair{.is_tuple = true};
    pair.items.push_back(expression());
    if (!accept(":")) {
      refuse(since(opener), "frit has no sets; a dict needs ':' after each key");
    }
    pair.items.push_back(expression());
    Expression entry{since(start), std::move(pair)};
    if (pairs.items.empty() && at("for")) {
      Mapping mapping{child(comprehension(std::move(entry), false))};
      expect("}");
      return {since(opener), std::move(mapping)};
    }
    pairs.items.push_back(std::move(entry));
    if (!accept(",")) {
      break;
    }
  }
  expect("}");
  return {since(opener), Mapping{child({since(opener), std::move(pairs)})}};
}

Expression Parser::comprehension(Expression element, bool is_generator) {
  const Span start = element.span;
  Comprehension result{is_generator, child(std::move(element))};
  while (at("for") || at("if")) {
    const Nesting nesting(*this);
    reach(deepest_ + 1);  // each clause is a link of the chain that the brackets are in
    Comprehension::Clause& clause = result.clauses.emplace_back();
    if (advance().text == "for") {
      clause.target = child(target_list());
      expect("in");
    }
    clause.operand = child(disjunction());
  }
  return {since(start), std::move(result)};
}

std::shared_ptr<Definition> Parser::parameters(std::string function, bool allow_annotations) {
  auto definition = std::make_shared<Definition>(source_, Signature{std::move(function)});
  Signature& signature = definition->signature;
  std::unordered_set<std::string> names;
  bool after_star = false;
  bool needs_default = false;
  while (!signature.takes_any_keyword &&
         (at(TokenKind::name) || at("**") || (at("*") && !after_star))) {
    signature.takes_any_keyword = accept("**");
    const bool is_starred = signature.takes_any_keyword || accept("*");
    after_star = after_star || is_starred;
    if (is_starred && !signature.takes_any_keyword && accept(",")) {
      continue;
    }
    const Span span = peek().span;
    std::string name = identifier();
    if (!names.insert(name).second) {
      refuse(span, fmt::format("there are two parameters named '{}'", name));
    }
    if (allow_annotations && accept(":")) {
      expression();
    }
    Child fallback = !is_starred && accept("=") ? child(expression()) : nullptr;
    if (needs_default && !fallback && !after_star) {
      refuse(span, "a parameter without a default may not follow one that has a default");
    }
    needs_default = fallback != nullptr;
    signature.parameters.push_back(std::move(name));
    signature.positional += after_star ? 0 : 1;
    signature.is_variadic = signature.is_variadic || (is_starred && !signature.takes_any_keyword);
    definition->defaults.push_back(std::move(fallback));
    if (at(",") && peek(1).text == "/" && !after_star && signature.positional_only == 0) {
      expect(",");
      expect("/");
      signature.positional_only = signature.positional;
    }
    if (!accept(",")) {
      break;
    }
  }
  return definition;
}

}  // namespace frit::language
