#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include <frit/reductions.hpp>
#include <frit/tensor.hpp>

// Reductions, scans and recurrences of the user's own: see docs/reductions.md.

namespace frit {

/// One tensor or number, or several in braces.
class Operands : public std::vector<Operand> {
public:
  Operands(std::vector<Operand> list) : vector(std::move(list)) {}
  template <std::convertible_to<Operand>... Each>
  Operands(Each... each) {
    reserve(sizeof...(each));
    (emplace_back(std::move(each)), ...);
  }
};

/// A parameter of this type receives each element's place among those that it is folded with.
struct ElementIndex : Tensor {};

/// A parameter of this type receives the number of elements that are folded together.
struct ElementCount {
  std::int64_t value = 0;

  operator Operand() const { return value; }
};

/// One part of a fold: a lambda that takes tensors, and returns a tensor or a number, or a tuple,
/// pair or array of them. It is called a few times when the fold is written, and never later.
class FoldFunction {
public:
  /// What a part may ask for beyond its tensors.
  struct Context {
    std::string_view part;  ///< its name, for errors
    std::optional<Tensor> index;
    std::int64_t count = 0;

    /// Fails in a part that does not see single elements.
    const Tensor& checked_index() const;
    void require_arity(std::size_t taken, std::size_t given) const;
  };
  using Body = std::function<Operands(std::vector<Tensor>, const Context&)>;

  FoldFunction() = default;
  explicit FoldFunction(Body body) : body_(std::move(body)) {}
  template <class Function>
    requires requires(Function function) { std::function(function); }
  FoldFunction(Function function) : body_(adapt(std::function(std::move(function)))) {}

  explicit operator bool() const { return static_cast<bool>(body_); }
  Operands call(std::vector<Tensor> tensors, const Context& context) const {
    return body_(std::move(tensors), context);
  }

private:
  template <class Parameter>
  static Parameter argument(Tensor*& next, const Context& context) {
    if constexpr (std::is_same_v<Parameter, ElementIndex>) {
      return {context.checked_index()};
    } else if constexpr (std::is_same_v<Parameter, ElementCount>) {
      return {context.count};
    } else {
      return std::move(*next++);
    }
  }

  template <class Result, class... Parameters>
  static Body adapt(std::function<Result(Parameters...)> function) {
    return [function = std::move(function)](std::vector<Tensor> tensors,
                                            const Context& context) -> Operands {
      context.require_arity((0 + ... + std::is_convertible_v<Tensor, Parameters>), tensors.size());
      Tensor* next = tensors.data();
      // Braces, so that the arguments are taken in order.
      std::tuple<std::decay_t<Parameters>...> arguments{
          argument<std::decay_t<Parameters>>(next, context)...};
      Result result = std::apply(function, std::move(arguments));
      if constexpr (std::is_convertible_v<Result, Operands>) {
        return result;
      } else {
        return std::make_from_tuple<Operands>(std::move(result));
      }
    };
  }

  Body body_;
};

/// A reduction or a scan over one or several accumulators. Only `combine` is required.
struct Fold {
  /// The accumulators before the first element. Without them, an empty axis is an error.
  Operands start;
  /// From an element of each operand to accumulators. By default the operands are the accumulators.
  FoldFunction map;
  /// From the accumulators on the left, and then those on the right, to accumulators. It must be
  /// associative and elementwise.
  FoldFunction combine;
  /// From accumulators to results. By default the accumulators are the results.
  FoldFunction finish;
  /// Lets elements be combined in any order, which is faster along a contiguous axis.
  bool commutative = false;
};

/// A state that takes in the elements one at a time. Only `step` is required.
struct Recurrence {
  /// The state before the first element, which then takes a step like any other.
  Operands start;
  /// In place of `start`: from the first element of each operand to the first state. With neither,
  /// those elements are the first state.
  FoldFunction first;
  /// From the previous state, and then an element of each operand, to the next state. It must be
  /// elementwise.
  FoldFunction step;
  /// From each state to results. By default the state is the result.
  FoldFunction finish;
};

namespace engine {

std::vector<Tensor> results_of_reduce(const Fold& fold, Operands operands, const Axes& axes,
                                      const ReduceOptions& options);
std::vector<Tensor> results_of_scan(const Fold& fold, Operands operands, int axis);
std::vector<Tensor> results_of_recur(const Recurrence& recurrence, Operands operands, int axis);
void require_results(std::string_view function, std::size_t given, std::size_t wanted);

template <std::size_t Count>
auto unpack(std::string_view function, std::vector<Tensor> results) {
  require_results(function, results.size(), Count);
  if constexpr (Count == 1) {
    return std::move(results[0]);
  } else {
    std::array<Tensor, Count> several;
    std::move(results.begin(), results.end(), several.begin());
    return several;
  }
}

}  // namespace engine

// The operands are broadcast together. Each function returns a tensor, or an array of them when it
// is told that there are several: `auto [low, high] = reduce<2>(bounds, x)`.

/// Of the options, it takes `keepdims`.
template <std::size_t Results = 1>
auto reduce(const Fold& fold, Operands operands, const Axes& axes = {},
            const ReduceOptions& options = {}) {
  return engine::unpack<Results>(
      "reduce", engine::results_of_reduce(fold, std::move(operands), axes, options));
}

/// At each place along the axis, the reduction of the elements up to and including it.
template <std::size_t Results = 1>
auto scan(const Fold& fold, Operands operands, int axis = 0) {
  return engine::unpack<Results>("scan", engine::results_of_scan(fold, std::move(operands), axis));
}

/// The state after each element along the axis.
template <std::size_t Results = 1>
auto recur(const Recurrence& recurrence, Operands operands, int axis = 0) {
  return engine::unpack<Results>("recur",
                                 engine::results_of_recur(recurrence, std::move(operands), axis));
}

}  // namespace frit
