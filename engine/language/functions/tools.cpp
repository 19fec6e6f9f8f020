#include <algorithm>
#include <array>

#include <frit/evaluation.hpp>
#include <frit/views.hpp>

#include "engine/benchmark/timing.hpp"
#include "engine/language/evaluator.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/tensors_in.hpp"
#include "ir/error.hpp"

// Evaluation and timing.
namespace frit::language {
namespace {

void print_explanation(Evaluator& evaluator, Value arrays, bool ir, bool llvm, bool assembly) {
  const std::vector<Tensor> tensors = tensors_in(std::move(arrays));
  if (tensors.empty()) {
    fail("explain needs an array");
  }
  const std::string text = explain(tensors, {ir, llvm, assembly});
  evaluator.print(text.ends_with('\n') ? text : text + "\n");
}

void timeit(Evaluator& evaluator, const Value& function, const Values& arguments, double seconds) {
  bench::check_duration(seconds);
  if (!function.is<Closure>() && !function.is<Builtin>() && !function.is<Method>()) {
    refuse_type(function, "a function to time, as in timeit(lambda: x * 2)");
  }
  if (function.is_identical(*Library::instance().find("builtins.timeit"))) {
    fail("timeit cannot time itself");
  }
  eval(tensors_in(tuple_of(arguments)));
  const auto call = [&] {
    std::vector<Tensor> results = tensors_in(evaluator.call(function, {arguments}));
    for (Tensor& result : results) {
      result = ascontiguousarray(std::move(result));
    }
    eval(results);
  };
  const double first = bench::seconds_for(call);
  const bench::Timing timing = bench::time_in_turns(std::array{bench::Timed{call}}, seconds)[0];

  const std::int64_t kernels = timing.each_call.kernels;
  const double median_us = timing.median * 1e6;
  const double compile_ms = std::max(first - timing.median, 0.0) * 1e3;
  if (evaluator.options().json) {
    evaluator.print(fmt::format(R"({{"compile_ms": {:.3f}, "median_us": {:.3f}, "kernels": {}}})"
                                "\n",
                                compile_ms, median_us, kernels));
  } else {
    evaluator.print(
        fmt::format("{:.2f} us (median of {} calls), {} kernel{}, {:.1f} ms to compile\n",
                    median_us, timing.calls, kernels, kernels == 1 ? "" : "s", compile_ms));
  }
}

Value threads(std::optional<int> count) {
  if (!count) {
    return thread_count();
  }
  set_thread_count(*count);
  return None{};
}

}  // namespace

void add_tools(Library& library) {
  library.add({
      {"builtins.eval", "*arrays", "computes the arrays now, sharing passes between them",
       [](Value arrays) { eval(tensors_in(std::move(arrays))); }},
      {"builtins.materialize", "x", "x, computed into memory before anything reads it",
       materialize},
      {"builtins.explain", "*arrays, ir=False, llvm=False, assembly=False",
       "prints the kernels and buffers that would compute the arrays", print_explanation},
      {"builtins.timeit", "f, *args, seconds=0.3",
       "prints the time that f(*args) takes to compile and to run", timeit},
      {"builtins.threads", "count=None", "the number of threads that evaluation uses, or sets it",
       threads},
  });
}

}  // namespace frit::language
