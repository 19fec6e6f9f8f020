#include <algorithm>
#include <set>

#include <frit/formula.hpp>
#include <frit/limits.hpp>

#include "engine/core/cell.hpp"
#include "engine/core/rehearsal.hpp"
#include "engine/core/tracing.hpp"
#include "engine/formula/syntax.hpp"
#include "engine/formula/vocabulary.hpp"
#include "engine/language/evaluator.hpp"
#include "engine/language/syntax/parser.hpp"
#include "engine/language/syntax/resolver.hpp"
#include "engine/language/values/complex_numbers.hpp"
#include "engine/language/values/suggestion.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"

namespace frit {
namespace {

using namespace language;
using engine::Handle;
using formula::NameUse;
using formula::vocabulary;

[[noreturn]] void report(const Source& source, const ProgramError& error) {
  const auto [line, column] = source.line_and_column(error.span);
  throw FormulaError(error.message, error.cause,
                     {error.span.begin, error.span.end - error.span.begin, line, column});
}

/// A formula's text as a program of one expression, and the names in it.
struct Text {
  explicit Text(std::string_view text) {
    const ir::StandardFloats standard;
    // What is too long is kept only as far as the error shows it.
    program.source = std::make_shared<Source>(
        Source{"<formula>", std::string(text.substr(0, max_formula_bytes + 1))});
    try {
      if (text.size() > max_formula_bytes) {
        throw ProgramError(
            source(), {max_formula_bytes, max_formula_bytes + 1},
            fmt::format("a formula may be at most {} KiB long", max_formula_bytes >> 10));
      }
      syntax::Child value(new syntax::Expression(Parser::lone_expression(program.source)));
      expression = value.get();
      uses = formula::check_syntax(source(), *value);
      program.body.push_back({expression->span, syntax::Assign{{}, std::move(value)}});
    } catch (const ProgramError& error) {
      report(source(), error);
    }
  }

  const Source& source() const { return *program.source; }

  syntax::Definition program;
  const syntax::Expression* expression = nullptr;
  std::vector<NameUse> uses;
};

/// Nothing of the host's can be written, not even through `out=`.
Value value_of(Operand operand) {
  Value value = value_of_operand(std::move(operand));
  return value.is<Tensor>() ? Handle::read_only(std::move(value).take<Tensor>()) : std::move(value);
}

Value value_of(const std::string& name, const FormulaFunction& function) {
  Builtin builtin{.path = name, .signature = {name, {}, function.arity()}};
  for (std::size_t place = 1; place <= function.arity(); ++place) {
    builtin.signature.parameters.push_back(fmt::format("x{}", place));
  }
  builtin.defaults.resize(function.arity());
  builtin.body = [function](Invocation& call) {
    std::vector<Operand> operands;
    while (operands.size() < function.arity()) {
      operands.push_back(call.next<Operand>());
    }
    call.is_converting = false;
    return value_of(function(operands));
  };
  return share(std::move(builtin));
}

/// A scalar's value would be built into the graph, which would then differ from the prepared one.
Tensor as_input(const Tensor& argument) {
  const std::optional<Scalar> number = Handle::settled_number(argument);
  return Handle::read_only(number ? asarray(*number, argument.dtype()) : argument);
}

void require_distinct(const std::vector<std::string>& names, const FormulaOptions& options) {
  std::set<std::string_view> seen;
  const auto add = [&](const std::string& name) {
    if (!seen.insert(name).second) {
      fail("compile: the name '{}' is given twice", name);
    }
  };
  std::ranges::for_each(names, add);
  std::ranges::for_each(options.constants, add, [](auto& entry) -> auto& { return entry.first; });
  std::ranges::for_each(options.functions, add, [](auto& entry) -> auto& { return entry.first; });
}

}  // namespace

class Formula::Parsed {
public:
  Parsed(std::string_view text, std::vector<std::string> given, const FormulaOptions& options)
      : names(std::move(given)), text_(text), memory_limit_(options.memory_limit) {
    require_distinct(names, options);
    for (const NameUse& use : text_.uses) {
      bind(use, options);
    }
    resolve(text_.program, globals_);
  }

  /// The tensors for the free names, out of one for each name.
  std::vector<Tensor> pick(std::span<const Tensor> arguments) const {
    if (arguments.size() != names.size()) {
      fail("the formula has {} names, and was given {} arguments", names.size(), arguments.size());
    }
    std::vector<Tensor> inputs;
    inputs.reserve(places_.size());
    for (const std::size_t place : places_) {
      inputs.push_back(arguments[place]);
    }
    return inputs;
  }

