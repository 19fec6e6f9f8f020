#include "engine/language/values/tables.hpp"

#include <algorithm>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>

#include "engine/language/values/dict.hpp"
#include "engine/language/values/operators.hpp"
#include "engine/language/values/subscript.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

/// Absent unless it is a list or a tuple that starts with a string.
std::optional<std::vector<std::string>> strings_in(const Value& value) {
  const Sequence* sequence = value.get<Sequence>();
  if (sequence == nullptr || sequence->items.empty() || !sequence->items[0].is<std::string>()) {
    return std::nullopt;
  }
  std::vector<std::string> strings;
  for (const Value& item : sequence->items) {
    strings.push_back(to<std::string>(item));
  }
  return strings;
}

std::vector<std::string> sorted_words(std::initializer_list<const TextColumn*> columns) {
  std::vector<std::string> words;
  for (const TextColumn* column : columns) {
    words.insert(words.end(), column->words().begin(), column->words().end());
  }
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

/// Each cell's position among the sorted words.
Tensor ranks_in(const std::vector<std::string>& sorted, const TextColumn& column) {
  std::vector<std::int32_t> ranks;
  for (const std::string& word : column.words()) {
    ranks.push_back(std::ranges::lower_bound(sorted, word) - sorted.begin());
  }
  return ranks.empty() ? column.codes() : take(array(ranks), column.codes());
}

}  // namespace

Value value_of(Column column) {
  TextColumn* words = std::get_if<TextColumn>(&column);
  return words != nullptr ? share(std::move(*words)) : std::get<Tensor>(std::move(column));
}

Value value_of(FileContents contents) {
  return std::visit([](auto& held) { return share(std::move(held)); }, contents);
}

// NOLINTBEGIN(performance-unnecessary-value-param): all share the template's signature
template <>
Column to(Value value) {
  if (const TextColumn* words = value.get<TextColumn>()) {
    return *words;
  }
  if (const std::optional strings = strings_in(value)) {
    return TextColumn(*strings);
  }
  return to<Tensor>(std::move(value));
}

template <>
FileContents to(Value value) {
  if (const Table* table = value.get<Table>()) {
    return *table;
  }
  if (const Dict* dict = value.get<Dict>()) {
    Table archive = Table::archive();
    for (const Dict::Entry& entry : dict->entries()) {
      archive.set(to<std::string>(entry[0]), to<Column>(entry[1]));
    }
    return archive;
  }
  return std::visit([](auto held) { return FileContents(std::move(held)); },
                    to<Column>(std::move(value)));
}
// NOLINTEND(performance-unnecessary-value-param)

Values names_of(const Table& table) {
  Values names;
  for (const Table::Entry& entry : table.entries()) {
    names.emplace_back(entry.name);
  }
  return names;
}

Value dict_if_table(Value value) {
  const Table* table = value.get<Table>();
  if (table == nullptr) {
    return value;
  }
  Dict dict;
  for (const auto& [name, column] : table->entries()) {
    dict.set(name, value_of(column));
  }
  return share(std::move(dict));
}

Value table_item(const Table& table, Value key) {
  if (const std::string* name = key.get<std::string>()) {
    return value_of(table.column(*name));
  }
  if (const std::optional names = strings_in(key)) {
    return share(table.columns(*names));
  }
  if (table.is_archive() || is_tuple(key)) {
    return get_item(table.to_tensor(), std::move(key));
  }
  if (!is_single_number(key)) {
    return share(table.rows(tensor_key(std::move(key))));
  }
  Dict row;
  for (const auto& [name, column] : table.entries()) {
    row.set(name, get_item(value_of(column), key));
  }
  return share(std::move(row));
}

Value text_item(const TextColumn& column, Value key) {
  return is_single_number(key) ? Value(column[to<std::int64_t>(std::move(key))])
                               : share(column.rows(tensor_key(std::move(key))));
}

TextColumn ranked(const TextColumn& column) {
  std::vector<std::string> words = sorted_words({&column});
  Tensor ranks = ranks_in(words, column);
  return {std::move(words), std::move(ranks)};
}

Tensor compare_text(Op op, const Value& a, const Value& b) {
  const TextColumn* left = a.get<TextColumn>();
  const TextColumn* right = b.get<TextColumn>();
  if (left != nullptr && right != nullptr) {
    const std::vector<std::string> words = sorted_words({left, right});
    return apply(op, ranks_in(words, *left), ranks_in(words, *right));
  }
  const TextColumn& column = left != nullptr ? *left : *right;
  if (!(left != nullptr ? b : a).is<std::string>()) {
    return to_tensor(column);  // which fails, and tells why the column is not numbers
  }
  return column.test([&](const std::string& word) {
    return to<bool>(left != nullptr ? compare(op, word, b) : compare(op, a, word));
  });
}

}  // namespace frit::language
