#include "engine/language/syntax/resolver.hpp"

#include <fmt/core.h>

#include <optional>
#include <unordered_map>

#include "engine/language/syntax/children.hpp"
#include "engine/language/syntax/constants.hpp"

namespace frit::language {
namespace {

using namespace syntax;

template <class Function>
void for_each_bound_name(const Expression& target, const Function& function) {
  if (const auto* name = std::get_if<Name>(&target.node)) {
    function(name->identifier);
  } else if (const auto* starred = std::get_if<Starred>(&target.node)) {
    for_each_bound_name(*starred->operand, function);
  } else if (const auto* display = std::get_if<Display>(&target.node)) {
    for (const Expression& item : display->items) {
      for_each_bound_name(item, function);
    }
  }
}

// Resolves one function, or the program, whose only locals are the targets of comprehensions.
class Resolver {
public:
  Resolver(Definition& definition, Resolver* outer, Globals& globals)
      : definition_(definition), outer_(outer), globals_(globals) {}

  void run() {
    for (const std::string& parameter : definition_.signature.parameters) {
      declare_local(parameter);
    }
    if (outer_ != nullptr) {
      declare(definition_.body);
    }
    visit(definition_.body);
  }

private:
  using Slot = std::optional<int>;  // absent for a global

  void declare_local(const std::string& identifier) {
    if (!variables_.contains(identifier)) {
      variables_[identifier] = definition_.slot_count++;
    }
  }

  void declare(const Expression& target) {
    for_each_bound_name(target, [&](const std::string& name) { declare_local(name); });
  }

  // A name that is assigned anywhere in a function is local to all of it.
  void declare(const Block& block) {
    for (const Statement& statement : block) {
      std::visit([&](const auto& node) { declare(node, statement.span); }, statement.node);
    }
  }

  template <class Node>
  void declare(const Node& node, Span /*span*/) {
    if constexpr (requires { node.targets; }) {
      for (const Expression& target : node.targets) {
        declare(target);
      }
    }
    if constexpr (requires { node.target; }) {
      declare(*node.target);
    }
    if constexpr (requires { node.body; }) {
      declare(node.body);
    }
    if constexpr (requires { node.branches; }) {
      for (const If::Branch& branch : node.branches) {
        declare(branch.body);
      }
    }
  }

  void declare(const Declare& node, Span span) {
    const std::string& name = node.identifier;
    const auto refuse = [&](std::string_view cause) {
      throw ProgramError(*definition_.source, span, fmt::format("'{}' {}", name, cause));
    };
    if (const auto known = variables_.find(name); known != variables_.end()) {
      if (node.is_global && !known->second) {
        return;
      }
      refuse("is assigned or declared before this declaration");
    }
    if (node.is_global) {
      variables_[name] = std::nullopt;
    } else if (!find(name)) {
      refuse("is not a variable of an enclosing function");
    }
  }

  // A variable of an enclosing function is captured by each function on the way in.
  Slot find(const std::string& identifier) {
    for (auto target = targets_.rbegin(); target != targets_.rend(); ++target) {
      if (target->first == identifier) {
        return target->second;
      }
    }
    if (const auto found = variables_.find(identifier); found != variables_.end()) {
      return found->second;
    }
    const Slot outer_slot = outer_ != nullptr ? outer_->find(identifier) : std::nullopt;
    if (!outer_slot) {
      return std::nullopt;
    }
    definition_.captures.push_back({*outer_slot, definition_.slot_count});
    return variables_[identifier] = definition_.slot_count++;
  }

  void visit(Name& name) {
    const Slot slot = find(name.identifier);
    name.is_global = !slot;
    name.slot = slot ? *slot : globals_.slot(name.identifier);
  }

  void visit(Function& function) {
    visit(function.definition->defaults);
    Resolver(*function.definition, this, globals_).run();
  }

  // The targets hide other variables only within the comprehension.
  void visit(Comprehension& node) {
    const std::size_t outer_count = targets_.size();
    for (Comprehension::Clause& clause : node.clauses) {
      visit(clause.operand);
      if (clause.target) {
        for_each_bound_name(*clause.target, [&](const std::string& name) {
          node.slots.push_back(definition_.slot_count++);
          targets_.emplace_back(name, node.slots.back());
        });
        visit(clause.target);
      }
    }
    visit(node.element);
    targets_.resize(outer_count);
  }

  void visit(Expression& expression) {
    require_stack();
    if (auto* name = std::get_if<Name>(&expression.node)) {
      visit(*name);
    } else if (auto* function = std::get_if<Function>(&expression.node)) {
      visit(*function);
    } else if (auto* comprehension = std::get_if<Comprehension>(&expression.node)) {
      visit(*comprehension);
    } else {
      fold_constant_operands(expression);
      for_each_child(expression, [&](Expression& child) { visit(child); });
    }
  }

  // The rest only lead to their children.
  template <class... Parts>
  void visit_all(Parts&... parts) {
    (visit(parts), ...);
  }
  template <class Part>
  void visit(std::vector<Part>& parts) {
    for (Part& part : parts) {
      visit(part);
    }
  }
  void visit(Child& child) {
    if (child) {
      visit(*child);
    }
  }
  void visit(Statement& statement) {
    std::visit([&](auto& node) { visit(node); }, statement.node);
  }
  void visit(Assign& node) { visit_all(node.targets, node.value); }
  void visit(Update& node) { visit_all(node.target, node.value); }
  void visit(Delete& node) { visit(node.target); }
  void visit(If& node) { visit(node.branches); }
  void visit(If::Branch& branch) { visit_all(branch.condition, branch.body); }
  void visit(While& node) { visit_all(node.condition, node.body); }
  void visit(For& node) { visit_all(node.target, node.iterable, node.body); }
  void visit(Jump& node) { visit(node.result); }
  void visit(Assert& node) { visit_all(node.condition, node.message); }
  void visit(Import& node) { visit(node.target); }
  void visit(Declare& /*node*/) {}

  Definition& definition_;
  Resolver* outer_;
  Globals& globals_;
  std::unordered_map<std::string, Slot> variables_;
  std::vector<std::pair<std::string, int>> targets_;  // of the enclosing comprehensions
};

}  // namespace

void resolve(Definition& program, Globals& globals) {
  Resolver(program, nullptr, globals).run();
}

}  // namespace frit::language
