#include <algorithm>
#include <memory>
#include <sstream>

#include <frit/benchmark.hpp>
#include <frit/evaluation.hpp>

#include "engine/core/instruments.hpp"
#include "engine/language/evaluator.hpp"
#include "engine/language/syntax/parser.hpp"
#include "engine/language/syntax/resolver.hpp"
#include "engine/language/values/convert.hpp"
#include "engine/language/values/tensors_in.hpp"
#include "ir/error.hpp"

namespace frit::bench {
namespace {

using namespace language;

constexpr const char* last_value = "__last__";

/// The variable that `target[...][...]` writes into, if there is one.
const syntax::Name* written_variable(const syntax::Expression& target) {
  const auto* subscript = std::get_if<syntax::Subscript>(&target.node);
  return subscript != nullptr ? written_variable(*subscript->container)
                              : std::get_if<syntax::Name>(&target.node);
}

/// Returns the variable that will hold the results, which it may have the last statement assign.
std::string capture_results(syntax::Definition& program) {
  if (program.body.empty()) {
    fail("the program is empty");
  }
  syntax::Statement& last = program.body.back();
  auto* assignment = std::get_if<syntax::Assign>(&last.node);
  const auto* update = std::get_if<syntax::Update>(&last.node);
  const syntax::Expression* target = update != nullptr ? update->target.get()
                                     : assignment != nullptr && !assignment->targets.empty()
                                         ? &assignment->targets.back()
                                         : nullptr;
  if (const syntax::Name* name = target != nullptr ? written_variable(*target) : nullptr) {
    return name->identifier;
  }
  if (assignment != nullptr) {
    assignment->targets.push_back({last.span, syntax::Name{last_value}});
  } else if (!std::holds_alternative<syntax::Assert>(last.node)) {
    throw ProgramError(*program.source, last.span,
                       "a program to time ends with an expression, an assignment or a def, which "
                       "gives its results");
  }
  return last_value;
}

/// A program that is parsed once and run many times.
class Script {
public:
  Script(const std::string& name, const std::string& text, const Problem& problem)
      : problem_(problem) {
    load("<seed>", "random.seed(0)");  // so that every variant draws the same numbers
    evaluator_.run(program_, {});
    first_variable_ = static_cast<int>(evaluator_.globals().all().size());
    load(name, text);
    if (const syntax::Definition* function = final_function()) {
      std::string call = fmt::format("__results__ = {}(", result_);
      for (const std::string& parameter : function->signature.parameters) {
        if (parameter == "n" || std::ranges::count(problem.names, parameter) > 0) {
          call += fmt::format("{0}={0}, ", parameter);
        }
      }
      execute();
      load("<the timed call>", call + ")");
      keeps_variables_ = true;
    }
  }

  Tensors run() {
    const Counters before = counters();
    execute();
    Globals& globals = evaluator_.globals();
    Value value = std::exchange(globals[result_], Unbound{});
    // As when a function returns, so that intermediate arrays have no names to be kept for.
    for (int slot = first_variable_; !keeps_variables_ && slot < std::ssize(globals.all());
         ++slot) {
      globals[slot].value = Unbound{};
    }
    Tensors results = is_single_number(value) ? Tensors{to<Tensor>(std::move(value))}
                                              : tensors_in(std::move(value));
    eval(results);
    if (counters().kernels == before.kernels) {
      fail("the program runs no kernel; end it with the arrays to compute");
    }
    return results;
  }

private:
  void load(const std::string& name, const std::string& text) {
    program_ = Parser(std::make_shared<Source>(name, text)).program();
    result_ = capture_results(program_);
    resolve(program_, evaluator_.globals());
  }

  const syntax::Definition* final_function() const {
    const auto* last = std::get_if<syntax::Assign>(&program_.body.back().node);
    const auto* function =
        last != nullptr ? std::get_if<syntax::Function>(&last->value->node) : nullptr;
    return function != nullptr ? function->definition.get() : nullptr;
  }

  void execute() {
    Globals& globals = evaluator_.globals();
    if (!keeps_variables_) {
      globals["n"] = problem_.size;
      for (std::size_t input = 0; input < problem_.inputs.size(); ++input) {
        globals[problem_.names[input]] = problem_.inputs[input];
      }
    }
    printed_.str("");
    evaluator_.run(program_, {});
  }

  const Problem& problem_;
  std::ostringstream printed_;
  Evaluator evaluator_{printed_, {}};
  syntax::Definition program_;
  std::string result_;
  int first_variable_ = 0;  // the slots before it hold the state of `random`
  bool keeps_variables_ = false;
};

template <class Action>
auto with_plain_errors(const Action& action) {
  try {
    return action();
  } catch (const ProgramError& error) {
    fail("{}", error.message);
  }
}

}  // namespace

Variant program(std::string name, std::string text, std::string source_name) {
  if (text.size() > max_program_bytes) {
    fail("{}: a program may be at most {} MiB long", source_name, max_program_bytes >> 20);
  }
  auto prepare = [text = std::move(text),
                  source_name = std::move(source_name)](const Problem& problem) -> Variant::Call {
    const auto script =
        with_plain_errors([&] { return std::make_shared<Script>(source_name, text, problem); });
    return [script] { return with_plain_errors([&] { return script->run(); }); };
  };
  return {std::move(name), std::move(prepare)};
}

Variant unfused(std::string name, Variant fused) {
  return {std::move(name), [fused = std::move(fused)](const Problem& problem) -> Variant::Call {
            return [call = fused.prepare(problem)] {
              const engine::WithoutFusion scope;
              return call();
            };
          }};
}

void detail::check_arity(std::size_t parameters, const Problem& problem) {
  if (parameters != problem.inputs.size()) {
    fail("the function has {} parameters, and there are {} inputs", parameters,
         problem.inputs.size());
  }
}

}  // namespace frit::bench
