#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <frit/form.hpp>
#include <frit/tensor.hpp>

namespace frit {

namespace engine {

/// The part of a compiled function that does not depend on its C++ type.
class Traces {
public:
  using Tensors = std::span<const Tensor* const>;

  /// How to call the user's function.
  struct Body {
    const void* function;
    std::vector<Tensor> (*call)(const void* function, Tensors arguments);
  };

  Traces();

  std::vector<Tensor> call(Body body, Tensors arguments) const;
  void call_into(Body body, Tensors destinations, Tensors arguments) const;
  void prepare(Body body, const std::vector<Form>& arguments, std::int64_t most_extent) const;

private:
  class Known;
  std::shared_ptr<Known> known_;
};

}  // namespace engine

/// A function of tensors that is traced once for each set of dtypes, shapes and strides. After
/// that, a call goes straight to its kernels. Threads may share it.
template <class Function>
class Compiled {
public:
  explicit Compiled(Function function) : function_(std::move(function)) {}

  /// Evaluated, C-ordered results: a `Tensor`, or an array of them if the function returns several.
  template <std::same_as<Tensor>... Arguments>
  auto operator()(const Arguments&... arguments) const {
    using Result = std::invoke_result_t<const Function&, const Arguments&...>;
    std::vector<Tensor> results = traces_.call(body<sizeof...(Arguments)>(), list(arguments...));
    if constexpr (std::is_convertible_v<Result, Tensor>) {
      return Tensor(std::move(results[0]));
    } else {
      return [&]<std::size_t... Position>(std::index_sequence<Position...>) {
        return std::array<Tensor, sizeof...(Position)>{std::move(results[Position])...};
      }(std::make_index_sequence<std::tuple_size_v<Result>>());
    }
  }

  /// As `destination.assign(f(arguments...))`. A C-ordered destination of the result's dtype and
  /// shape that overlaps no argument is written directly, and nothing is allocated.
  template <std::same_as<Tensor>... Arguments>
  void into(const Tensor& destination, const Arguments&... arguments) const {
    traces_.call_into(body<sizeof...(Arguments)>(), list(destination), list(arguments...));
  }

  /// The same for several results: `f.into(std::tie(low, high), x)`.
  template <class... Destinations, std::same_as<Tensor>... Arguments>
  void into(const std::tuple<Destinations...>& destinations, const Arguments&... arguments) const {
    traces_.call_into(body<sizeof...(Arguments)>(),
                      std::apply([](const auto&... each) { return list(each...); }, destinations),
                      list(arguments...));
  }

  /// Compiles now what calls with such arguments would, and keeps that code for as long as the
  /// function lives. Each `varying` in their shapes stands for one and the same extent, from 1 to
  /// `most_extent`: `f.prepare({{float32, {varying, 64}}, {float32, {64}}})`.
  template <std::size_t Count>
  void prepare(const Form (&arguments)[Count],
               std::int64_t most_extent = default_most_extent) const {
    traces_.prepare(body<Count>(), {arguments, arguments + Count}, most_extent);
  }

private:
  template <class... Tensors>
  static std::array<const Tensor*, sizeof...(Tensors)> list(const Tensors&... tensors) {
    return {&tensors...};
  }

  template <std::size_t Count>
  engine::Traces::Body body() const {
    return {&function_, [](const void* function, engine::Traces::Tensors arguments) {
              return call(*static_cast<const Function*>(function), arguments,
                          std::make_index_sequence<Count>());
            }};
  }

  template <std::size_t... Position>
  static std::vector<Tensor> call(const Function& function,
                                  [[maybe_unused]] engine::Traces::Tensors arguments,
                                  std::index_sequence<Position...> /*positions*/) {
    auto result = function(*arguments[Position]...);
    if constexpr (std::is_convertible_v<decltype(result), Tensor>) {
      return {std::move(result)};
    } else {
      return std::apply([](auto&... each) { return std::vector<Tensor>{each...}; }, result);
    }
  }

  Function function_;
  engine::Traces traces_;
};

/// `function` takes tensors, and returns one or a tuple, pair or array of them. It may not read a
/// value that depends on its arguments, and assigns only to tensors that it makes. Tensors that it
/// captures are read at each call.
template <class Function>
Compiled<Function> compile(Function function) {
  return Compiled<Function>(std::move(function));
}

}  // namespace frit
