#include "engine/language/values/operators.hpp"

#include <algorithm>
#include <iterator>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/products.hpp>
#include <frit/reductions.hpp>

#include "engine/language/values/apply.hpp"
#include "engine/language/values/complex_numbers.hpp"
#include "engine/language/values/convert.hpp"
#include "engine/language/values/dict.hpp"
#include "engine/language/values/iteration.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/out.hpp"
#include "engine/language/values/quantized.hpp"
#include "engine/language/values/scalars.hpp"
#include "engine/language/values/symbols.hpp"
#include "engine/language/values/tables.hpp"
#include "engine/language/values/templates.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

[[noreturn]] void refuse_operands(Op op, const Value& a, const Value& b) {
  fail("{} does not apply to {} and {}", symbol_of(op), a.type_name(), b.type_name());
}

bool is_array(const Value& value) {
  return value.is<Tensor>() || is_quantized(value) || is_tabular(value);
}

bool is_elementwise(const Value& a, const Value& b) {
  return (is_array(a) && is_array_like(b)) || (is_array(b) && is_array_like(a));
}

bool is_joinable(const Value& value) {
  return value.is<Sequence>() || value.is<std::string>();
}

// `[0] * n` repeats the list even if n is a NumPy integer.
bool is_repetition(const Value& items, const Value& count) {
  if (!is_joinable(items)) {
    return false;
  }
  const Tensor* tensor = count.get<Tensor>();
  return tensor != nullptr ? tensor->is_scalar() && is_integer(tensor->dtype())
                           : whole_number(count).has_value();
}

template <class Container>
Container repeated(const Container& items, Integer count) {
  Container result;
  const Integer size = checked_multiply(std::ssize(items), std::max<Integer>(count, 0));
  check_length(size);
  while (std::ssize(result) < size) {
    Watch::check();
    result.insert(result.end(), items.begin(), items.end());
  }
  return result;
}

Value repeat(const Value& items, const Value& count) {
  if (const Sequence* sequence = items.get<Sequence>()) {
    return sequence_of(repeated<Values>(sequence->items, to<Integer>(count)), sequence->is_tuple);
  }
  return repeated(*items.get<std::string>(), to<Integer>(count));
}

Value join(Value a, Value b) {
  if (const std::string* second = b.get<std::string>()) {
    check_length(std::ssize(*a.get<std::string>()) + std::ssize(*second));
    return std::move(a).take<std::string>() + *second;
  }
  Sequence joined = std::move(a).take<Sequence>();
  extend(joined.items, std::move(b));
  return share(std::move(joined));
}

bool satisfies(Op op, std::partial_ordering order) {
  switch (op) {
    case Op::equal: return order == 0;
    case Op::not_equal: return order != 0;
    case Op::less: return order < 0;
    case Op::less_equal: return order <= 0;
    case Op::greater: return order > 0;
    default: return order >= 0;
  }
}

Value compare_nested(Op op, Value a, Value b, int nesting);

bool is_same_item(const Value& a, const Value& b, int nesting) {
  return a.is_identical(b) || to<bool>(compare_nested(Op::equal, a, b, nesting));
}

// The first items that differ decide, or else the lengths.
Value compare_sequences(Op op, const Values& a, const Values& b, int nesting) {
  const auto [in_a, in_b] = std::ranges::mismatch(
      a, b, [&](const Value& x, const Value& y) { return is_same_item(x, y, nesting); });
  if (in_a == a.end() || in_b == b.end()) {
    return satisfies(op, a.size() <=> b.size());
  }
  if (op == Op::equal || op == Op::not_equal) {
    return op == Op::not_equal;
  }
  return compare_nested(op, *in_a, *in_b, nesting);
}

// Equality of values that have no order.
bool are_equal(const Value& a, const Value& b, int nesting) {
  if (const Dict *x = a.get<Dict>(), *y = b.get<Dict>(); x != nullptr && y != nullptr) {
    return x->entries().size() == y->entries().size() &&
           std::ranges::all_of(x->entries(), [&](const Dict::Entry& entry) {
             const Value* other = y->find(entry[0]);
             return other != nullptr && is_same_item(entry[1], *other, deeper(nesting));
           });
  }
  if (a.is<Complex>() || b.is<Complex>()) {
    return complex_number(a) == complex_number(b);
  }
  if (a.is<DType>() || b.is<DType>()) {
    return dtype_named_by(a) == dtype_named_by(b);
  }
  const Range* first = a.get<Range>();
  const Range* second = b.get<Range>();
  if (first != nullptr && second != nullptr) {
    const std::int64_t size = first->size();
    return size == second->size() && (size < 1 || first->start == second->start) &&
           (size < 2 || first->step == second->step);
  }
  if (const Slice *x = a.get<Slice>(), *y = b.get<Slice>(); x != nullptr && y != nullptr) {
    return x->start == y->start && x->stop == y->stop && x->step == y->step;
  }
  return a.is_identical(b);
}

