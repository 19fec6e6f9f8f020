#include "oracle.hpp"
#include "process.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

std::string repeated(const std::string& text, int count) {
  std::string result;
  while (count-- > 0) {
    result += text;
  }
  return result;
}

}  // namespace

TEST_CASE("the greatest rank works, and every way past it is refused") {
  Shape shape = Shape::filled(max_rank, 1);
  shape[0] = shape[31] = shape[max_rank - 1] = 2;
  const Tensor x = digits(shape);
  CHECK(is_as_interpreted(sum(x + transpose(x), 31)));

  const std::vector<std::function<Tensor()>> programs{
      [&] { return empty(Shape::filled(max_rank + 1, 1)); },
      [&] { return reshape(ones({1}), Shape::filled(max_rank + 1, 1)); },
      [&] { return broadcast_to(ones({1}), Shape::filled(300, 1)); },
      [&] { return x(newaxis); },
      [&] { return expand_dims(x, 0); },
      [&] { return stack({x, x}); },
      [&] { return outer(Op::add, x, x); },
      [&] { return tensordot(x, x, 0); },
      [&] { return take(x, zeros({1, 1}, int64), 0); },
      [&] { return sliding_window_view(x, 1, 0); }};
  for (std::size_t program = 0; program < programs.size(); ++program) {
    CAPTURE(program);
    CHECK_ERROR(programs[program](), "64");
  }
}

TEST_CASE("a program that never ends its recursion is refused on a stack of any usual size") {
  const std::string deep_call = repeated("1 + (", 90) + "f(n + 1)" + repeated(")", 90);
  for (const std::size_t bytes : {1 << 20, 2 << 20, 8 << 20}) {
    for (const std::string& body :
         {std::string("f(n + 1)"), deep_call, std::string("[f(n + 1) for _ in range(1)]"),
          // The compiler needs stack of its own, at the deepest point too.
          std::string("float(sum(arange(n % 90 + 4100.0).reshape(-1, 1) ** 1.5)) + ") +
              deep_call}) {
      CAPTURE(bytes);
      on_stack_of(bytes, [&] {
        CHECK_ERROR(output_of("def f(n): return " + body + "\nf(0)"), "recursion is too deep");
      });
    }
  }
}

TEST_CASE("the deepest text runs, or is refused, on the smallest stack") {
  const auto check_on_stack_of = [](std::size_t bytes, const auto& work) {
    on_stack_of(bytes, [&] {
      const std::string error = error_of(work);
      CHECK((error == "no error" || error.find("thread's stack") != std::string::npos));
    });
  };
  for (const char* level : {"(", "abs(", "(0 or 1 and 0 < 1 | 1 ^ 1 & 1 << 1 + 0 * "}) {
    for (const int depth : {20, 60, 190}) {
      CAPTURE(level);
      CAPTURE(depth);
      const std::string text =
          repeated(level, depth) + "int(sum(arange(4099.0) ** 1.5) > 0)" + repeated(")", depth);
      check_on_stack_of(1 << 20, [&] { output_of(text); });
      check_on_stack_of(512 << 10, [&] { compile(text, {})(); });
    }
  }
}

TEST_CASE("nesting and length past the limits are refused before anything runs") {
  const auto check_refused = [](const std::string& program, const char* words) {
    std::ostringstream output;
    CHECK_ERROR(Interpreter(output).run("print(1)\n" + program), words);
    CHECK(output.str().empty());
  };
  for (const std::string opening : {"(", "[", "-", "not ", "lambda: ", "f(", "1 if 1 else "}) {
    CAPTURE(opening);
    check_refused(repeated(opening, 100'000) + "1", "");
  }
  check_refused(repeated("x = 1\n", 1 << 20), "4 MiB");
}
