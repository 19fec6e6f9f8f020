#include <doctest/doctest.h>

#include <random>

#include "engine/language/syntax/lexer.hpp"
#include "engine/language/syntax/parser.hpp"
#include "engine/language/syntax/resolver.hpp"
#include "language/run.hpp"

namespace frit::testing {
namespace {

// The tokens apart, with ; for a newline and braces for an indented block.
std::string tokens_of(const std::string& text) {
  using enum language::TokenKind;
  const language::Source source{"test", text};
  std::string result;
  for (const language::Token& token : language::tokenize(source)) {
    result += token.kind == newline  ? ";"
              : token.kind == indent ? "{"
              : token.kind == dedent ? "}"
                                     : token.text;
    result += ' ';
  }
  return result.substr(0, result.find_last_not_of(' ') + 1);
}

TEST_CASE("the lexer follows Python's lines and indentation") {
  CHECK(tokens_of("a\n  b\n\n# c\n    d\ne") == "a ; { b ; { d ; } } e ;");
  CHECK(tokens_of("a\n\tb # c") == "a ; { b ; }");
  CHECK(tokens_of("f(a, # c\n    b)\\\n  + 1") == "f ( a , b ) + 1 ;");
  CHECK(tokens_of("\xef\xbb\xbfx\r\n y\r\n\r\n") == "x ; { y ; }");
  CHECK(tokens_of("a**=-1e-3-0xe-1//.5") == "a **= - 1e-3 - 0xe - 1 // .5 ;");
  CHECK(tokens_of("'#\\'' '''a\n'b'''") == "'#\\'' '''a\n'b''' ;");
}

TEST_CASE("a syntax error names its cause, and nothing has run") {
  CHECK(cause_of("assert False\nf(1") == "'(' is never closed");
  CHECK(cause_of("f(1]") == "']' does not match '('");
  CHECK(cause_of("'a") == "this string is never closed");
  CHECK(cause_of("a $ b") == "unexpected character '$'");
  CHECK(cause_of("1.2.3") == "'1.2.3' is not a number");
  CHECK(cause_of("1 +") == "expected an expression, but found the end of the line");
  CHECK(cause_of("if 1:\npass") == "expected an indented block, but found 'pass'");
  CHECK(cause_of("if 1:\n    a\n  b") == "this indentation matches no enclosing block");
  CHECK(cause_of("while 1:\n  def f(): break") == "'break' is outside any loop");
  CHECK(cause_of("return") == "'return' is outside any function");
  CHECK(cause_of("f(a=1, 2)") == "a positional argument may not follow a keyword");
  CHECK(cause_of("def f(a, a): pass") == "there are two parameters named 'a'");
  CHECK(cause_of("def f(): nonlocal a") == "'a' is not a variable of an enclosing function");
  CHECK(cause_of("f() = 1").starts_with("only a variable"));
}

TEST_CASE("Python that frit lacks is named") {
  CHECK(cause_of("x = {1}").starts_with("frit has no sets"));
  CHECK(cause_of("class A: pass") == "frit has no classes");
  CHECK(cause_of("try: pass") == "frit has no exceptions");
}

TEST_CASE("a prompt knows when to read on") {
  for (const char* text :
       {"f(1,\n", "'''a\n", "1 + \\\n", "def f():\n", "a\nif 1: a\nelse: b\n", "if 1:\n  a\n"}) {
    CHECK_MESSAGE(is_unfinished(text), text);
  }
  for (const char* text :
       {"\n", "f(1)\n", "'a\n", "f(]\n", "iffy\n", "if 1:\n  a\nb\n", "if 1:\n  a\n  \n"}) {
    CHECK_MESSAGE(!is_unfinished(text), text);
  }
}

TEST_CASE("a damaged program is parsed or refused with a position") {
  const std::string original =
      "from math import (e as f)\ndef g(a, *b, c=lambda: 'x\\n'):\n  global h\n"
      "  for i, *j in a[1:, ::2]:\n    if not i < 0x1 <= -j ** 2.5: return [k for k in b if k]\n"
      "    else: a[...].T[0] //= g(*b, c=(1,)) if c is None else r'''y'''\n";
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = original;
    text.insert(random() % text.size(), original, random() % original.size(), random() % 4);
    text.erase(random() % text.size(), trial % 8 == 0 ? text.size() : random() % 4);
    try {
      language::Globals globals;
      auto program = language::Parser(std::make_shared<language::Source>("test", text)).program();
      language::resolve(program, globals);
    } catch (const language::ProgramError& error) {
      refused += 1;
      REQUIRE(error.message.find('^') != std::string::npos);
    }
  }
  CHECK(refused > 1000);
  CHECK(refused < 4900);
}

}  // namespace
}  // namespace frit::testing
