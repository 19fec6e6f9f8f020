#include "engine/language/evaluator.hpp"

#include <algorithm>

#include <frit/creation.hpp>
#include <frit/watch.hpp>

#include "engine/io/print.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/limits.hpp"
#include "engine/language/values/suggestion.hpp"
#include "engine/language/values/tables.hpp"
#include "engine/language/values/text.hpp"
#include "ir/error.hpp"
#include "runtime/host.hpp"

namespace frit::language {
namespace {

// `float32(0.1)` is a scalar, and `float32(x)` a cast.
Value construct(DType dtype, Arguments arguments) {
  Values matched = match({std::string(name(dtype)), {"value"}, 1}, {0}, std::move(arguments));
  Tensor converted = to_array(std::move(matched[0]), dtype);
  return converted.ndim() == 0 ? scalar(converted) : std::move(converted);
}

/// Puts a program's print options in force for as long as it lives, and keeps what becomes of them.
class OwnPrintOptions {
public:
  explicit OwnPrintOptions(io::PrintOptions& kept) : kept_(kept) {
    std::swap(kept_, io::print_options());
  }
  OwnPrintOptions(const OwnPrintOptions&) = delete;
  ~OwnPrintOptions() { std::swap(kept_, io::print_options()); }

private:
  io::PrintOptions& kept_;
};

/// `unique(x)` is `x.unique()` for a text column.
const Builtin& overload_for(const Library& library, const Builtin& function,
                            const Arguments& arguments) {
  const bool is_of_text = !arguments.positional.empty() && arguments.positional[0].is<TextColumn>();
  const Value* method = is_of_text ? library.find("text." + function.path) : nullptr;
  return method != nullptr ? *method->get<Builtin>() : function;
}

std::string echo_of(const Value& result) {
  const Tensor* tensor = result.get<Tensor>();
  return tensor != nullptr ? io::repr(*tensor, io::Facts::all) : repr(result);
}

}  // namespace

Evaluator::Evaluator(std::ostream& output, InterpreterOptions options)
    : library_(Library::instance()), output_(&output), options_(std::move(options)) {}

void Evaluator::start_run() {
  call_depth_ = 0;
  stack_floor_ = stack_position() - std::clamp(runtime::stack_bytes_left() - spare_stack_bytes,
                                               least_stack_bytes, max_stack_bytes);
}

void Evaluator::refuse_depth() const {
  if (call_depth_ == 0) {
    fail("{}", too_deep_for_stack);
  }
  fail("the recursion is too deep: {} calls are in progress", call_depth_);
}

Tensor Evaluator::array_of(const Source& source, const syntax::Expression& expression) {
  start_run();
  Frame frame{source};
  return frame.at(expression.span, [&] { return to<Tensor>(evaluate(expression, frame)).copy(); });
}

void Evaluator::run(const syntax::Definition& program, const RunOptions& options) {
  const OwnPrintOptions in_force(print_options_);
  start_run();
  Frame frame{*program.source, Values(program.slot_count)};
  for (const syntax::Statement& statement : program.body) {
    const auto* bare = std::get_if<syntax::Assign>(&statement.node);
    const bool is_shown = options.echo || ((options.print_last || options.take_last) &&
                                           &statement == &program.body.back());
    if (!is_shown || bare == nullptr || !bare->targets.empty()) {
      execute({&statement, 1}, frame);
    } else if (Value result = evaluate(*bare->value, frame); !result.is<None>()) {
      frame.at(statement.span, [&] {
        if (options.take_last) {
          options.take_last(to<FileContents>(result));
        } else {
          print((options.echo ? echo_of(result) : str(result)) + "\n");
        }
      });
      if (options.echo) {
        globals_["_"] = std::move(result);
      }
    }
  }
}

void Evaluator::print(std::string_view text, bool flush) {
  if (is_for_formula() || !(*output_ << text) || (flush && !output_->flush())) {
    fail("the output cannot be written");
  }
}

Value Evaluator::call(Value callee, Arguments arguments) {
  Watch::check();
  if (const Builtin* function = callee.get<Builtin>()) {
    const Builtin& meant = overload_for(library_, *function, arguments);
    return call_builtin(meant, std::move(arguments));
  }
  if (const Closure* closure = callee.get<Closure>()) {
    return call_closure(*closure, std::move(arguments));
  }
  if (callee.is<Method>()) {
    auto [function, self] = std::move(callee).take<Method>();
    arguments.positional.insert(arguments.positional.begin(), std::move(self));
    return call_builtin(*function, std::move(arguments));
  }
  if (const DType* dtype = callee.get<DType>()) {
    return construct(*dtype, std::move(arguments));
  }
  refuse_type(callee, "a function to call");
}

Value Evaluator::call_closure(const Closure& closure, Arguments arguments) {
  if (call_depth_ >= max_call_depth) {
    refuse_depth();
  }
  const syntax::Definition& definition = *closure.definition;
  Frame frame{*definition.source,
              match(definition.signature, closure.defaults, std::move(arguments))};
  frame.slots.resize(definition.slot_count);
  for (std::size_t next = 0; next < definition.captures.size(); ++next) {
    frame.slots[definition.captures[next].slot] = closure.captured[next];
  }
  ++call_depth_;  // an error ends the run, and the next one starts the count afresh
  execute(definition.body, frame);
  --call_depth_;
  return std::move(frame.result);
}

Value Evaluator::call_builtin(const Builtin& function, Arguments arguments) {
  Invocation invocation{*this, match(function.signature, function.defaults, std::move(arguments))};
  try {
    return function.body(invocation);
  } catch (const Error& error) {
    if (!invocation.is_converting) {
      throw;
    }
    fail("in argument '{}' of {}: {}", function.signature.parameters[invocation.taken - 1],
         function.signature.function, error.what());
  }
}

Value Evaluator::attribute(Value object, const std::string& name) {
  const Module* module = object.get<Module>();
  const Builtin* parent = object.get<Builtin>();
  if (module != nullptr || parent != nullptr) {
    const std::string prefix = module != nullptr ? module->prefix : parent->path + ".";
    if (const Value* member = library_.find(prefix + name)) {
      return *member;
    }
    if (const Value* method = parent != nullptr ? library_.find("ufunc." + name) : nullptr) {
      return share(Method{method->get<Builtin>(), std::move(object)});
    }
    fail("{} has no {}.{}{}", library_.title(),
         module != nullptr ? module->name : parent->signature.function, name,
         suggestion(name, library_.members(prefix)));
  }
  if (const Record* record = object.get<Record>()) {
    if (const Value* field = record->find(name)) {
      return *field;
    }
  }
  const std::string prefix = std::string(object.type_name()) + ".";
  const Value* member = library_.find(prefix + name);
  if (const Table* table = object.get<Table>(); member == nullptr && table != nullptr) {
    return table_item(*table, name);
  }
  if (member == nullptr) {
    fail("{} has no {}{}{}", library_.title(), prefix, name,
         suggestion(name, library_.members(prefix)));
  }
  const Builtin* function = member->get<Builtin>();
  Value method = share(Method{function, std::move(object)});
  return function->is_attribute ? call(std::move(method), {}) : std::move(method);
}

Value& Evaluator::variable(const syntax::Name& name, Frame& frame) {
  if (name.is_global) {
    return globals_[name.slot].value;
  }
  Value& slot = frame.slots[name.slot];
  SharedVariable* shared = slot.get<SharedVariable>();
  return shared != nullptr ? shared->value : slot;
}

Value Evaluator::builtin_named(const syntax::Name& name) {
  Value& remembered = globals_[name.slot].builtin;
  if (!remembered.is<Unbound>()) {
    return remembered;
  }
  if (const Value* found = library_.find_bare(name.identifier)) {
    return remembered = *found;
  }
  std::vector<std::string_view> known;
  for (const Globals::Variable& global : globals_.all()) {
    if (global.is_visible()) {
      known.push_back(global.name);
    }
  }
  std::ranges::copy(library_.bare_names(), std::back_inserter(known));
  fail("'{}' is not defined, and frit has no function of that name{}", name.identifier,
       suggestion(name.identifier, known));
}

}  // namespace frit::language
