#include <doctest/doctest.h>

#include <array>

#include "language/run.hpp"

namespace frit::testing {
namespace {

TEST_CASE("an error shows the line, a caret and the cause") {
  CHECK(error_of("x = 1\ny = 2 * sqrtt(x)") ==
        "test:2:9: error: 'sqrtt' is not defined, and frit has no function of that name; "
        "did you mean sqrt?\n"
        "    y = 2 * sqrtt(x)\n"
        "            ^~~~~");
}

TEST_CASE("the caret is under the operator at fault, counted in characters") {
  CHECK(error_of("θ = 1; θ + θ // 0 + θ") ==
        "test:1:14: error: division by zero\n"
        "    θ = 1; θ + θ // 0 + θ\n"
        "                 ^~");
}

TEST_CASE("an error in a function lists the calls that led there") {
  CHECK(error_of("def f(): assert 0, 'no'\ndef g(): f()\ng()") ==
        "test:1:17: error: assertion failed: no\n"
        "    def f(): assert 0, 'no'\n"
        "                    ^\n"
        "  called from test:2:10\n"
        "  called from test:3:1");
}

TEST_CASE("only part of a long line is shown") {
  const std::string message = error_of(repeated("1 + ", 1000) + "None" + repeated(" + 1", 1000));
  CHECK(message.starts_with("test:1:3999: error: + does not apply to int and NoneType\n    ..."));
  CHECK(message.size() < 500);
}

TEST_CASE("a wrong argument is named") {
  CHECK(cause_of("reshape(ones(4), 'a')") ==
        "in argument 'shape' of reshape: expected an integer, not str");
  CHECK(cause_of("ones(3, dtpye=int)") ==
        "ones(shape, dtype=None, order='C', *, device=None) has no keyword 'dtpye'; did you mean "
        "dtype?");
}

TEST_CASE("the program's own variables are suggested too") {
  CHECK(cause_of("height = 1; hieght").ends_with("did you mean height?"));
  CHECK(cause_of("qqqqq").ends_with("of that name"));
}

TEST_CASE("length alone is no limit") {
  CHECK(output_of("1" + repeated(" + 1", 99'999)) == "100000\n");
  CHECK(output_of("x = arange(3); x" + repeated(" + x", 9'999)) == "[    0 10000 20000]\n");
  CHECK(output_of("0" + repeated(" or 0", 100'000)) == "0\n");
  CHECK(output_of("if 0: pass\n" + repeated("elif 0: pass\n", 100'000) + "else: print(1)") ==
        "1\n");
}

TEST_CASE("deep nesting in the text is refused") {
  constexpr int depth = 100'000;
  CHECK(output_of(repeated("(", 190) + "1" + repeated(")", 190)) == "1\n");
  for (const std::string& program :
       {repeated("(", depth) + "1" + repeated(")", depth),
        repeated("[*", depth) + "x" + repeated("]", depth), repeated("-", depth) + "1",
        repeated("not ", depth) + "1", repeated("2 ** ", depth) + "1", "x" + repeated(".T", depth),
        repeated("lambda: ", depth) + "1", repeated("1 if 1 else ", depth) + "1",
        "[1" + repeated(" for x in y", depth) + "]"}) {
    CHECK(cause_of(program) == "the program is nested more than 200 deep");
  }
}

TEST_CASE("a chain is as deep as its links and all that they apply to") {
  CHECK(output_of(repeated("abs(", 190) + "1" + repeated(")", 190)) == "1\n");
  CHECK(output_of("x = ones(1); " + repeated("x.T.T + ", 500) + "x" + repeated(".T", 190)) ==
        "[501.]\n");
  const std::string links = repeated(".T", 150);
  const std::string clauses = repeated(" for x in y", 150);
  const std::array programs{"(x" + links + ")" + links, "f(x" + links + ")" + links,
                            "f'{x" + links + "}'" + links, "[[1" + clauses + "]" + clauses + "]"};
  for (const std::string& program : programs) {
    CHECK(cause_of(program) == "the program is nested more than 200 deep");
  }
}

TEST_CASE("deep recursion is refused") {
  CHECK(output_of("f = lambda n: n and 1 + f(n - 1); f(900)") == "900\n");
  CHECK(cause_of("f = lambda: f(); f()") ==
        "the recursion is too deep: 1000 calls are in progress");
  CHECK(
      cause_of("f = lambda x: sorted([x], key=f); f(0)").starts_with("the recursion is too deep"));
  CHECK(cause_of("f = lambda: " + repeated("[0 + ", 190) + "f()" + repeated("]", 190) + "; f()")
            .starts_with("the recursion is too deep"));
}

TEST_CASE("deeply nested values are freed, and refused wherever they would be walked") {
  const std::string lists = "a = []; b = []\nfor i in range(200000): a = [a]; b = [b]\n";
  CHECK(output_of(lists + "len(a)") == "1\n");
  for (const char* use : {"print(a)", "a == b", "eval(a)"}) {
    CHECK(cause_of(lists + use) == "values are nested more than 200 deep");
  }
  CHECK(cause_of(lists + "array(a)") == "an array may have at most 64 axes");
  CHECK(cause_of("z = []\nwhile True: z = zip(z)").ends_with("nested more than 200 deep"));
  CHECK(output_of("g = lambda f: lambda: f; h = 0\nfor i in range(200000): h = g(h)\ni") ==
        "199999\n");
}

TEST_CASE("a huge list or program is refused before it is made") {
  for (const char* program :
       {"[0] * 10**12", "'a' * 10**12", "list(range(10**12))", "zeros(10**12).tolist()"}) {
    CHECK(cause_of(program).ends_with("at most 50000000 items; use an array"));
  }
  CHECK(cause_of(std::string(max_program_bytes + 1, ' ')) == "a program may be at most 4 MiB long");
}

}  // namespace
}  // namespace frit::testing
