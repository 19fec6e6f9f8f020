#include <algorithm>

#include "engine/language/library.hpp"
#include "engine/language/values/complex_numbers.hpp"
#include "engine/language/values/nested_lists.hpp"
#include "engine/language/values/operators.hpp"
#include "engine/language/values/subscript.hpp"

// Methods and attributes that are not also functions.
namespace frit::language {
namespace {

Value strides_in_bytes(Tensor a) {
  Dims strides = a.strides();
  for (std::int64_t& stride : strides) {
    stride *= itemsize(a.dtype());
  }
  return tuple_of(strides);
}

Values& items_of(const Value& list) {
  if (list.type_name() != "list") {
    refuse_type(list, "a list");
  }
  return list.get<Sequence>()->items;
}

void append(const Value& list, Value item) {
  check_length(std::ssize(items_of(list)) + 1);
  items_of(list).push_back(std::move(item));
}

Value pop(const Value& list, std::int64_t position) {
  Value item = get_item(list, position);
  Values& items = items_of(list);
  items.erase((position < 0 ? items.end() : items.begin()) + position);
  return item;
}

}  // namespace

void add_methods(Library& library) {
  using enum Role;
  library.add({
      {"ndarray.dtype", "a", "the type of the elements", [](Tensor a) { return a.dtype(); },
       attribute},
      {"ndarray.itemsize", "a", "the bytes in one element",
       [](Tensor a) { return itemsize(a.dtype()); }, attribute},
      {"ndarray.nbytes", "a", "the bytes in all the elements", [](Tensor a) { return a.nbytes(); },
       attribute},
      {"ndarray.strides", "a", "the bytes between neighbours on each axis", strides_in_bytes,
       attribute},
      {"ndarray.item", "a", "the only element, as a Python number", item_of},
      {"ndarray.tolist", "a", "the elements as nested lists of Python numbers", lists_of_array},
      {"ndarray.fill", "a, value", "sets every element",
       [](const Value& a, const Value& value) {
         set_item(a, ellipsis, value.is<Tensor>() ? item_of(*value.get<Tensor>()) : value);
       }},

      {"list.append", "list, item", "adds an item at the end", append},
      {"list.extend", "list, items", "adds items at the end",
       [](const Value& list, Value items) { extend(items_of(list), std::move(items)); }},
      {"list.insert", "list, index, item", "adds an item before a position",
       [](const Value& list, std::int64_t position, Value item) {
         set_item(list, slice(position, position), list_of({std::move(item)}));
       }},
      {"list.pop", "list, index=-1", "removes an item and returns it", pop},
      {"list.reverse", "list", "reverses the items in place",
       [](const Value& list) { std::ranges::reverse(items_of(list)); }},
      {"list.copy", "list", "a new list of the same items", list_of},
  });
}

}  // namespace frit::language
