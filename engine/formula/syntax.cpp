#include "engine/formula/syntax.hpp"

#include <fmt/core.h>

#include <set>

#include "engine/language/syntax/children.hpp"

namespace frit::formula {
namespace {

using namespace language;
using namespace language::syntax;

// What to call each kind of expression that a formula cannot have.
template <class Node>
constexpr std::string_view refused{};
template <>
constexpr std::string_view refused<Comprehension> = "a loop";
template <>
constexpr std::string_view refused<Function> = "a lambda";
template <>
constexpr std::string_view refused<Mapping> = "a dict";
template <>
constexpr std::string_view refused<Formatted> = "an f-string";
template <>
constexpr std::string_view refused<Starred> = "a starred list";

struct Checker {
  const Source& source;
  std::set<std::string_view> seen;
  std::vector<NameUse> uses;

  void visit(Expression& expression) {
    require_stack();
    const std::string_view feature =
        std::visit([]<class Node>(const Node&) { return refused<Node>; }, expression.node);
    if (!feature.empty()) {
      throw ProgramError(source, expression.span, fmt::format("a formula cannot have {}", feature));
    }
    const auto* name = std::get_if<Name>(&expression.node);
    if (name != nullptr && seen.insert(name->identifier).second) {
      uses.push_back({name->identifier, expression.span});
    }
    for_each_child(expression, [&](Expression& child) { visit(child); });
  }
};

}  // namespace

std::vector<NameUse> check_syntax(const Source& source, Expression& expression) {
  Checker checker{source};
  checker.visit(expression);
  return std::move(checker.uses);
}

}  // namespace frit::formula
