#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/language/syntax/lexer.hpp"
#include "engine/language/syntax/tree.hpp"
#include "engine/language/values/symbols.hpp"

namespace frit::language {

/// Recursive descent over Python's grammar. The four groups of private functions are in
/// parser.cpp, parse_expression.cpp, parse_string.cpp and parse_statement.cpp.
class Parser {
public:
  explicit Parser(std::shared_ptr<const Source> source);

  /// The text as a program.
  syntax::Definition program();
  /// The text as a list of parameters, in a definition with no body.
  syntax::Definition parameter_list();
  /// The text as one expression, which may span lines as if it stood in brackets.
  static syntax::Expression lone_expression(const std::shared_ptr<const Source>& source);

private:
  using Expression = syntax::Expression;
  using Rule = Expression (Parser::*)();

  /// One level towards the limit on nesting, for as long as it lives.
  class Nesting {
  public:
    explicit Nesting(Parser& parser);
    Nesting(const Nesting&) = delete;
    ~Nesting() { --parser_.nesting_; }

  private:
    Parser& parser_;
  };

  /// Counts the links of a chain such as `x.a().b()`. Each puts all that came before it a level
  /// deeper in the tree, however deep that already went.
  class Chain {
  public:
    explicit Chain(Parser& parser)
        : parser_(parser), outer_deepest_(std::exchange(parser.deepest_, parser.nesting_)) {}
    Chain(const Chain&) = delete;
    ~Chain() { parser_.deepest_ = std::max(parser_.deepest_, outer_deepest_); }

    void add_link() const { parser_.reach(parser_.deepest_ + 1); }

  private:
    Parser& parser_;
    int outer_deepest_;
  };

  Parser(std::shared_ptr<const Source> source, std::vector<Token> tokens);

  /// Refuses a level that is too deep.
  void reach(int level);
  const Token& peek(std::size_t ahead = 0) const;
  const Token& advance();
  bool at(std::string_view text) const { return peek().text == text; }
  bool at(TokenKind kind) const { return peek().kind == kind; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string identifier();
  /// From the start of `first` to the end of the last token taken.
  Span since(Span first) const;
  [[noreturn]] void refuse(Span span, std::string_view cause) const;
  [[noreturn]] void refuse_token(std::string_view wanted) const;
  static syntax::Child child(Expression expression);

  bool at_expression() const;
  Expression expression_list();
  Expression target_list();
  Expression comma_separated(Expression first, Rule next_item);
  Expression item();
  Expression target();
  Expression expression();
  Expression lambda();
  Expression disjunction();
  Expression conjunction();
  Expression short_circuit(std::string_view keyword, Rule operand);
  Expression negation();
  Expression comparison();
  std::optional<syntax::Comparison::Link> comparison_operator();
  Expression arithmetic(Precedence loosest = Precedence::bitwise_or);
  Expression unary();
  Expression postfix();
  syntax::Call call(Expression callee);
  Expression index();
  Expression atom();
  Value literal();
  Expression bracketed(Span opener, std::string_view closer);
  Expression braced(Span opener);
  Expression comprehension(Expression element, bool is_generator);
  std::shared_ptr<syntax::Definition> parameters(std::string function, bool allow_annotations);

  Expression strings();
  void add_fields(std::string_view body, bool is_raw, syntax::Formatted& result);
  Expression embedded_expression(std::string_view code);

  void statement(syntax::Block& block);
  void simple_statements(syntax::Block& block);
  void simple_statement(syntax::Block& block);
  syntax::Block suite();
  syntax::Block loop_body();
  syntax::If if_statement();
  syntax::For for_statement();
  syntax::Assign def_statement();
  std::optional<syntax::Jump> jump();
  syntax::Statement assignment();
  void check_target(const Expression& assigned) const;
  const Operator* update_operator();
  void import_modules(syntax::Block& block);
  void import_members(syntax::Block& block);
  std::string dotted_name();

  std::shared_ptr<const Source> source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int nesting_ = 0;
  int deepest_ = 0;  // the lowest level of the innermost chain so far
  bool in_function_ = false;
  bool in_loop_ = false;
};

}  // namespace frit::language
