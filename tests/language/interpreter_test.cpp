#include <doctest/doctest.h>

#include <complex>
#include <stop_token>
#include <vector>

#include <frit/frit.hpp>
#include <frit/watch.hpp>

#include "language/run.hpp"

namespace frit::testing {
namespace {

std::int64_t kernels_in(const std::string& setup, std::string_view program) {
  std::ostringstream output;
  Interpreter interpreter(output);
  interpreter.run("x = arange(5000.0).copy()\n" + setup);
  const Counters before = counters();
  interpreter.run(program);
  return (counters() - before).kernels;
}

TEST_CASE("variables and functions outlast a run, and an error") {
  std::ostringstream output;
  Interpreter interpreter(output);
  interpreter.run("def f(x):\n  return 6 // x", {.name = "first"});
  CHECK_THROWS_WITH(interpreter.run("a = 2; f(0); a = 3", {.name = "second"}),
                    "first:2:12: error: division by zero\n"
                    "      return 6 // x\n"
                    "               ^~\n"
                    "  called from second:1:8");
  interpreter.run("print(f(a))");
  CHECK(output.str() == "3\n");
}

TEST_CASE("a host passes tensors in and out") {
  std::vector<float> samples{1, 2, 3};
  std::ostringstream output;
  Interpreter interpreter(output);
  interpreter.set("x", view(samples));
  interpreter.set("gain", 2.5);
  interpreter.set("turn", std::complex(0.0, 1.0));
  interpreter.run("y = x * gain; turned = x * turn; x[0] = 9");

  CHECK(interpreter.get("y").dtype() == float32);
  CHECK(interpreter.get("y").to_vector<float>() == std::vector<float>{2.5, 5, 7.5});
  CHECK(interpreter.get("turned").dtype() == complex64);
  CHECK(samples[0] == 9);
  CHECK_THROWS_WITH(interpreter.get("z"), "there is no variable 'z'");
}

TEST_CASE("a walk over lists that share their items can be stopped") {
  std::ostringstream output;
  Interpreter interpreter(output);
  interpreter.run("a = []; b = []\nfor i in range(100): a = [a, a]; b = [b, b]");
  std::stop_source source;
  source.request_stop();
  const Watch watch(source.get_token());
  CHECK_THROWS_AS(interpreter.run("a == b"), Interrupted);
}

TEST_CASE("the interpreter keeps no handle that would make a write compute something") {
  CHECK(kernels_in("y = exp(x)", "x += 1") == 2);
  for (const char* setup :
       {"exp(x)", "y = exp(x); del y", "y = exp(x); y = 0", "exp(x).sum", "[0 for y in [exp(x)]]",
        "def f(y):\n  z = y * 2\n  n = 1\n  return lambda: n\ng = f(exp(x))",
        "for y in [exp(x), 0]: pass", "a, b = exp(x), 0; a = 0"}) {
    CHECK_MESSAGE(kernels_in(setup, "x += 1") == 1, setup);
  }
  CHECK(kernels_in("", "x += exp(x) * 2") == 1);
  CHECK(kernels_in("", "x[1:] *= exp(x[1:])") == 1);
  CHECK(kernels_in("", "x[:] = exp(x)") == 1);
  CHECK(kernels_in("", "add(exp(x), 1, out=x)") == 1);
}

TEST_CASE("eval, materialize and explain are the DSL's") {
  CHECK(kernels_in("", "eval(x + 1, [x * 2, 3])") == 1);
  CHECK(kernels_in("", "eval(materialize(x + 1) * 2)") == 2);
  CHECK(kernels_in("", "explain(x + 1)") == 0);
  CHECK(output_of("explain(exp(arange(99)), ir=True)") == explain(exp(arange(99)), {.ir = true}));
}

TEST_CASE("timeit evaluates the arguments once, and every output in each call") {
  CHECK(output_of("timeit(lambda x: x, exp(arange(99)))").find(" 0 kernels") != std::string::npos);
  CHECK(output_of("timeit(transpose, ones((9, 9)).copy())").find(" 1 kernel,") !=
        std::string::npos);
}

TEST_CASE("help gives the signature, the summary and an example") {
  CHECK(output_of("help(sqrt)") ==
        "sqrt(x, out=None, *, where=True, dtype=None)\n    the square root\n\n"
        ">>> sqrt([1, 4, 8])\narray([1.        , 2.        , 2.82842712], shape=(3,), "
        "dtype=float64)\n");
  CHECK(output_of("help('mean')")
            .starts_with(
                "mean(a, axis=None, dtype=None, out=None, keepdims=False, *, where=None)\n    the "
                "arithmetic mean\n"));
  CHECK(output_of("help(ones(1).reshape)").starts_with("ndarray.reshape(a, *shape)\n"));
  CHECK(output_of("help(np)").find("count_nonzero") != std::string::npos);
}

}  // namespace
}  // namespace frit::testing
