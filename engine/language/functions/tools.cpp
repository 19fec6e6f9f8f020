#include <algorithm>
#include <chrono>

#include <frit/evaluation.hpp>
#include <frit/io.hpp>
#include <frit/views.hpp>

#include "engine/language/dict.hpp"
#include "engine/language/evaluator.hpp"
#include "engine/language/library.hpp"
#include "ir/error.hpp"

// Files, evaluation and timing.
namespace frit::language {
namespace {

constexpr std::size_t least_timed_calls = 3;
constexpr double most_timed_seconds = 60;

void collect_tensors(Value value, std::vector<Tensor>& tensors, int nesting) {
  if (value.is<Tensor>()) {
    tensors.push_back(std::move(value).take<Tensor>());
  } else if (value.is<Sequence>()) {
    for (Value& item : to<Values>(std::move(value))) {
      collect_tensors(std::move(item), tensors, deeper(nesting));
    }
  } else if (const Dict* dict = value.get<Dict>()) {
    for (const Dict::Entry& entry : dict->entries()) {
      collect_tensors(entry[1], tensors, deeper(nesting));
    }
  }
}

// The tensors in a value, however it nests them.
std::vector<Tensor> tensors_in(Value value) {
  std::vector<Tensor> tensors;
  collect_tensors(std::move(value), tensors, 0);
  return tensors;
}

void print_explanation(Evaluator& evaluator, Value arrays, bool ir, bool llvm, bool assembly) {
  const std::vector<Tensor> tensors = tensors_in(std::move(arrays));
  if (tensors.empty()) {
    fail("explain needs an array");
  }
  const std::string text = explain(tensors, {ir, llvm, assembly});
  evaluator.print(text.ends_with('\n') ? text : text + "\n");
}

// Calls the function, computes its results into C-ordered memory, and frees them.
double seconds_for_call(Evaluator& evaluator, const Value& function, const Values& arguments) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<Tensor> results = tensors_in(evaluator.call(function, {arguments}));
  for (Tensor& result : results) {
    result = ascontiguousarray(std::move(result));
  }
  eval(results);
  results.clear();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void timeit(Evaluator& evaluator, const Value& function, const Values& arguments, double seconds) {
  if (!(seconds >= 0 && seconds <= most_timed_seconds)) {
    fail("timeit: seconds must be from 0 to {}, not {}", most_timed_seconds, seconds);
  }
  if (!function.is<Closure>() && !function.is<Builtin>() && !function.is<Method>()) {
    refuse_type(function, "a function to time, as in timeit(lambda: x * 2)");
  }
  if (function.is_identical(*Library::instance().find("builtins.timeit"))) {
    fail("timeit cannot time itself");
  }
  eval(tensors_in(tuple_of(arguments)));
  const double first = seconds_for_call(evaluator, function, arguments);

  std::vector<double> times;
  Counters before;
  for (double total = 0; times.size() < least_timed_calls || total < seconds;) {
    before = counters();
    total += times.emplace_back(seconds_for_call(evaluator, function, arguments));
  }
  const std::int64_t kernels = (counters() - before).kernels;
  const auto median = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, median);

  const double median_us = *median * 1e6;
  const double compile_ms = std::max(first - *median, 0.0) * 1e3;
  if (evaluator.options().json) {
    evaluator.print(fmt::format(R"({{"compile_ms": {:.3f}, "median_us": {:.3f}, "kernels": {}}})"
                                "\n",
                                compile_ms, median_us, kernels));
  } else {
    evaluator.print(
        fmt::format("{:.2f} us (median of {} calls), {} kernel{}, {:.1f} ms to compile\n",
                    median_us, times.size(), kernels, kernels == 1 ? "" : "s", compile_ms));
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
      {"load", "file", "reads an array in the format that the file's extension names", load},
      {"save", "file, arr", "writes an array in the format that the file's extension names", save},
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
