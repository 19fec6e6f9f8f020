#include "engine/language/syntax/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace frit::language {
namespace {

constexpr auto long_symbols_longest_first = std::to_array<std::string_view>(
    {"**=", "//=", "<<=", ">>=", "...", "**", "//", "<<", ">>", "<=", ">=", "==",
     "!=",  "+=",  "-=",  "*=",  "/=",  "%=", "&=", "|=", "^=", "@=", "->", ":="});
constexpr std::string_view short_symbols = "+-*/%&|^~<>=.,:;@()[]{}";
constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr int tab_width = 8;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_quote(char c) {
  return c == '"' || c == '\'';
}

// Any character beyond ASCII counts as a letter, so that θ is a name.
bool is_name_part(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c) ||
         (c & 0x80) != 0;
}

class Lexer {
public:
  explicit Lexer(const Source& source) : source_(source), text_(source.text) {}

  std::vector<Token> run() && {
    skip(byte_order_mark);
    while (!at_end()) {
      read_line();
    }
    start_ = next_;
    for (; indents_.size() > 1; indents_.pop_back()) {
      emit(TokenKind::dedent);
    }
    emit(TokenKind::end);
    return std::move(tokens_);
  }

  std::vector<Token> run_within(Span part) && {
    text_ = text_.substr(0, part.end);
    next_ = part.begin;
    for (skip_blanks(); !at_end(); skip_blanks()) {
      if (!skip_line_break()) {
        read_token();
      }
    }
    start_ = next_;
    emit(TokenKind::end);
    return std::move(tokens_);
  }

private:
  bool at_end() const { return next_ >= text_.size(); }
  char peek(std::size_t ahead = 0) const {
    return next_ + ahead < text_.size() ? text_[next_ + ahead] : '\0';
  }
  Span span() const { return {start_, next_}; }
  void emit(TokenKind kind) { tokens_.push_back({kind, span(), source_.at(span())}); }

  bool skip(std::string_view wanted) {
    const bool found = text_.substr(next_).starts_with(wanted);
    next_ += found ? wanted.size() : 0;
    return found;
  }