Value compare_nested(Op op, Value a, Value b, int nesting) {
  if (is_number(a) && is_number(b)) {
    return satisfies(op, number_order(a, b));
  }
  if (a.is<TextColumn>() || b.is<TextColumn>()) {
    return compare_text(op, a, b);
  }
  if (is_elementwise(a, b)) {
    return apply_to_values(op, a, b);
  }
  if (is_joinable(a) && a.type_name() == b.type_name()) {
    if (a.is<std::string>()) {
      return satisfies(op, *a.get<std::string>() <=> *b.get<std::string>());
    }
    return compare_sequences(op, a.get<Sequence>()->items, b.get<Sequence>()->items,
                             deeper(nesting));
  }
  if (op != Op::equal && op != Op::not_equal) {
    refuse_operands(op, a, b);
  }
  if (const Tensor* tensor = (a.is<Tensor>() ? a : b).get<Tensor>()) {
    return full(tensor->shape(), op == Op::not_equal);
  }
  return are_equal(a, b, nesting) == (op == Op::equal);
}

/// Takes the operands.
Value combine(Op op, Value& a, Value& b) {
  if (is_number(a) && is_number(b)) {
    return number_binary(op, a, b);
  }
  if (op == Op::multiply && (is_repetition(a, b) || is_repetition(b, a))) {
    return is_joinable(a) ? repeat(a, b) : repeat(b, a);
  }
  if (is_elementwise(a, b)) {
    return apply_to_values(op, a, b);
  }
  if (const auto x = complex_number(a), y = complex_number(b); x && y) {
    return complex_binary(op, *x, *y);
  }
  if (op == Op::remainder && a.is<std::string>()) {
    return fill_percents(*a.get<std::string>(), b);
  }
  if (op == Op::add && is_joinable(a) && a.type_name() == b.type_name()) {
    return join(std::move(a), std::move(b));
  }
  refuse_operands(op, a, b);
}

}  // namespace

Value unary(Op op, Value x) {
  if (is_number(x)) {
    return number_unary(op, x);
  }
  if (const Complex* number = x.get<Complex>()) {
    return complex_unary(op, *number);
  }
  if (!is_array(x)) {
    fail("unary {} does not apply to {}", symbol_of(op), x.type_name());
  }
  return apply_to_values(op, {&x, 1});
}

bool multiplies_length(Op op, const Value& a, const Value& b) {
  return op == Op::multiply ? is_repetition(a, b) || is_repetition(b, a)
                            : op == Op::remainder && a.is<std::string>();
}

Value binary(Op op, Value a, Value b) {
  return combine(op, a, b);
}

Value compare(Op op, Value a, Value b) {
  return compare_nested(op, std::move(a), std::move(b), 0);
}

bool contains(const Value& container, const Value& item) {
  if (const std::string* text = container.get<std::string>()) {
    return text->find(to<std::string>(item)) != std::string::npos;
  }
  if (const Dict* dict = container.get<Dict>()) {
    return dict->find(item) != nullptr;
  }
  if (container.is<Tensor>() || container.is<TextColumn>()) {
    return static_cast<bool>(any(to<Tensor>(compare(Op::equal, container, item))));
  }
  if (const Range* range = container.get<Range>(); range != nullptr && item.is<Integer>()) {
    const Integer offset = checked_add(*item.get<Integer>(), -Integer{range->start});
    const Integer position = offset / range->step;
    return offset % range->step == 0 && position >= 0 && position < range->size();
  }
  bool is_found = false;
  for_each_item(iterate(container), [&](const Value& candidate) {
    is_found = is_same_item(candidate, item, 0);
    return !is_found;
  });
  return is_found;
}

Value updated(Op op, Value target, Value value) {
  if (const auto result =
          target.is<Tensor>() ? apply_to_scalars(op, target, value) : std::nullopt) {
    return Value(*result);
  }
  if (Tensor* tensor = target.get<Tensor>()) {
    Operand operand = to_operand_for(tensor->dtype(), std::move(value));
    if (tensor->is_scalar()) {
      target = Tensor(*tensor);  // `update` rebinds it, and other names must keep the old value
    }
    update(*target.get<Tensor>(), op, std::move(operand));
    return target;
  }
  Sequence* list = target.get<Sequence>();
  if (list != nullptr && !list->is_tuple && op == Op::add) {
    extend(list->items, std::move(value));
    return target;
  }
  if (list != nullptr && !list->is_tuple && op == Op::multiply) {
    list->items = repeated<Values>(list->items, to<Integer>(std::move(value)));
    return target;
  }
  return binary(op, std::move(target), std::move(value));
}

Value binary(std::optional<Op> op, Value a, Value b) {
  if (op) {
    return combine(*op, a, b);
  }
  if (!is_elementwise(a, b)) {
    fail("@ does not apply to {} and {}", a.type_name(), b.type_name());
  }
  return matmul(to<Tensor>(std::move(a)), to<Tensor>(std::move(b)));
}

Value updated(std::optional<Op> op, Value target, Value value) {
  if (op) {
    return updated(*op, std::move(target), std::move(value));
  }
  Value product = binary(op, target, std::move(value));
  if (!target.is<Tensor>()) {
    return product;
  }
  const Shape shape = product.get<Tensor>()->shape();
  if (const Shape& wanted = target.get<Tensor>()->shape(); shape != wanted) {
    fail("@= cannot store a product of shape {} in an array of shape {}", to_string(shape),
         to_string(wanted));
  }
  return deliver(std::move(product).take<Tensor>(), std::move(target));
}

void extend(Values& items, Value more) {
  Values added = to<Values>(std::move(more));
  check_length(std::ssize(items) + std::ssize(added));
  std::ranges::move(added, std::back_inserter(items));
}

}  // namespace frit::language