  /// The formula of a tensor for each free name. It is evaluated, unless those are being traced.
  Tensor apply(std::span<const Tensor> inputs) const {
    const ir::StandardFloats standard;
    const MemoryLimit limit(memory_limit_);
    Evaluator evaluator(vocabulary(), globals_);
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      evaluator.globals()[free_names[input]] = as_input(inputs[input]);
    }
    try {
      return evaluator.array_of(text_.source(), *text_.expression);
    } catch (const ProgramError& error) {
      report(text_.source(), error);
    }
  }

  std::vector<std::string> names;
  std::vector<std::string> free_names;
  mutable engine::PreparedCode prepared;

private:
  void bind(const NameUse& use, const FormulaOptions& options) {
    const std::string& name = use.identifier;
    Value& value = globals_[name];
    if (const auto given = std::ranges::find(names, name); given != names.end()) {
      free_names.push_back(name);
      places_.push_back(given - names.begin());
    } else if (options.constants.contains(name)) {
      value = value_of(options.constants.at(name));
    } else if (options.functions.contains(name)) {
      value = value_of(name, options.functions.at(name));
    } else if (const Value* builtin = vocabulary().find_bare(name)) {
      value = *builtin;
    } else {
      report(text_.source(), {text_.source(), use.span, why_unknown(name, options)});
    }
  }

  std::string why_unknown(const std::string& name, const FormulaOptions& options) const {
    if (Library::instance().find_bare(name) != nullptr) {
      return fmt::format("a formula cannot use '{}'", name);
    }
    std::vector<std::string_view> known(names.begin(), names.end());
    const auto add_keys = [&](const auto& map) {
      for (const auto& entry : map) {
        known.push_back(entry.first);
      }
    };
    add_keys(options.constants);
    add_keys(options.functions);
    std::ranges::copy(vocabulary().bare_names(), std::back_inserter(known));
    return fmt::format("'{}' is not defined{}", name, suggestion(name, known));
  }

  Text text_;
  std::int64_t memory_limit_;
  Globals globals_;                  // bound, but for the free names
  std::vector<std::size_t> places_;  // of the free names among the names
};

const std::vector<std::string>& Formula::names() const {
  return parsed_->names;
}

const std::vector<std::string>& Formula::free_names() const {
  return parsed_->free_names;
}

Tensor Formula::call(std::span<const Tensor> arguments) const {
  return parsed_->apply(parsed_->pick(arguments));
}

Tensor Formula::call(const std::map<std::string, Tensor>& arguments) const {
  std::vector<Tensor> inputs;
  for (const std::string& name : free_names()) {
    if (!arguments.contains(name)) {
      fail("the formula uses '{}', and was not given it", name);
    }
    inputs.push_back(arguments.at(name));
  }
  return parsed_->apply(inputs);
}

std::optional<Form> Formula::check(const std::vector<Form>& arguments) const {
  std::vector<Tensor> placeholders;
  std::ranges::transform(arguments, std::back_inserter(placeholders), engine::placeholder);
  const engine::Tracing tracing;
  try {
    const Tensor result = call(placeholders);
    return Form{result.dtype(), result.shape()};
  } catch (const FormulaError&) {
    if (tracing.needed_values()) {
      return std::nullopt;
    }
    throw;
  }
}

bool Formula::prepare(const std::vector<Form>& arguments, std::int64_t most_extent) const {
  const engine::Tracing outer;
  const auto plan = [&](std::span<const Tensor> placeholders) {
    const engine::Tracing tracing;
    engine::plan_without_running(call(placeholders));
  };
  try {
    parsed_->prepared.prepare(arguments, most_extent, plan);
  } catch (const FormulaError&) {
    if (!outer.needed_values()) {
      throw;
    }
  }
  return !outer.needed_values();
}

Formula compile(std::string_view text, std::vector<std::string> names,
                const FormulaOptions& options) {
  return Formula(std::make_shared<const Formula::Parsed>(text, std::move(names), options));
}

std::vector<std::string> free_names(std::string_view text, const FormulaOptions& options) {
  std::vector<std::string> names;
  for (Text parsed(text); NameUse & use : parsed.uses) {
    const std::string& name = use.identifier;
    if (!options.constants.contains(name) && !options.functions.contains(name) &&
        vocabulary().find_bare(name) == nullptr) {
      names.push_back(std::move(use.identifier));
    }
  }
  return names;
}

}  // namespace frit
