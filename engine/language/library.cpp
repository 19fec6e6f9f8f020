#include "engine/language/library.hpp"

#include <algorithm>
#include <array>

#include "engine/language/syntax/parser.hpp"
#include "engine/language/values/operators.hpp"
#include "engine/language/values/out.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

constexpr auto tables = std::to_array<std::pair<std::string_view, void (*)(Library&)>>({
    {"Making arrays", add_creation},
    {"Dtypes", add_dtypes},
    {"Shapes and views", add_views},
    {"Joining, padding and windows", add_joining},
    {"Indexing, searching and counting", add_indexing},
    {"Elementwise functions", add_elementwise},
    {"More arithmetic", add_numeric},
    {"Complex numbers", add_complex},
    {"Reductions", add_reductions},
    {"Statistics and distances", add_statistics},
    {"Scans", add_scans},
    {"Your own reductions and scans", add_folds},
    {"Order", add_order},
    {"Products", add_products},
    {"Images", add_vision},
    {"Quantized numbers", add_quantized},
    {"Random numbers", add_random},
    {"Files", add_files},
    {"Tables, archives and text columns", add_tables},
    {"Evaluation", add_tools},
    {"Summaries and plots", add_plots},
    {"Help", add_help},
    {"Methods and attributes", add_methods},
    {"The Array API standard", add_array_api},
    {"Python's built-ins", add_python},
    {"Strings", add_strings},
    {"Dicts", add_dicts},
    {"Python's math module", add_math},
});

Value constant_value(const syntax::Expression& expression) {
  if (const auto* applied = std::get_if<syntax::Unary>(&expression.node)) {
    return unary(applied->op, constant_value(*applied->operand));
  }
  return std::get<syntax::Constant>(expression.node).value;
}

Binding::Body writing_to_out(Binding::Body body, std::size_t place) {
  return [body = std::move(body), place](Invocation& call) {
    Value out = std::exchange(call.arguments[place], None{});
    call.skipped = place;
    Value result = body(call);
    return out.is<None>() ? result : deliver(to<Tensor>(std::move(result)), std::move(out));
  };
}

Binding::Body checking_device(Binding::Body body) {
  return [body = std::move(body)](Invocation& call) {
    call.is_converting = false;
    if (const Value& device = call.arguments.back(); !device.is<None>()) {
      chosen<bool>("device", to<std::string>(device), {{"cpu", true}});
    }
    call.is_converting = true;
    return body(call);
  };
}

Builtin builtin_of(const Row& row) {
  const std::string_view shown = without_python_prefix(row.name);
  syntax::Definition parsed =
      Parser(std::make_shared<Source>(std::string(shown), std::string(row.parameters)))
          .parameter_list();
  const std::vector<std::string>& parameters = parsed.signature.parameters;
  const std::size_t out = std::ranges::find(parameters, "out") - parameters.begin();
  Binding::Body body = row.binding.body;
  std::size_t bound = parameters.size();
  if (bound > 0 && parameters.back() == "device") {
    body = checking_device(std::move(body));
    --bound;
  }
  if (out < bound && bound == row.binding.arity + 1) {
    body = writing_to_out(std::move(body), out);
  } else if (bound != row.binding.arity) {
    fail("the binding of {} does not match its parameters", row.name);
  }
  Values defaults;
  for (const syntax::Child& fallback : parsed.defaults) {
    defaults.push_back(fallback ? constant_value(*fallback) : Value());
  }
  const auto op = std::ranges::find(op_table(), row.name, &OpInfo::name);
  return {.path = std::string(row.name),
          .signature = std::move(parsed.signature),
          .defaults = std::move(defaults),
          .summary = std::string(row.summary),
          .body = std::move(body),
          .is_attribute = row.role == Role::attribute,
          .op = op != op_table().end() ? &*op : nullptr};
}

}  // namespace

const Library& Library::instance() {
  static const auto* const library = new Library;  // static destructors may still run programs
  return *library;
}

Library::Library() {
  for (const auto& [title, add_table] : tables) {
    topics_.push_back({title});
    add_table(*this);
  }
  topics_.push_back({"Modules"});
  add_constant("builtins.numpy", share(Module{"numpy", ""}));
  add_alias("builtins.np", "builtins.numpy");
  add_constant("builtins.math", share(Module{"math", "math."}));
  add_constant("builtins.scipy", share(Module{"scipy", "scipy."}));
  add_constant("scipy.special", share(Module{"scipy.special", ""}));
}

void Library::add(std::initializer_list<Row> rows) {
  for (const Row& row : rows) {
    Builtin function = builtin_of(row);
    add_constant(row.name, share(function));
    if (row.role == Role::also_method || row.role == Role::also_attribute) {
      function.is_attribute = row.role == Role::also_attribute;
      add_constant(fmt::format("ndarray.{}", row.name), share(std::move(function)));
    }
  }
}

void Library::add_constant(std::string_view name, Value value) {
  const auto [entry, is_new] = entries_.emplace(name, std::move(value));
  if (!is_new) {
    fail("the library has two entries named {}", name);
  }
  index_.emplace(entry->first, &entry->second);
  topics_.back().names.emplace_back(name);
}

void Library::add_alias(std::string_view name, std::string_view original) {
  add_constant(name, entries_.at(std::string(original)));
}

Library::Library(std::string_view title, Filter is_kept) : title_(title) {
  const Library& whole = instance();
  for (const Topic& topic : whole.topics_) {
    topics_.push_back({topic.title});
    for (const std::string& name : topic.names) {
      if (is_kept(topic.title, name)) {
        add_constant(name, *whole.find(name));
      }
    }
  }
}

const Value* Library::find(std::string_view name) const {
  const auto found = index_.find(name);
  return found != index_.end() ? found->second : nullptr;
}

const Value* Library::find_bare(const std::string& name) const {
  const Value* found = find(std::string(python_prefix) + name);
  return found != nullptr ? found : find(name);
}

std::vector<std::string_view> Library::members(std::string_view prefix) const {
  std::vector<std::string_view> names;
  for (auto entry = entries_.lower_bound(prefix);
       entry != entries_.end() && entry->first.starts_with(prefix); ++entry) {
    const std::string_view name = std::string_view(entry->first).substr(prefix.size());
    if (name.find('.') == std::string_view::npos) {
      names.push_back(name);
    }
  }
  return names;
}

std::vector<std::string_view> Library::bare_names() const {
  std::vector<std::string_view> names = members("");
  for (const std::string_view name : members(python_prefix)) {
    if (find(name) == nullptr) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace frit::language