  bool skip_line_break() { return skip("\n") || skip("\r\n"); }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw ProgramError(source_, span(), cause);
  }

  [[noreturn]] void refuse_unfinished(Span where, std::string_view cause) const {
    ProgramError error(source_, where, cause);
    error.needs_more_text = at_end();
    throw std::move(error);
  }

  // Skips spaces and a comment, and returns the columns that the spaces take.
  int skip_blanks() {
    int columns = 0;
    for (; peek() == ' ' || peek() == '\t' || peek() == '\f'; ++next_) {
      columns += peek() == '\t' ? tab_width - columns % tab_width : 1;
    }
    if (peek() == '#') {
      next_ = std::min(text_.find('\n', next_), text_.size());
    }
    start_ = next_;
    return columns;
  }

  // One logical line, which goes on while a bracket is open or after a backslash.
  void read_line() {
    const int columns = skip_blanks();
    if (at_end() || skip_line_break()) {
      return;
    }
    indent_to(columns);
    for (; !at_end(); skip_blanks()) {
      if (skip("\\")) {
        if (!skip_line_break() || at_end()) {
          refuse_unfinished(span(), "a backslash must end its line, and another must follow");
        }
      } else if (!skip_line_break()) {
        read_token();
      } else if (brackets_.empty()) {
        break;
      }
    }
    if (!brackets_.empty()) {
      refuse_unfinished(brackets_.back().span,
                        fmt::format("'{}' is never closed", brackets_.back().text));
    }
    emit(TokenKind::newline);
  }

  void indent_to(int columns) {
    if (columns > indents_.back()) {
      indents_.push_back(columns);
      emit(TokenKind::indent);
    }
    for (; columns < indents_.back(); indents_.pop_back()) {
      emit(TokenKind::dedent);
    }
    if (columns != indents_.back()) {
      refuse("this indentation matches no enclosing block");
    }
  }

  void read_token() {
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      read_number();
    } else if (is_name_part(peek())) {
      read_word();
    } else if (is_quote(peek())) {
      read_string();
    } else {
      read_symbol();
    }
  }

  // Takes all that could belong to a number; the parser judges its form.
  void read_number() {
    const bool is_hexadecimal = skip("0x") || skip("0X");
    while (is_name_part(peek()) || peek() == '.') {
      const bool is_exponent = !is_hexadecimal && (peek() == 'e' || peek() == 'E');
      next_ += is_exponent && (peek(1) == '+' || peek(1) == '-') ? 2 : 1;
    }
    emit(TokenKind::number);
  }

  void read_word() {
    while (is_name_part(peek())) {
      ++next_;
    }
    const std::string_view word = source_.at(span());
    if (is_quote(peek()) && word.find_first_not_of("rRfFbB") == std::string_view::npos) {
      read_string();
    } else {
      emit(std::ranges::binary_search(keywords, word) ? TokenKind::keyword : TokenKind::name);
    }
  }

  void read_string() {
    const bool is_triple = peek(1) == peek() && peek(2) == peek();
    const std::string_view quote = text_.substr(next_, is_triple ? 3 : 1);
    const bool has_fields = source_.at(span()).find_first_of("fF") != std::string_view::npos;
    skip(quote);
    for (int braces = 0; braces > 0 || !skip(quote);) {
      if (at_end() || (peek() == '\n' && !is_triple)) {
        refuse_unfinished(span(), braces > 0 ? "a '{' in this f-string is never closed"
                                             : "this string is never closed");
      }
      if (has_fields && skip_field_mark(braces)) {
        continue;
      }
      if (!skip("\\\r\n")) {
        next_ += peek() == '\\' && next_ + 1 < text_.size() && peek(1) != '{' ? 2 : 1;
      }
    }
    emit(TokenKind::string);
  }

  // In an f-string: a brace, which it counts, or a string between braces, which may have any quote.
  bool skip_field_mark(int& braces) {
    if (braces > 0 && is_quote(peek())) {
      const std::size_t end = text_.find_first_of(std::string{peek(), '\n'}, next_ + 1);
      next_ = end != std::string_view::npos && text_[end] != '\n' ? end + 1 : next_ + 1;
    } else if (braces > 0 && skip("}")) {
      --braces;
    } else if (braces > 0 || !skip("{{")) {
      const bool opens = skip("{");
      braces += opens ? 1 : 0;
      return opens;
    }
    return true;
  }

  void read_symbol() {
    const char first = peek();
    if (std::ranges::none_of(long_symbols_longest_first, [&](auto text) { return skip(text); })) {
      ++next_;
      if (short_symbols.find(first) == std::string_view::npos) {
        refuse(first > ' ' ? fmt::format("unexpected character '{}'", first)
                           : fmt::format("unexpected byte {:#04x}", int{first}));
      }
    }
    emit(TokenKind::symbol);
    if (openers.find(first) != std::string_view::npos) {
      brackets_.push_back(tokens_.back());
    } else if (const std::size_t pair = closers.find(first); pair != std::string_view::npos) {
      if (brackets_.empty()) {
        refuse(fmt::format("'{}' closes nothing", first));
      }
      if (brackets_.back().text[0] != openers[pair]) {
        refuse(fmt::format("'{}' does not match '{}'", first, brackets_.back().text));
      }
      brackets_.pop_back();
    }
  }

  const Source& source_;
  std::string_view text_;
  std::uint32_t start_ = 0;  // of the token being read
  std::uint32_t next_ = 0;
  std::vector<int> indents_{0};
  std::vector<Token> brackets_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(const Source& source) {
  return Lexer(source).run();
}

std::vector<Token> tokenize_expression(const Source& source, Span span) {
  return Lexer(source).run_within(span);
}

}  // namespace frit::language
