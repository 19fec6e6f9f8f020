#include "engine/language/values/subscript.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include <frit/creation.hpp>

#include "engine/core/axis.hpp"
#include "engine/language/values/convert.hpp"
#include "engine/language/values/dict.hpp"
#include "engine/language/values/nested_lists.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/scalars.hpp"
#include "engine/language/values/tables.hpp"
#include "engine/language/values/utf8.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

/// Whether it is a number that is neither a bool, which is a mask, nor a 0-d array.
bool is_position(const Value& key) {
  if (const Scalar* number = key.get<Scalar>()) {
    return number->dtype() != bool_;
  }
  const Tensor* tensor = key.get<Tensor>();
  return tensor != nullptr ? tensor->is_scalar() && tensor->dtype() != bool_
                           : is_number(key) && !key.is<bool>();
}

/// What stands between the commas.
std::span<const Value> parts_of(const Value& key) {
  const Sequence* sequence = key.get<Sequence>();
  return sequence != nullptr && sequence->is_tuple ? std::span<const Value>(sequence->items)
                                                   : std::span(&key, 1);
}

bool is_index_array(const Value& part) {
  return !part.is<Integer>() && !part.is<Slice>() && is_array_like(part) && !is_position(part);
}

Index basic_index(const Value& part) {
  if (const Slice* bounds = part.get<Slice>()) {
    return *bounds;
  }
  if (part.is<None>()) {
    return newaxis;
  }
  if (part.is<Ellipsis>()) {
    return ellipsis;
  }
  return to<std::int64_t>(part);
}

std::vector<Key> tensor_keys(Value key) {
  std::vector<Key> keys;
  if (!is_tuple(key)) {
    keys.push_back(tensor_key(std::move(key)));
    return keys;
  }
  for (Value& item : to<Values>(std::move(key))) {
    keys.push_back(tensor_key(std::move(item)));
  }
  return keys;
}

/// Of a key without index arrays.
runtime::BlockVector<Index> basic_indices(const Value& key) {
  const std::span parts = parts_of(key);
  runtime::BlockVector<Index> indices;
  indices.reserve(parts.size());
  std::ranges::transform(parts, std::back_inserter(indices), basic_index);
  return indices;
}

Value tensor_item(Value& container, Value& key) {
  if (const std::optional<Scalar> element = get_element(*container.get<Tensor>(), parts_of(key))) {
    return Value(*element);
  }
  if (is_selection(container, key)) {
    return Tensor(selection_of(std::move(container).take<Tensor>(), std::move(key)));
  }
  Tensor part = index(std::move(container).take<Tensor>(), basic_indices(key));
  if (part.ndim() == 0 && std::ranges::none_of(parts_of(key), &Value::is<Ellipsis>)) {
    return scalar(part);
  }
  return part;
}

std::int64_t position_in(std::int64_t size, const Value& key) {
  const auto position = to<std::int64_t>(key);
  if (position < -size || position >= size) {
    fail("index {} is out of range for a length of {}", position, size);
  }
  return position < 0 ? position + size : position;
}

Range positions_in(std::int64_t size, const Slice& bounds) {
  const Slice clamped = engine::clamp_slice(bounds, size);
  return {.start = *clamped.start, .stop = *clamped.stop, .step = clamped.step};
}

Value sequence_item(const Sequence& sequence, const Value& key) {
  const std::int64_t size = std::ssize(sequence.items);
  const Slice* bounds = key.get<Slice>();
  if (bounds == nullptr) {
    return sequence.items[position_in(size, key)];
  }
  const Range positions = positions_in(size, *bounds);
  Values items(positions.size());
  for (std::int64_t next = 0; next < std::ssize(items); ++next) {
    items[next] = sequence.items[positions[next]];
  }
  return sequence_of(std::move(items), sequence.is_tuple);
}

Value range_item(const Range& range, const Value& key) {
  const Slice* bounds = key.get<Slice>();
  if (bounds == nullptr) {
    return range[position_in(range.size(), key)];
  }
  const Range positions = positions_in(range.size(), *bounds);
  return Range{.start = to<std::int64_t>(range[positions.start]),
               .stop = to<std::int64_t>(range[positions.stop]),
               .step = to<std::int64_t>(checked_multiply(range.step, positions.step))};
}

std::string string_item(std::string_view text, const Value& key) {
  const auto size = static_cast<std::int64_t>(count_characters(text));
  const Slice* bounds = key.get<Slice>();
  const std::int64_t only = bounds == nullptr ? position_in(size, key) : 0;
  const Range positions = bounds == nullptr ? Range{only, only + 1} : positions_in(size, *bounds);

  std::vector<std::size_t> starts;  // of each character, unless each is one byte
  if (size != std::ssize(text)) {
    for (std::size_t at = 0; at < text.size(); at += first_character(text.substr(at)).size()) {
      starts.push_back(at);
    }
  }
  std::string result;
  for (std::int64_t next = 0, count = positions.size(); next < count; ++next) {
    const auto position = static_cast<std::size_t>(positions[next]);
    result += first_character(text.substr(starts.empty() ? position : starts[position]));
  }
  return result;
}

