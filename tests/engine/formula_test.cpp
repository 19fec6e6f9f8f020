#include <atomic>
#include <cmath>
#include <complex>
#include <thread>

#include "engine/formula/vocabulary.hpp"
#include "support.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

using Names = std::vector<std::string>;

template <class Work>
FormulaError formula_error(const Work& work) {
  try {
    work();
  } catch (const FormulaError& error) {
    return error;
  }
  return {"no error", "no error", {}};
}

std::string refusal(const std::string& text, const FormulaOptions& options = {}) {
  return formula_error([&] { compile(text, {"x"}, options)(array({3.0, 1.0, 2.0})); }).cause();
}

}  // namespace

TEST_CASE("a formula computes its text in one kernel") {
  const Formula rule = compile("where(price > limit, log(price), 0)", {"price", "limit"});
  const Tensor price = array({1.0, 4.0, 8.0});
  Tensor result;
  CHECK(count([&] { result = rule(price, scalar(2.0)); }).kernels == 1);
  CHECK(result.is_evaluated());
  CHECK(numbers(result)[0] == 0);
  CHECK(numbers(result)[2] == doctest::Approx(std::log(8.0)));

  CHECK(numbers(compile("  x[x > 2]  # the large\n + 1", {"x"})(price)) == Numbers{5, 9});
  CHECK(compile("np.sum(x) if x.max() > 9 else len(x)", {"x"})(price).item<int>() == 3);
  CHECK(compile("1 + 2", {})().item<int>() == 3);
  CHECK_ERROR(rule(price), "has 2 names, and was given 1");
}

TEST_CASE("a formula's result is its own") {
  const Tensor x = array({1.0, 2.0});
  compile("x", {"x"})(x).assign(0);
  CHECK(numbers(x) == Numbers{1, 2});
}

TEST_CASE("a formula uses the caller's constants and functions") {
  const FormulaOptions options{
      .constants = {{"rate", 0.5}, {"table", array({10, 20})}, {"i", std::complex(0.0, 1.0)}},
      .functions = {{"scaled", [](const Tensor& x, Operand by) { return x * std::move(by); }},
                    {"head", [](Tensor x, int length) { return x(slice(_, length)); }},
                    {"sum", [] { return 7; }},
                    {"refuse", [](const Tensor&) -> Tensor { throw Error("not today"); }}}};
  const Tensor x = array({2.0f, 4.0f});
  const auto run = [&](const char* text) { return compile(text, {"x"}, options)(x); };

  CHECK(have_same_bits(run("scaled(x, rate)"), array({1.0f, 2.0f})));
  CHECK(numbers(run("head(x + table, 1) + sum() + np.sum(x)")) == Numbers{25});
  CHECK(run("x * i").dtype() == complex64);
  CHECK(formula_error([&] { run("1 + refuse(x)"); }).position().column == 5);
  CHECK(refusal("refuse(x)", options) == "not today");
  CHECK(refusal("head(x)", options) == "head(x1, x2) was not given 'x2'");
  CHECK_ERROR(compile("rate", {"rate"}, options), "'rate' is given twice");
}

TEST_CASE("a formula lists its free names") {
  const FormulaOptions options{.constants = {{"rate", 2}}};
  CHECK(free_names("b * rate + np.exp(a) * pi + clip(b, a_min=c)", options) ==
        Names{"b", "a", "c"});

  const Formula formula = compile("size * e", {"e", "unused", "size"});
  CHECK(formula.free_names() == Names{"size", "e"});
  CHECK(formula.call({{"size", scalar(3)}, {"e", scalar(5)}}).item<int>() == 15);
  CHECK_ERROR(formula.call({{"size", scalar(3)}}), "uses 'e', and was not given it");
}

TEST_CASE("a formula's errors have a position") {
  const FormulaError typo = formula_error([] { compile("1 +\n  é * prize", {"price", "é"}); });
  CHECK(std::string(typo.cause()) == "'prize' is not defined; did you mean price?");
  CHECK(typo.position().line == 2);
  CHECK(typo.position().column == 7);
  CHECK(typo.position().offset == 11);
  CHECK(typo.position().length == 5);
  CHECK(typo.what() == doctest::Contains("<formula>:2:7: error:"));

  CHECK(formula_error([] { compile("x + * 2", {"x"}); }).position().column == 5);
  CHECK(formula_error([] { compile("x + ", {"x"}); }).position().column == 5);
  for (const std::string text : {"", "(x", "x)", "x = 1", "x; x", "x, x", "import os", "'a", "x[7]",
                                 "x[[7]]", "'text'", "sum", "None"}) {
    CAPTURE(text);
    CHECK(refusal(text) != "no error");
  }
  CHECK(refusal(std::string(max_formula_bytes + 1, ' ')) == "a formula may be at most 64 KiB long");
  CHECK(refusal(std::string(9000, '-') + "x").c_str() == doctest::Contains("nested"));
}

