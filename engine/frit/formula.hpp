#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <frit/creation.hpp>
#include <frit/form.hpp>
#include <frit/tensor.hpp>

namespace frit {

inline constexpr std::size_t max_formula_bytes = 64 << 10;

/// A part of a formula's text.
struct TextPosition {
  std::size_t offset = 0;  ///< in bytes
  std::size_t length = 0;  ///< in bytes
  int line = 1;
  int column = 1;  ///< in characters
};

/// A fault in a formula, or in what it was given. `what()` shows the line, a caret and the cause.
class FormulaError : public Error {
public:
  FormulaError(const std::string& message, const std::string& cause, TextPosition position)
      : Error(message), cause_(cause), position_(position) {}

  const char* cause() const noexcept { return cause_.what(); }
  TextPosition position() const noexcept { return position_; }

private:
  Error cause_;  // copied without allocating
  TextPosition position_;
};

/// A function of yours that formulas may call. Each parameter is a `Tensor`, an `Operand`, in which
/// a bare number stays weak, or an arithmetic type. An `Error` that it throws is given its
/// position.
class FormulaFunction {
public:
  template <class Function>
    requires(!std::same_as<Function, FormulaFunction>)
  FormulaFunction(Function function) {
    bind(std::function(std::move(function)));
  }

  std::size_t arity() const { return arity_; }
  Operand operator()(std::span<Operand> arguments) const { return body_(arguments); }

private:
  template <class Parameter>
  static Parameter convert(Operand argument) {
    if constexpr (std::same_as<Parameter, Operand>) {
      return argument;
    } else if constexpr (std::same_as<Parameter, Tensor>) {
      return argument.tensor() != nullptr ? std::move(*argument.tensor()) : asarray(argument);
    } else {
      return asarray(std::move(argument), dtype_of<Parameter>).template item<Parameter>();
    }
  }

  template <class Result, class... Parameters>
  void bind(std::function<Result(Parameters...)> function) {
    arity_ = sizeof...(Parameters);
    body_ = [function = std::move(function)](std::span<Operand> arguments) {
      return [&]<std::size_t... Place>(std::index_sequence<Place...>) {
        return Operand(
            function(convert<std::remove_cvref_t<Parameters>>(std::move(arguments[Place]))...));
      }(std::index_sequence_for<Parameters...>());
    };
  }

  std::size_t arity_ = 0;
  std::function<Operand(std::span<Operand>)> body_;
};

struct FormulaOptions {
  std::map<std::string, Operand> constants = {};
  std::map<std::string, FormulaFunction> functions = {};
  /// The bytes that one call may hold at a time, its result included.
  std::int64_t memory_limit = std::int64_t{1} << 30;
};

/// One expression of frit's language, from text that need not be trusted. It has no loops, no
/// functions of its own, no files, no output and no settings, and writes to nothing that it is
/// given. Threads may share it. Under a `Watch`, a call may throw `Interrupted`.
class Formula {
public:
  /// Those that it was compiled with.
  const std::vector<std::string>& names() const;
  /// Those of `names()` that its text uses, in order of first use.
  const std::vector<std::string>& free_names() const;

  /// The evaluated, C-ordered result, from one tensor for each of `names()`.
  template <std::same_as<Tensor>... Arguments>
  Tensor operator()(const Arguments&... arguments) const {
    return call(std::array<Tensor, sizeof...(Arguments)>{arguments...});
  }
  Tensor call(std::span<const Tensor> arguments) const;
  /// The same from tensors by name. Only the free names are needed.
  Tensor call(const std::map<std::string, Tensor>& arguments) const;

  /// Throws the error, if any, that arguments of these forms would cause whatever their values, and
  /// gives the result's form. It gives nothing if the formula needs values to go on, as `x[x > 0]`
  /// does: the rest of it is then unchecked.
  std::optional<Form> check(const std::vector<Form>& arguments) const;

  /// As `Compiled::prepare`. Returns false if the formula needs values, as `check` tells.
  bool prepare(const std::vector<Form>& arguments,
               std::int64_t most_extent = default_most_extent) const;

private:
  class Parsed;
  friend Formula compile(std::string_view, std::vector<std::string>, const FormulaOptions&);

  explicit Formula(std::shared_ptr<const Parsed> parsed) : parsed_(std::move(parsed)) {}

  std::shared_ptr<const Parsed> parsed_;
};

/// Throws a `FormulaError` if the text is no formula, or uses a name that is neither in `names`,
/// nor in the options, nor frit's. Yours hide frit's, which stay within reach after `np.`.
Formula compile(std::string_view text, std::vector<std::string> names,
                const FormulaOptions& options = {});

/// The names that the text uses and that neither the options nor frit define, in order of first
/// use.
std::vector<std::string> free_names(std::string_view text, const FormulaOptions& options = {});

}  // namespace frit
