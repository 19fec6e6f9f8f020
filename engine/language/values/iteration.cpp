#include "engine/language/values/iteration.hpp"

#include "engine/language/values/convert.hpp"
#include "engine/language/values/dict.hpp"
#include "engine/language/values/subscript.hpp"
#include "engine/language/values/tables.hpp"
#include "engine/language/values/utf8.hpp"

namespace frit::language {

std::optional<std::int64_t> length(const Value& value) {
  if (const Sequence* sequence = value.get<Sequence>()) {
    return std::ssize(sequence->items);
  }
  if (const Record* record = value.get<Record>(); record != nullptr && record->is_tuple) {
    return std::ssize(record->fields);
  }
  if (const Dict* dict = value.get<Dict>()) {
    return std::ssize(dict->entries());
  }
  if (const Table* table = value.get<Table>()) {
    return table->is_archive() ? std::ssize(table->entries()) : table->row_count();
  }
  if (const TextColumn* column = value.get<TextColumn>()) {
    return column->size();
  }
  if (const Range* range = value.get<Range>()) {
    return range->size();
  }
  if (const std::string* text = value.get<std::string>()) {
    return count_characters(*text);
  }
  if (const Tensor* tensor = value.get<Tensor>(); tensor != nullptr && tensor->ndim() > 0) {
    return tensor->shape(0);
  }
  return std::nullopt;
}

Iterator iterate(Value iterable) {
  if (const Iterator* iterator = iterable.get<Iterator>()) {
    return {[iterable] { return iterable.get<Iterator>()->next(); }, deeper(iterator->nesting)};
  }
  if (const Range* range = iterable.get<Range>()) {
    return {[range = *range, size = range->size(), position = std::int64_t{0}]() mutable {
      return position < size ? std::optional<Value>(range[position++]) : std::nullopt;
    }};
  }
  if (const std::string* text = iterable.get<std::string>()) {
    // The iterable owns the text.
    return {[iterable, rest = std::string_view(*text)]() mutable -> std::optional<Value> {
      if (rest.empty()) {
        return std::nullopt;
      }
      const std::string_view character = first_character(rest);
      rest.remove_prefix(character.size());
      return std::string(character);
    }};
  }
  if (const Dict* dict = iterable.get<Dict>()) {
    return iterate(list_of(dict->keys()));
  }
  if (const Table* table = iterable.get<Table>()) {
    return iterate(list_of(names_of(*table)));
  }
  if (!length(iterable)) {
    refuse_type(iterable, "something to iterate over");
  }
  return {[iterable = std::move(iterable), position = std::int64_t{0}]() mutable {
    return position < length(iterable) ? std::optional(get_item(iterable, position++))
                                       : std::nullopt;
  }};
}

}  // namespace frit::language
