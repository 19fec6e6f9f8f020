#include "engine/language/subscript.hpp"

#include <algorithm>
#include <limits>

#include <frit/creation.hpp>

#include "engine/language/convert.hpp"
#include "engine/language/iteration.hpp"
#include "engine/language/numbers.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

Index tensor_index(const Value& key) {
  if (const Slice* bounds = key.get<Slice>()) {
    return *bounds;
  }
  if (key.is<None>()) {
    return newaxis;
  }
  if (key.is<Ellipsis>()) {
    return ellipsis;
  }
  if (key.is<bool>() || (is_array_like(key) && !is_single_number(key))) {
    fail("frit has no indexing by arrays, lists or masks");
  }
  return to<std::int64_t>(key);
}

std::vector<Index> tensor_indices(const Value& key) {
  const Sequence* several = key.get<Sequence>();
  if (several == nullptr || !several->is_tuple) {
    return {tensor_index(key)};
  }
  std::vector<Index> indices(several->items.size());
  std::ranges::transform(several->items, indices.begin(), tensor_index);
  return indices;
}

Value tensor_item(Tensor tensor, const Value& key) {
  const std::vector<Index> indices = tensor_indices(key);
  Tensor part = index(std::move(tensor), indices);
  const auto is_position = [](const Index& one) {
    return std::holds_alternative<std::int64_t>(one);
  };
  if (part.ndim() == 0 && std::ranges::all_of(indices, is_position)) {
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
  if (bounds.step == 0) {
    fail("a slice's step may not be zero");
  }
  const bool is_forward = bounds.step > 0;
  const std::int64_t lowest = is_forward ? 0 : -1;
  const std::int64_t highest = lowest + size;
  const auto place = [&](std::optional<std::int64_t> bound, std::int64_t omitted) {
    return bound ? std::clamp(*bound < 0 ? *bound + size : *bound, lowest, highest) : omitted;
  };
  return {.start = place(bounds.start, is_forward ? lowest : highest),
          .stop = place(bounds.stop, is_forward ? highest : lowest),
          .step = bounds.step};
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

Value string_item(const std::string& text, const Value& key) {
  std::string result;
  for (const Value& character : to<Values>(sequence_item({characters(text)}, key))) {
    result += *character.get<std::string>();
  }
  return result;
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

Value get_item(Value container, const Value& key) {
  if (container.is<Tensor>()) {
    return tensor_item(std::move(container).take<Tensor>(), key);
  }
  if (const Sequence* sequence = container.get<Sequence>()) {
    return sequence_item(*sequence, key);
  }
  if (const Range* range = container.get<Range>()) {
    return range_item(*range, key);
  }
  if (const std::string* text = container.get<std::string>()) {
    return string_item(*text, key);
  }
  refuse_type(container, "something that can be indexed");
}

void set_item(const Value& container, const Value& key, Value value) {
  if (const Tensor* tensor = container.get<Tensor>()) {
    if (tensor->is_scalar()) {
      fail("a scalar cannot be assigned into; array(x) makes a copy that can");
    }
    const Tensor destination = index(*tensor, tensor_indices(key));
    Operand source = value.is<Sequence>() ? to_array(std::move(value), tensor->dtype())
                                          : to_operand_for(tensor->dtype(), std::move(value));
    destination.assign(std::move(source));
    return;
  }
  Sequence* list = container.get<Sequence>();
  if (list == nullptr || list->is_tuple) {
    refuse_type(container, "an array or a list to assign into");
  }
  if (const Slice* bounds = key.get<Slice>()) {
    set_list_slice(list->items, *bounds, to<Values>(std::move(value)));
  } else {
    list->items[position_in(std::ssize(list->items), key)] = std::move(value);
  }
}

bool is_view_into(const Value& item, const Value& container) {
  return container.is<Tensor>() && !item.get<Tensor>()->is_scalar();
}

}  // namespace frit::language