TEST_CASE("a formula is checked without data") {
  const Formula formula = compile("1 + a @ b", {"a", "b"});
  const std::int64_t huge = std::int64_t{1} << 40;
  const Counters work = count(
      [&] { CHECK(formula.check({{float32, {huge, 3}}, {int8, {3}}}) == Form{float32, {huge}}); });
  CHECK(work.kernels == 0);
  CHECK(work.compilations == 0);
  CHECK(formula_error([&] { formula.check({{float32, {4, 3}}, {int8, {2}}}); }).position().column ==
        7);
  CHECK_ERROR(compile("x & 1", {"x"}).check({{float64, {3}}}), "float64");
  CHECK(compile("sort(x)[:2]", {"x"}).check({{int16, {9}}}) == Form{int16, {2}});
  CHECK(!compile("x[x > 0]", {"x"}).check({{float64, {3}}}));
}

TEST_CASE("a formula has no loops, files, output or settings") {
  for (const std::string text : {"[y for y in x]",
                                 "(lambda: 1)()",
                                 "{1: 2}",
                                 "f'{x}'",
                                 "stack([*x])",
                                 "load('a.npy')",
                                 "np.save('a.npy', x)",
                                 "print(x)",
                                 "threads(1)",
                                 "random.seed(1)",
                                 "np.random.rand(3)",
                                 "np.set_printoptions(3)",
                                 "timeit(sum, x)",
                                 "empty(9)",
                                 "np.ndarray(9)",
                                 "x.tolist()",
                                 "scipy.special.load('a.npy')",
                                 "x.__array_namespace__()",
                                 "'a'.join('bc')",
                                 "[0] * 9",
                                 "9 * x.shape",
                                 "'%9d' % 1",
                                 "range(9)",
                                 "x.sort()",
                                 "x.fill(0)",
                                 "add.at(x, 0, 1)"}) {
    CAPTURE(text);
    CHECK(refusal(text).starts_with("a formula "));
  }
  CHECK(refusal("math.prod([[0], 9])") == "expected numbers or arrays to multiply, not list");
}

// Adding a parameter to an open table must not quietly open a way out.
TEST_CASE("nothing that a formula can call takes a file or a function") {
  const language::Library& library = formula::vocabulary();
  int functions = 0;
  for (const language::Topic& topic : library.topics()) {
    for (const std::string& name : topic.names) {
      if (const auto* builtin = library.find(name)->get<language::Builtin>()) {
        ++functions;
        for (const std::string& parameter : builtin->signature.parameters) {
          CAPTURE(name);
          CHECK((parameter != "file" && parameter != "function" && parameter != "key"));
        }
      }
    }
  }
  CHECK(functions > 300);
}

TEST_CASE("a formula writes to nothing of the host's") {
  Tensor table = array({1.0, 2.0, 3.0});
  const FormulaOptions options{.constants = {{"table", table}},
                               .functions = {{"held", [&] { return table; }}}};
  for (const std::string target :
       {"x", "x[::-1]", "asarray(x)", "x.view(float64)", "x.real", "table", "held()",
        "x.reshape(3, 1)[:, 0]", "x.astype(float64, copy=False)"}) {
    CAPTURE(target);
    const Formula formula = compile("add(x, 1, out=" + target + ")", {"x"}, options);
    CHECK_ERROR(formula(table), "read-only");
  }
  CHECK(numbers(table) == Numbers{1, 2, 3});
}

TEST_CASE("a formula's memory is bounded") {
  const FormulaOptions options{.memory_limit = 1 << 20};
  for (const std::string text :
       {"arange(10**6)", "broadcast_to(x[0], 10**12)", "sort(sin(arange(10**6)))[5]",
        "stack(zeros(10**6))[0]", "connected_components(zeros((200000, 1))).count",
        "math.prod(ones(10**7))", "quantile(x, zeros(10**7))[0]", "bincount([10**9])[0]",
        "repeat(x, [10**8, 1, 1])[0]", "nonzero(ones(10**8))[0][0]",
        "sort(sin(arange(10**5))) @ sort(cos(arange(10**5)))"}) {
    CAPTURE(text);
    CHECK(refusal(text, options).c_str() == doctest::Contains("memory limit of 1048576"));
  }
  CHECK(refusal("sum(arange(10**7))", options) == "no error");  // fused, so nothing is stored
  CHECK(refusal("lexsort(zeros((10**15, 0)))", options) == "no error");
  CHECK(refusal("polyval(ones(10**4), x)", options) == "no error");
  CHECK(refusal("arange(10**5)", options) == "no error");
  CHECK_ERROR(compile("diff(x, 10**8)", {"x"}, options).check({{float64, {1 << 30}}}),
              "memory limit");
}

TEST_CASE("a stop token ends a formula") {
  const Formula slow = compile("sum(sin(arange(10**14) * x))", {"x"});
  std::stop_source source;
  int reports = 0;
  const Watch watch(source.get_token(), [&](Progress) {
    if (++reports == 2) {
      source.request_stop();
    }
  });
  CHECK_THROWS_AS(slow(scalar(0.5)), Interrupted);
}

TEST_CASE("threads share a formula") {
  const Formula formula =
      compile("sum(twice(x) + table[::-1]) + (1 if x.dtype == 'int64' else 0)", {"x"},
              {.constants = {{"table", arange(100) * 2}},
               .functions = {{"twice", [](Tensor x) { return x * 2; }}}});
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::int64_t value = 0; value < 200; ++value) {
        wrong += formula(full({100}, value)).item<std::int64_t>() != 200 * value + 9901 ? 1 : 0;
      }
    });
  }
  threads.clear();
  CHECK(wrong == 0);
}
