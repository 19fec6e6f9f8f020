#include "engine/language/syntax/constants.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "engine/language/values/numbers.hpp"
#include "engine/language/values/subscript.hpp"

namespace frit::language {
namespace {

using namespace syntax;

/// Makes it a constant if it comes to one, and gives that; otherwise null.
const Value* folded(Expression& expression);

std::optional<Value> constant_value(Unary& node) {
  const Value* operand = folded(*node.operand);
  if (node.op != Op::negative || operand == nullptr || !is_number(*operand)) {
    return std::nullopt;
  }
  return number_unary(node.op, *operand);
}

std::optional<Value> constant_value(Bounds& node) {
  const std::array bounds{folded(*node.start), folded(*node.stop), folded(*node.step)};
  const auto is_plain = [](const Value* bound) {
    return bound != nullptr && (bound->is<None>() || bound->is<Integer>());
  };
  if (!std::ranges::all_of(bounds, is_plain)) {
    return std::nullopt;
  }
  return slice_of(*bounds[0], *bounds[1], *bounds[2]);
}

std::optional<Value> constant_value(Display& node) {
  if (!node.is_tuple) {
    return std::nullopt;
  }
  Values items;
  for (Expression& item : node.items) {
    if (const Value* value = folded(item)) {
      items.push_back(*value);
    }
  }
  if (items.size() != node.items.size()) {
    return std::nullopt;
  }
  return tuple_of(std::move(items));
}

template <class Node>
std::optional<Value> constant_value(Node& /*node*/) {
  return std::nullopt;
}

const Value* folded(Expression& expression) {
  if (std::optional<Value> value =
          std::visit([](auto& node) { return constant_value(node); }, expression.node)) {
    expression.node = Constant{std::move(*value)};
  }
  const auto* constant = std::get_if<Constant>(&expression.node);
  return constant != nullptr ? &constant->value : nullptr;
}

}  // namespace

void fold_constant_operands(Expression& expression) {
  if (auto* subscript = std::get_if<Subscript>(&expression.node)) {
    folded(*subscript->key);
  } else if (auto* call = std::get_if<Call>(&expression.node)) {
    for (Expression& argument : call->positional) {
      folded(argument);
    }
    for (Call::Keyword& keyword : call->keywords) {
      folded(*keyword.value);
    }
  }
}

}  // namespace frit::language
