#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <frit/benchmark_report.hpp>
#include <frit/tensor.hpp>

namespace frit::bench {

using Tensors = std::vector<Tensor>;

struct Input {
  std::string name;
  /// Makes it for one size of the sweep.
  std::function<Tensor(std::int64_t size)> make;
};

/// `x=data.npy`, or `x=float32[n, 1000]` and then optionally a distribution such as `normal(0, 3)`
/// and a layout: `c`, `fortran`, `reversed`, `stepped` or `unaligned`.
Input parse_input(std::string_view description);

/// One size of the sweep, with its evaluated inputs.
struct Problem {
  std::int64_t size = 0;
  std::vector<std::string> names;
  Tensors inputs;
};

/// One way to compute the results.
struct Variant {
  /// What is timed, together with the evaluation of the tensors that it returns.
  using Call = std::function<Tensors()>;

  std::string name;
  /// Called once for each problem, which outlives the call that it returns. It is not timed.
  std::function<Call(const Problem&)> prepare;
};

/// A program in frit's language, which sees the inputs by their names and the size as `n`. Its last
/// statement gives the results. If that defines a function, only a call of the function is timed.
Variant program(std::string name, std::string text, std::string source_name = "<program>");

/// The same work with the result of every operation going through memory.
Variant unfused(std::string name, Variant fused);

namespace detail {

template <class Result, class... Parameters>
constexpr std::size_t arity(const std::function<Result(Parameters...)>* /*function*/) {
  return sizeof...(Parameters);
}

void check_arity(std::size_t parameters, const Problem& problem);

}  // namespace detail

/// A function with a `Tensor` parameter for each input, which returns a tensor or a tuple, pair or
/// array of them. It may build an expression, call a compiled function or run loops of its own.
template <class Function>
Variant variant(std::string name, Function function) {
  using Typed = decltype(std::function(function));
  constexpr std::size_t count = detail::arity(static_cast<Typed*>(nullptr));
  const auto call = [function]<std::size_t... Position>(const Tensors& inputs,
                                                        std::index_sequence<Position...>) {
    auto result = function(inputs[Position]...);
    if constexpr (std::is_convertible_v<decltype(result), Tensor>) {
      return Tensors{std::move(result)};
    } else {
      return std::apply([](auto&... each) { return Tensors{std::move(each)...}; }, result);
    }
  };
  return {std::move(name), [call](const Problem& problem) -> Variant::Call {
            detail::check_arity(count, problem);
            return [call, &problem] {
              return call(problem.inputs, std::make_index_sequence<count>());
            };
          }};
}

inline constexpr std::int64_t default_size = 1'000'000;

struct Benchmark {
  std::vector<Input> inputs;
  /// The others are checked against the first, whose work is what the rates count.
  std::vector<Variant> variants;
  std::vector<std::int64_t> sizes{default_size};
  std::vector<int> threads;  ///< by default, `thread_count()`
  Caches caches = Caches::warm;
  double seconds = 0.3;  ///< for each measurement; at most 60
  /// Whether to time the first variant unfused too. By default, only if there is no other.
  std::optional<bool> adds_unfused;
  bool checks_agreement = true;
  /// The relative difference that counts as agreement. By default it follows the dtype.
  std::optional<double> tolerance;
  /// Whether to measure the machine's bandwidth at many sizes, for `Report::rooflines`.
  bool surveys_machine = false;
  std::function<void(std::string_view activity, double fraction_done)> on_progress;
};

/// Checks that the variants agree, and times them in turns beside the machine's own limits. Nothing
/// else should use frit meanwhile: this sets the thread count, and empties the cache of kernels.
Report run(const Benchmark& benchmark);

}  // namespace frit::bench
