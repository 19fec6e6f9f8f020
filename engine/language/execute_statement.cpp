#include <algorithm>
#include <iterator>

#include "engine/language/evaluator.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/dict.hpp"
#include "engine/language/values/iteration.hpp"
#include "engine/language/values/operators.hpp"
#include "engine/language/values/subscript.hpp"
#include "engine/language/values/text.hpp"
#include "ir/error.hpp"

namespace frit::language {

using namespace syntax;

namespace {

bool is_starred(const Expression& target) {
  return std::holds_alternative<Starred>(target.node);
}

// Whether evaluating it is sure to change nothing.
bool is_inert(const Expression& expression) {
  const auto* unary = std::get_if<Unary>(&expression.node);
  return unary != nullptr ? is_inert(*unary->operand)
                          : std::holds_alternative<Constant>(expression.node) ||
                                std::holds_alternative<Name>(expression.node);
}

// Where control goes after a loop whose body ended with `flow`, if that ends the loop.
std::optional<Flow> loop_exit(Flow flow) {
  switch (flow) {
    case Flow::leave_loop: return Flow::onward;
    case Flow::leave_function: return flow;
    default: return std::nullopt;
  }
}

}  // namespace

Flow Evaluator::execute(std::span<const Statement> block, Frame& frame) {
  for (const Statement& statement : block) {
    const Flow flow = frame.at(statement.span, [&] {
      return std::visit([&](const auto& node) { return perform(node, frame); }, statement.node);
    });
    if (flow != Flow::onward) {
      return flow;
    }
  }
  return Flow::onward;
}

void Evaluator::assign(const Expression& target, Value value, Frame& frame) {
  if (const auto* name = std::get_if<Name>(&target.node)) {
    variable(*name, frame) = std::move(value);
    return;
  }
  frame.at(target.span, [&] {
    if (const auto* subscript = std::get_if<Subscript>(&target.node)) {
      const Value container = evaluate(*subscript->container, frame);
      set_item(container, evaluate(*subscript->key, frame), std::move(value));
    } else if (std::holds_alternative<Attribute>(target.node)) {  // `z.real`, which is a view
      set_item(evaluate(target, frame), ellipsis, std::move(value));
    } else if (const auto* starred = std::get_if<Starred>(&target.node)) {
      assign(*starred->operand, std::move(value), frame);
    } else {
      unpack(std::get<Display>(target.node).items, std::move(value), frame);
    }
  });
}

void Evaluator::unpack(const Expressions& targets, Value value, Frame& frame) {
  Values items = to<Values>(std::move(value));
  const auto star = std::ranges::find_if(targets, is_starred);
  const bool has_star = star != targets.end();
  const std::size_t needed = targets.size() - (has_star ? 1 : 0);
  if (has_star ? items.size() < needed : items.size() != needed) {
    fail("cannot unpack {} values into {} targets", items.size(), targets.size());
  }
  if (has_star) {
    const auto first = items.begin() + (star - targets.begin());
    const auto last = first + (items.size() - needed);
    Value rest = list_of(Values(std::move_iterator(first), std::move_iterator(last)));
    items.insert(items.erase(first, last), std::move(rest));
  }
  for (std::size_t next = 0; next < targets.size(); ++next) {
    assign(targets[next], std::move(items[next]), frame);
  }
}

Flow Evaluator::perform(const Assign& node, Frame& frame) {
  Value value = evaluate(*node.value, frame);
  if (!node.targets.empty()) {
    for (const Expression& target : std::span(node.targets).first(node.targets.size() - 1)) {
      assign(target, value, frame);
    }
    assign(node.targets.back(), std::move(value), frame);
  }
  return Flow::onward;
}

Flow Evaluator::perform(const Update& node, Frame& frame) {
  const auto* subscript = std::get_if<Subscript>(&node.target->node);
  if (subscript == nullptr) {
    Value target = evaluate(*node.target, frame);
    assign(*node.target, updated(node.op, std::move(target), evaluate(*node.value, frame)), frame);
    return Flow::onward;
  }
  const Value container = evaluate(*subscript->container, frame);
  Value key = evaluate(*subscript->key, frame);
  const bool is_copy = is_selection(container, key);
  // Only if the right side cannot change the array may the elements be read after it.
  if (is_copy && node.op && is_inert(*node.value)) {
    const Tensor& tensor = *container.get<Tensor>();
    Operand value = to_operand_for(tensor.dtype(), evaluate(*node.value, frame));
    update(selection_of(tensor, std::move(key)), *node.op, std::move(value));
    return Flow::onward;
  }
  Value item = frame.at(node.target->span, [&] { return get_item(container, key); });
  // A view is updated in place, which leaves nothing to store.
  const bool is_view =
      container.is<Tensor>() && !is_copy && !item.is<Scalar>() && !item.get<Tensor>()->is_scalar();
  Value result = updated(node.op, std::move(item), evaluate(*node.value, frame));
  if (!is_view) {
    set_item(container, std::move(key), std::move(result));
  }
  return Flow::onward;
}

Flow Evaluator::perform(const Delete& node, Frame& frame) {
  if (const auto* subscript = std::get_if<Subscript>(&node.target->node)) {
    const Value container = evaluate(*subscript->container, frame);
    if (!container.is<Dict>()) {
      refuse_type(container, "a dict to delete from");
    }
    container.get<Dict>()->remove(evaluate(*subscript->key, frame));
    return Flow::onward;
  }
  const Name& name = std::get<Name>(node.target->node);
  if (std::exchange(variable(name, frame), {}).is<Unbound>()) {
    fail("there is no variable '{}' to delete", name.identifier);
  }
  return Flow::onward;
}

Flow Evaluator::perform(const If& node, Frame& frame) {
  for (const If::Branch& branch : node.branches) {
    if (!branch.condition || test(*branch.condition, frame)) {
      return execute(branch.body, frame);
    }
  }
  return Flow::onward;
}

Flow Evaluator::perform(const While& node, Frame& frame) {
  runtime::Job job(0);
  for (std::int64_t done = 0; test(*node.condition, frame); ++done) {
    job.reach(done);
    if (const std::optional<Flow> exit = loop_exit(execute(node.body, frame))) {
      return *exit;
    }
  }
  return Flow::onward;
}

Flow Evaluator::perform(const For& node, Frame& frame) {
  std::optional<Flow> exit;
  for_each_item(evaluate_iterable(*node.iterable, frame), [&](Value item) {
    assign(*node.target, std::move(item), frame);
    exit = loop_exit(execute(node.body, frame));
    return !exit;
  });
  return exit.value_or(Flow::onward);
}

Flow Evaluator::perform(const Jump& node, Frame& frame) {
  if (node.result) {
    frame.result = evaluate(*node.result, frame);
  }
  return node.flow;
}

Flow Evaluator::perform(const Assert& node, Frame& frame) {
  if (!test(*node.condition, frame)) {
    fail("assertion failed{}", node.message ? ": " + str(evaluate(*node.message, frame)) : "");
  }
  return Flow::onward;
}

Flow Evaluator::perform(const Import& node, Frame& frame) {
  std::size_t dot = node.path.find('.');
  const std::string root = node.path.substr(0, dot);
  const Value* found = library_.find_bare(root);
  if (found == nullptr || !found->is<Module>() || found->get<Module>()->name != root) {
    fail("frit has no module '{}'; it has numpy, math and scipy.special{}", root,
         root == "matplotlib" ? ", and plot, scatter, hist and imshow need no import" : "");
  }
  Value imported = *found;
  while (dot != std::string::npos) {
    const std::size_t start = dot + 1;
    dot = node.path.find('.', start);
    imported = attribute(std::move(imported), node.path.substr(start, dot - start));
  }

  if (node.target) {
    assign(*node.target, std::move(imported), frame);
  } else if (const Module* module = imported.get<Module>()) {
    for (const std::string_view member : library_.members(module->prefix)) {
      globals_[std::string(member)] = attribute(imported, std::string(member));
    }
  } else {
    refuse_type(imported, "a module");
  }
  return Flow::onward;
}

Flow Evaluator::perform(const Declare& /*node*/, Frame& /*frame*/) {
  return Flow::onward;
}

}  // namespace frit::language
