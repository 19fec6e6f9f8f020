#include "engine/language/library.hpp"

#include "engine/language/operators.hpp"
#include "engine/language/parser.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

constexpr std::string_view python_prefix = "builtins.";

Value constant_value(const syntax::Expression& expression) {
  if (const auto* applied = std::get_if<syntax::Unary>(&expression.node)) {
    return unary(applied->op, constant_value(*applied->operand));
  }
  return std::get<syntax::Constant>(expression.node).value;
}

Builtin builtin_of(const Row& row) {
  std::string_view shown = row.name;
  shown.remove_prefix(shown.starts_with(python_prefix) ? python_prefix.size() : 0);
  syntax::Definition parsed =
      Parser(std::make_shared<Source>(std::string(shown), std::string(row.parameters)))
          .parameter_list();
  if (parsed.defaults.size() != row.binding.arity) {
    fail("the binding of {} does not match its parameters", row.name);
  }
  Values defaults;
  for (const syntax::Child& fallback : parsed.defaults) {
    defaults.push_back(fallback ? constant_value(*fallback) : Value());
  }
  return {std::string(row.name), std::move(parsed.signature),
          std::move(defaults),   std::string(row.summary),
          row.binding.body,      row.role == Role::attribute};
}

}  // namespace

const Library& Library::instance() {
  static const Library library;
  return library;
}

Library::Library() {
  for (const auto add_table :
       {add_creation,   add_dtypes,     add_elementwise, add_math,     add_methods,   add_python,
        add_reductions, add_tools,      add_views,       add_complex,  add_folds,     add_indexing,
        add_joining,    add_numeric,    add_order,       add_products, add_quantized, add_random,
        add_scans,      add_statistics, add_vision}) {
    add_table(*this);
  }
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
  if (!entries_.emplace(name, std::move(value)).second) {
    fail("the library has two entries named {}", name);
  }
}

void Library::add_alias(std::string_view name, std::string_view original) {
  add_constant(name, entries_.at(std::string(original)));
}

const Value* Library::find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() ? &found->second : nullptr;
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
