#include "engine/formula/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace frit::formula {
namespace {

using namespace language;
using namespace language::syntax;

class Checker {
public:
  explicit Checker(const Source& source) : source_(source) {}

  void visit(const Expression& expression) {
    span_ = expression.span;
    std::visit([&](const auto& node) { visit(node); }, expression.node);
  }

  std::vector<NameUse> uses() const {
    std::vector<NameUse> uses;
    uses.reserve(first_uses_.size());
    for (const auto& [identifier, span] : first_uses_) {
      uses.push_back({identifier, span});
    }
    std::ranges::sort(uses, {}, [](const NameUse& use) { return use.span.begin; });
    return uses;
  }

private:
  [[noreturn]] void refuse(std::string_view feature) const {
    throw ProgramError(source_, span_, fmt::format("a formula cannot have {}", feature));
  }

  void visit(const Comprehension& /*node*/) { refuse("a loop"); }
  void visit(const Function& /*node*/) { refuse("a lambda"); }
  void visit(const Mapping& /*node*/) { refuse("a dict"); }
  void visit(const Formatted& /*node*/) { refuse("an f-string"); }
  void visit(const Starred& /*node*/) { refuse("a starred list"); }

  void visit(const Name& node) { first_uses_.try_emplace(node.identifier, span_); }

  // The rest only lead to their children, in the order of the text.
  template <class... Parts>
  void visit_all(const Parts&... parts) {
    (visit(parts), ...);
  }
  template <class Part>
  void visit(const std::vector<Part>& parts) {
    for (const Part& part : parts) {
      visit(part);
    }
  }
  void visit(const Child& child) { visit(*child); }
  void visit(const Constant& /*node*/) {}
  void visit(const Unary& node) { visit(node.operand); }
  void visit(const Not& node) { visit(node.operand); }
  void visit(const Arithmetic& node) { visit_all(node.first, node.steps); }
  void visit(const Arithmetic::Step& step) { visit(step.operand); }
  void visit(const Comparison& node) { visit_all(node.first, node.links); }
  void visit(const Comparison::Link& link) { visit(link.operand); }
  void visit(const ShortCircuit& node) { visit(node.operands); }
  void visit(const Conditional& node) { visit_all(node.if_true, node.condition, node.if_false); }
  void visit(const Display& node) { visit(node.items); }
  void visit(const Bounds& node) { visit_all(node.start, node.stop, node.step); }
  void visit(const Subscript& node) { visit_all(node.container, node.key); }
  void visit(const Attribute& node) { visit(node.object); }
  void visit(const Call& node) { visit_all(node.callee, node.positional, node.keywords); }
  void visit(const Call::Keyword& keyword) { visit(keyword.value); }

  const Source& source_;
  Span span_;
  std::map<std::string, Span> first_uses_;
};

}  // namespace

std::vector<NameUse> check_syntax(const Source& source, const Expression& expression) {
  Checker checker(source);
  checker.visit(expression);
  return checker.uses();
}

}  // namespace frit::formula
