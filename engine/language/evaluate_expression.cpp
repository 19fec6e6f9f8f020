#include "engine/language/evaluator.hpp"
#include "engine/language/values/convert.hpp"
#include "engine/language/values/dict.hpp"
#include "engine/language/values/iteration.hpp"
#include "engine/language/values/operators.hpp"
#include "engine/language/values/subscript.hpp"
#include "engine/language/values/tables.hpp"
#include "engine/language/values/templates.hpp"
#include "ir/error.hpp"

namespace frit::language {

using namespace syntax;

namespace {

Value relate(const Comparison::Link& link, Value left, Value right) {
  switch (link.test) {
    case Comparison::Test::membership: return contains(right, left) == (link.op == Op::equal);
    case Comparison::Test::identity: return left.is_identical(right) == (link.op == Op::equal);
    case Comparison::Test::order: break;
  }
  return compare(link.op, std::move(left), std::move(right));
}

/// `**named` in a call.
void spread(Value named, Arguments& arguments, Values& keys) {
  named = dict_if_table(std::move(named));
  const Dict* dict = named.get<Dict>();
  if (dict == nullptr) {
    refuse_type(named, "a dict after **");
  }
  for (const Dict::Entry& entry : dict->entries()) {
    const std::string* keyword = keys.emplace_back(entry[0]).get<std::string>();
    if (keyword == nullptr) {
      refuse_type(entry[0], "a string as a keyword");
    }
    arguments.keywords.emplace_back(*keyword, entry[1]);
  }
}

}  // namespace

Value Evaluator::evaluate(const Expression& expression, Frame& frame) {
  return frame.at(expression.span, [&] {
    if (stack_position() < stack_floor_) {
      refuse_depth();
    }
    return std::visit([&](const auto& node) { return value_of(node, frame); }, expression.node);
  });
}

bool Evaluator::test(const Expression& condition, Frame& frame) {
  return frame.at(condition.span, [&] { return to<bool>(evaluate(condition, frame)); });
}

Iterator Evaluator::evaluate_iterable(const Expression& iterable, Frame& frame) {
  return frame.at(iterable.span, [&] {
    Value items = evaluate(iterable, frame);
    const std::int64_t expected = length(items).value_or(0);
    Iterator iterator = iterate(std::move(items));
    iterator.expected = expected;
    return iterator;
  });
}

Values Evaluator::evaluate_items(const Expressions& items, Frame& frame) {
  Values values;
  values.reserve(items.size() + 2);  // a call adds its defaults, and often no more than these
  for (const Expression& item : items) {
    if (const auto* starred = std::get_if<Starred>(&item.node)) {
      frame.at(item.span, [&] { extend(values, evaluate(*starred->operand, frame)); });
    } else {
      values.push_back(evaluate(item, frame));
    }
  }
  return values;
}

Value Evaluator::value_of(const Constant& node, Frame& /*frame*/) {
  return node.value;
}

Value Evaluator::value_of(const Name& node, Frame& frame) {
  if (const Value& value = variable(node, frame); !value.is<Unbound>()) {
    return value;
  }
  if (!node.is_global) {
    fail("the local variable '{}' is used before it is assigned", node.identifier);
  }
  return builtin_named(node);
}

Value Evaluator::value_of(const Unary& node, Frame& frame) {
  return unary(node.op, evaluate(*node.operand, frame));
}

Value Evaluator::value_of(const Not& node, Frame& frame) {
  return !test(*node.operand, frame);
}

Value Evaluator::value_of(const Arithmetic& node, Frame& frame) {
  Value result = evaluate(*node.first, frame);
  for (const Arithmetic::Step& step : node.steps) {
    result = frame.at(step.span, [&] {
      Value right = evaluate(*step.operand, frame);
      if (is_for_formula() && step.op && multiplies_length(*step.op, result, right)) {
        fail("a formula cannot repeat a list or a string, or fill one in; for numbers, use array");
      }
      return binary(step.op, std::move(result), std::move(right));
    });
  }
  return result;
}

Value Evaluator::value_of(const Comparison& node, Frame& frame) {
  Value right = evaluate(*node.first, frame);
  for (auto link = node.links.begin();; ++link) {
    Value left = std::exchange(right, evaluate(*link->operand, frame));
    Value result = frame.at(link->span, [&] { return relate(*link, std::move(left), right); });
    if (link + 1 == node.links.end() || !to<bool>(result)) {
      return result;
    }
  }
}

Value Evaluator::value_of(const ShortCircuit& node, Frame& frame) {
  for (const Expression& operand : std::span(node.operands).first(node.operands.size() - 1)) {
    Value result = evaluate(operand, frame);
    if (frame.at(operand.span, [&] { return to<bool>(result); }) == node.stops_at) {
      return result;
    }
  }
  return evaluate(node.operands.back(), frame);
}

Value Evaluator::value_of(const Conditional& node, Frame& frame) {
  return evaluate(test(*node.condition, frame) ? *node.if_true : *node.if_false, frame);
}

Value Evaluator::value_of(const Display& node, Frame& frame) {
  return sequence_of(evaluate_items(node.items, frame), node.is_tuple);
}

Value Evaluator::value_of(const Mapping& node, Frame& frame) {
  Dict dict;
  for (Value& entry : to<Values>(evaluate(*node.pairs, frame))) {
    Values pair = to<Values>(std::move(entry));
    dict.set(std::move(pair[0]), std::move(pair[1]));
  }
  return share(std::move(dict));
}

Value Evaluator::value_of(const Formatted& node, Frame& frame) {
  std::string text;
  for (const Formatted::Part& part : node.parts) {
    text += part.text;
    if (part.value) {
      const Value value = evaluate(*part.value, frame);
      text += frame.at(part.value->span, [&] {
        return filled_field(value, part.conversion, to<std::string>(evaluate(*part.spec, frame)));
      });
    }
    check_length(std::ssize(text));
  }
  return text;
}

Value Evaluator::value_of(const Starred& /*node*/, Frame& /*frame*/) {
  fail("a star may only stand in a list, a tuple or a call");
}

void Evaluator::comprehend(const Comprehension& node, std::size_t clause, Frame& frame,
                           Values& items) {
  if (clause == node.clauses.size()) {
    check_length(std::ssize(items) + 1);
    items.push_back(evaluate(*node.element, frame));
    return;
  }
  const auto& [target, operand] = node.clauses[clause];
  if (target) {
    for_each_item(evaluate_iterable(*operand, frame), [&](Value item) {
      assign(*node.clauses[clause].target, std::move(item), frame);
      comprehend(node, clause + 1, frame, items);
      return true;
    });
  } else if (test(*operand, frame)) {
    comprehend(node, clause + 1, frame, items);
  }
}

Value Evaluator::value_of(const Comprehension& node, Frame& frame) {
  Values items;
  comprehend(node, 0, frame, items);
  for (const int slot : node.slots) {
    frame.slots[slot] = {};
  }
  Value list = list_of(std::move(items));
  return node.is_generator ? share(iterate(std::move(list))) : std::move(list);
}

Value Evaluator::value_of(const Bounds& node, Frame& frame) {
  Value start = evaluate(*node.start, frame);
  Value stop = evaluate(*node.stop, frame);
  return slice_of(std::move(start), std::move(stop), evaluate(*node.step, frame));
}

Value Evaluator::value_of(const Subscript& node, Frame& frame) {
  Value container = evaluate(*node.container, frame);
  return get_item(std::move(container), evaluate(*node.key, frame));
}

Value Evaluator::value_of(const Attribute& node, Frame& frame) {
  return attribute(evaluate(*node.object, frame), node.name);
}

Value Evaluator::value_of(const Call& node, Frame& frame) {
  Value callee = evaluate(*node.callee, frame);
  Arguments arguments{evaluate_items(node.positional, frame)};
  Values spread_keys;  // which the keywords are views of
  for (const Call::Keyword& keyword : node.keywords) {
    Value value = evaluate(*keyword.value, frame);
    if (keyword.name.empty()) {
      spread(value, arguments, spread_keys);
    } else {
      arguments.keywords.emplace_back(keyword.name, std::move(value));
    }
  }
  try {
    return call(std::move(callee), std::move(arguments));
  } catch (ProgramError& error) {
    error.add_caller(frame.source, node.callee->span);
    throw;
  }
}

// Only the variables that the function names are shared with it, so it keeps nothing else alive.
Value Evaluator::value_of(const Function& node, Frame& frame) {
  Closure closure{node.definition, node.definition->signature};
  for (const Child& fallback : node.definition->defaults) {
    closure.defaults.push_back(fallback ? evaluate(*fallback, frame) : Value());
  }
  for (const Definition::Capture& capture : node.definition->captures) {
    Value& slot = frame.slots[capture.outer_slot];
    if (!slot.is<SharedVariable>()) {
      slot = share(SharedVariable{std::move(slot)});
    }
    closure.captured.push_back(slot);
  }
  return share(std::move(closure));
}

}  // namespace frit::language
