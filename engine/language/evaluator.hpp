#pragma once

#include <cstdint>
#include <new>
#include <ostream>

#include <frit/language.hpp>
#include <frit/limits.hpp>

#include "engine/io/print_options.hpp"
#include "engine/language/syntax/globals.hpp"
#include "engine/language/syntax/tree.hpp"
#include "runtime/buffer.hpp"

namespace frit::language {

class Library;

/// Walks the syntax tree. The three groups of private functions are in evaluator.cpp,
/// evaluate_expression.cpp and execute_statement.cpp.
///
/// Values are moved from step to step, never kept: a write to an array must first compute every
/// pending expression that reads it and can still be reached.
class Evaluator {
public:
  Evaluator(std::ostream& output, InterpreterOptions options);
  /// For a formula. It has no output, and does not repeat lists or fill in strings.
  Evaluator(const Library& library, Globals globals)
      : library_(library), globals_(std::move(globals)) {}

  /// Runs a resolved program.
  void run(const syntax::Definition& program, const RunOptions& options);
  /// The value of a resolved expression that has no locals, as `Tensor::copy` gives it.
  Tensor array_of(const Source& source, const syntax::Expression& expression);
  Value call(Value callee, Arguments arguments);
  Value attribute(Value object, const std::string& name);
  /// Fails if the text cannot be written.
  void print(std::string_view text, bool flush = false);

  Globals& globals() { return globals_; }
  const InterpreterOptions& options() const { return options_; }

private:
  struct Frame {
    const Source& source;
    Values slots;
    Value result = None{};

    /// Runs `action`, and gives an error that has no place yet this one.
    template <class Action>
    auto at(Span span, const Action& action) const {
      try {
        return action();
      } catch (const Error& error) {
        throw ProgramError(source, span, error.what());
      } catch (const OverMemoryLimit& error) {
        throw ProgramError(source, span, error.what());
      } catch (const runtime::OutOfMemory& error) {
        throw ProgramError(source, span, std::string("out of memory: ") + error.what());
      } catch (const std::bad_alloc&) {
        throw ProgramError(source, span, "out of memory");
      }
    }
  };

  static std::uintptr_t stack_position() {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  }

  void start_run();
  [[noreturn]] void refuse_depth() const;
  Value call_closure(const Closure& closure, Arguments arguments);
  Value call_builtin(const Builtin& function, Arguments arguments);
  Value& variable(const syntax::Name& name, Frame& frame);
  Value builtin_named(const syntax::Name& name);

  Value evaluate(const syntax::Expression& expression, Frame& frame);
  bool test(const syntax::Expression& condition, Frame& frame);
  Values evaluate_items(const syntax::Expressions& items, Frame& frame);
  Iterator evaluate_iterable(const syntax::Expression& iterable, Frame& frame);
  void comprehend(const syntax::Comprehension& node, std::size_t clause, Frame& frame,
                  Values& items);
  Value value_of(const syntax::Constant& node, Frame& frame);
  Value value_of(const syntax::Name& node, Frame& frame);
  Value value_of(const syntax::Unary& node, Frame& frame);
  Value value_of(const syntax::Not& node, Frame& frame);
  Value value_of(const syntax::Arithmetic& node, Frame& frame);
  Value value_of(const syntax::Comparison& node, Frame& frame);
  Value value_of(const syntax::ShortCircuit& node, Frame& frame);
  Value value_of(const syntax::Conditional& node, Frame& frame);
  Value value_of(const syntax::Display& node, Frame& frame);
  Value value_of(const syntax::Mapping& node, Frame& frame);
  Value value_of(const syntax::Formatted& node, Frame& frame);
  Value value_of(const syntax::Starred& node, Frame& frame);
  Value value_of(const syntax::Comprehension& node, Frame& frame);
  Value value_of(const syntax::Bounds& node, Frame& frame);
  Value value_of(const syntax::Subscript& node, Frame& frame);
  Value value_of(const syntax::Attribute& node, Frame& frame);
  Value value_of(const syntax::Call& node, Frame& frame);
  Value value_of(const syntax::Function& node, Frame& frame);

  syntax::Flow execute(std::span<const syntax::Statement> block, Frame& frame);
  void assign(const syntax::Expression& target, Value value, Frame& frame);
  void unpack(const syntax::Expressions& targets, Value value, Frame& frame);
  syntax::Flow perform(const syntax::Assign& node, Frame& frame);
  syntax::Flow perform(const syntax::Update& node, Frame& frame);
  syntax::Flow perform(const syntax::Delete& node, Frame& frame);
  syntax::Flow perform(const syntax::If& node, Frame& frame);
  syntax::Flow perform(const syntax::While& node, Frame& frame);
  syntax::Flow perform(const syntax::For& node, Frame& frame);
  syntax::Flow perform(const syntax::Jump& node, Frame& frame);
  syntax::Flow perform(const syntax::Assert& node, Frame& frame);
  syntax::Flow perform(const syntax::Import& node, Frame& frame);
  syntax::Flow perform(const syntax::Declare& node, Frame& frame);

  bool is_for_formula() const { return output_ == nullptr; }

  const Library& library_;
  std::ostream* output_ = nullptr;
  InterpreterOptions options_;
  io::PrintOptions print_options_;  // between runs
  Globals globals_;
  int call_depth_ = 0;
  std::uintptr_t stack_floor_ = 0;  // the stack grows downwards on every CPU that frit compiles for
};

}  // namespace frit::language
