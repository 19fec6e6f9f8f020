#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>

#include "engine/language/values/convert.hpp"
#include "engine/language/values/function.hpp"

namespace frit::language {

class Evaluator;

/// A call of a library function, with its arguments matched to its parameters.
struct Invocation {
  Evaluator& evaluator;
  Values arguments;
  std::size_t taken = 0;
  bool is_converting = true;           ///< an error now is the fault of the last argument taken
  std::optional<std::size_t> skipped;  ///< an argument that the library deals with itself

  /// The next argument as a `T`. `Evaluator&` takes no argument, and None is an empty optional.
  template <class T>
  T next() {
    if constexpr (std::is_same_v<T, Evaluator&>) {
      return evaluator;
    } else if constexpr (requires { T().has_value(); }) {
      Value& argument = next_argument();
      return argument.is<None>() ? T() : T(to<typename T::value_type>(std::move(argument)));
    } else {
      return to<T>(std::move(next_argument()));
    }
  }

  Value& next_argument() {
    taken += skipped == taken ? 1 : 0;
    return arguments[taken++];
  }
};

/// A C++ function or a lambda without captures, callable from the language. The types of its
/// parameters say how the arguments are converted: see `to`.
class Binding {
public:
  using Body = Builtin::Body;

  Binding(std::size_t count, Body function) : arity(count), body(std::move(function)) {}

  template <class Result, class... Parameters>
  Binding(Result (*function)(Parameters...))
      : Binding((0 + ... + !std::is_same_v<Parameters, Evaluator&>), [function](Invocation& call) {
          // Braces, so that the arguments are converted in order.
          std::tuple<Held<Parameters>...> converted{call.next<Held<Parameters>>()...};
          call.is_converting = false;
          if constexpr (std::is_void_v<Result>) {
            std::apply(function, std::move(converted));
            return Value(None{});
          } else {
            return Value(std::apply(function, std::move(converted)));
          }
        }) {}

  template <class Lambda>
    requires std::is_empty_v<Lambda>
  Binding(Lambda lambda) : Binding(+lambda) {}

  std::size_t arity;
  Body body;

private:
  template <class T>
  using Held = std::conditional_t<std::is_same_v<T, Evaluator&>, T, std::remove_cvref_t<T>>;
};

}  // namespace frit::language
