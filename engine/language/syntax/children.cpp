#include "engine/language/syntax/children.hpp"

#include "engine/language/values/limits.hpp"
#include "ir/error.hpp"
#include "runtime/host.hpp"

namespace frit::language::syntax {
namespace {

struct Walk {
  const std::function<void(Expression&)>& visit;

  template <class... Parts>
  void all(Parts&... parts) const {
    ((*this)(parts), ...);
  }
  template <class Part>
  void operator()(std::vector<Part>& parts) const {
    for (Part& part : parts) {
      all(part);
    }
  }
  void operator()(Child& child) const {
    if (child) {
      visit(*child);
    }
  }
  void operator()(Expression& child) const { visit(child); }

  void operator()(Constant& /*node*/) const {}
  void operator()(Name& /*node*/) const {}
  void operator()(Function& /*node*/) const {}
  void operator()(Comprehension& /*node*/) const {}
  void operator()(Unary& node) const { all(node.operand); }
  void operator()(Not& node) const { all(node.operand); }
  void operator()(Arithmetic& node) const { all(node.first, node.steps); }
  void operator()(Arithmetic::Step& step) const { all(step.operand); }
  void operator()(Comparison& node) const { all(node.first, node.links); }
  void operator()(Comparison::Link& link) const { all(link.operand); }
  void operator()(ShortCircuit& node) const { all(node.operands); }
  void operator()(Conditional& node) const { all(node.if_true, node.condition, node.if_false); }
  void operator()(Display& node) const { all(node.items); }
  void operator()(Mapping& node) const { all(node.pairs); }
  void operator()(Formatted& node) const { all(node.parts); }
  void operator()(Formatted::Part& part) const { all(part.value, part.spec); }
  void operator()(Starred& node) const { all(node.operand); }
  void operator()(Bounds& node) const { all(node.start, node.stop, node.step); }
  void operator()(Subscript& node) const { all(node.container, node.key); }
  void operator()(Attribute& node) const { all(node.object); }
  void operator()(Call& node) const { all(node.callee, node.positional, node.keywords); }
  void operator()(Call::Keyword& keyword) const { all(keyword.value); }
};

}  // namespace

void require_stack() {
  if (runtime::stack_bytes_left() < least_stack_bytes) {
    fail("{}", too_deep_for_stack);
  }
}

void for_each_child(Expression& parent, const std::function<void(Expression&)>& visit) {
  std::visit(Walk{visit}, parent.node);
}

}  // namespace frit::language::syntax
