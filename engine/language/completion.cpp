#include <algorithm>

#include <frit/language.hpp>

#include "engine/language/evaluator.hpp"
#include "engine/language/library.hpp"
#include "engine/language/syntax/lexer.hpp"

namespace frit {
namespace {

using namespace language;

/// The value of a dotted name such as `np.random`; unbound if there is none.
Value value_named(Evaluator& evaluator, std::string_view path) {
  std::size_t dot = path.find('.');
  const std::string root(path.substr(0, dot));
  Value value = evaluator.globals()[root];
  if (const Value* builtin = Library::instance().find_bare(root); builtin && value.is<Unbound>()) {
    value = *builtin;
  }
  try {
    while (dot != std::string_view::npos) {
      path.remove_prefix(dot + 1);
      dot = path.find('.');
      value = evaluator.attribute(std::move(value), std::string(path.substr(0, dot)));
    }
  } catch (const Error&) {
    return {};
  }
  return value;
}

std::vector<std::string_view> members_of(const Value& value) {
  const Library& library = Library::instance();
  if (const Module* module = value.get<Module>()) {
    return library.members(module->prefix);
  }
  if (const Builtin* function = value.get<Builtin>()) {
    // The elementwise functions are those that have `reduce` and its kin.
    return library.members(function->op != nullptr ? "ufunc." : function->path + ".");
  }
  std::vector<std::string_view> names = library.members(std::string(value.type_name()) + ".");
  if (const Record* record = value.get<Record>()) {
    for (const auto& [field, held] : record->fields) {
      names.push_back(field);
    }
  }
  return names;
}

std::vector<std::string_view> bare_names(const Globals& globals) {
  std::vector<std::string_view> names = Library::instance().bare_names();
  names.insert(names.end(), keywords.begin(), keywords.end());
  for (const Globals::Variable& variable : globals.all()) {
    if (variable.is_visible()) {
      names.push_back(variable.name);
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> Interpreter::names_in(std::string_view path) const {
  const Value owner = path.empty() ? Value() : value_named(*evaluator_, path);
  std::vector<std::string_view> names =
      path.empty() ? bare_names(evaluator_->globals()) : members_of(owner);
  std::ranges::sort(names);
  return {names.begin(), std::unique(names.begin(), names.end())};
}

std::vector<std::string> Interpreter::keys_in(std::string_view path) const {
  std::vector<std::string> words;
  const Value method = value_named(*evaluator_, std::string(path) + ".keys");
  if (method.is<Method>()) {
    for (const Value& key : to<Values>(evaluator_->call(method, {}))) {
      if (const std::string* word = key.get<std::string>()) {
        words.push_back(*word);
      }
    }
  }
  return words;
}

}  // namespace frit