// Records stand in for the dicts that the Array API standard returns.
Value record_item(const Record& record, const std::string& key) {
  if (const Value* field = record.find(key)) {
    return *field;
  }
  fail("this {} has no entry '{}'", record.type_name, key);
}

void set_list_slice(Values& list, const Slice& bounds, Values items) {
  const Range positions = positions_in(std::ssize(list), bounds);
  if (positions.step == 1) {
    check_length(std::ssize(list) - positions.size() + std::ssize(items));
    const auto first = list.begin() + positions.start;
    list.insert(list.erase(first, first + positions.size()), items.begin(), items.end());
    return;
  }
  if (positions.size() != std::ssize(items)) {
    fail("cannot assign {} items to a stepped slice of {}", items.size(), positions.size());
  }
  for (std::int64_t next = 0; next < std::ssize(items); ++next) {
    list[positions[next]] = std::move(items[next]);
  }
}

}  // namespace

Key tensor_key(Value part) {
  if (!is_index_array(part)) {
    return basic_index(part);
  }
  const bool is_list = !part.is<Tensor>();
  Tensor indices = to<Tensor>(std::move(part));
  return is_list && indices.size() == 0 ? empty(indices.shape(), int64) : std::move(indices);
}

Slice slice_of(Value start, Value stop, Value step) {
  // Any bound beyond the longest axis means the same.
  const auto bound = [](Value value) -> std::optional<std::int64_t> {
    constexpr Integer largest = std::numeric_limits<std::int64_t>::max();
    if (value.is<None>()) {
      return std::nullopt;
    }
    return std::clamp(to<Integer>(std::move(value)), -largest, largest);
  };
  return {bound(std::move(start)), bound(std::move(stop)), bound(std::move(step)).value_or(1)};
}

Value get_item(Value container, Value key) {
  if (container.is<Tensor>()) {
    return tensor_item(container, key);
  }
  if (const Sequence* sequence = container.get<Sequence>()) {
    return sequence_item(*sequence, key);
  }
  if (const Record* record = container.get<Record>(); record != nullptr && record->is_tuple) {
    Values items;
    for (const auto& [field, value] : record->fields) {
      items.push_back(value);
    }
    return get_item(tuple_of(std::move(items)), key);
  }
  if (const Table* table = container.get<Table>()) {
    return table_item(*table, std::move(key));
  }
  if (const TextColumn* column = container.get<TextColumn>()) {
    return text_item(*column, std::move(key));
  }
  if (const Dict* dict = container.get<Dict>()) {
    return dict->at(key);
  }
  if (const Range* range = container.get<Range>()) {
    return range_item(*range, key);
  }
  if (const std::string* text = container.get<std::string>()) {
    return string_item(*text, key);
  }
  if (const Record* record = container.get<Record>(); record != nullptr && key.is<std::string>()) {
    return record_item(*record, *key.get<std::string>());
  }
  refuse_type(container, "something that can be indexed");
}

void set_item(const Value& container, Value key, Value value) {
  if (const Tensor* tensor = container.get<Tensor>()) {
    if (set_element(*tensor, parts_of(key), value)) {
      return;
    }
    if (tensor->is_scalar()) {
      fail("a scalar cannot be assigned into; array(x) makes a copy that can");
    }
    Operand source = is_list_like(value) ? to_array(std::move(value), tensor->dtype())
                                         : to_operand_for(tensor->dtype(), std::move(value));
    if (is_selection(container, key)) {
      selection_of(*tensor, std::move(key)) = std::move(source);
    } else {
      index(*tensor, basic_indices(key)).assign(std::move(source));
    }
    return;
  }
  if (Table* table = container.get<Table>()) {
    table->set(to<std::string>(std::move(key)), to<Column>(std::move(value)));
    return;
  }
  if (Dict* dict = container.get<Dict>()) {
    dict->set(std::move(key), std::move(value));
    return;
  }
  Sequence* list = container.get<Sequence>();
  if (list == nullptr || list->is_tuple) {
    refuse_type(container, "an array, a list or a dict to assign into");
  }
  if (const Slice* bounds = key.get<Slice>()) {
    set_list_slice(list->items, *bounds, to<Values>(std::move(value)));
  } else {
    list->items[position_in(std::ssize(list->items), key)] = std::move(value);
  }
}

bool is_selection(const Value& container, const Value& key) {
  return container.is<Tensor>() && std::ranges::any_of(parts_of(key), is_index_array);
}

Selection selection_of(Tensor tensor, Value key) {
  return {std::move(tensor), tensor_keys(std::move(key))};
}

}  // namespace frit::language
