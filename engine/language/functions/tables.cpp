#include "engine/language/values/tables.hpp"

#include <unordered_set>

#include <frit/elementwise.hpp>
#include <frit/order.hpp>

#include "engine/language/evaluator.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/dict.hpp"

namespace frit::language {
namespace {

const Table& table_in(const Value& value) {
  if (!value.is<Table>()) {
    refuse_type(value, "a table");
  }
  return *value.get<Table>();
}

const TextColumn& text_in(const Value& value) {
  if (!value.is<TextColumn>()) {
    refuse_type(value, "a text column");
  }
  return *value.get<TextColumn>();
}

Value new_table(const Value& columns, const Value& named) {
  Table table;
  for (const Value& source : {columns, named}) {
    if (source.is<None>()) {
      continue;
    }
    if (!source.is<Dict>() && !source.is<Table>()) {
      refuse_type(source, "a dict of columns");
    }
    const FileContents given = to<FileContents>(source);
    for (const auto& [name, column] : std::get<Table>(given).entries()) {
      table.set(name, column);
    }
  }
  return share(std::move(table));
}

Value names(const Value& table) {
  return list_of(names_of(table_in(table)));
}

template <bool WithNames>
Value listed(const Value& table) {
  Values items;
  for (const auto& [name, column] : table_in(table).entries()) {
    items.push_back(WithNames ? tuple_of(Values{name, value_of(column)}) : value_of(column));
  }
  return list_of(std::move(items));
}

Value distinct_words(Evaluator& evaluator, const Value& text, bool index, bool inverse,
                     bool counts) {
  const TextColumn column = ranked(text_in(text));
  Value found = evaluator.call(*Library::instance().find("unique"),
                               {{column.codes(), index, inverse, counts}});
  Value& codes = found.is<Sequence>() ? found.get<Sequence>()->items[0] : found;
  codes = share(TextColumn(column.words(), to<Tensor>(codes)));
  return found;
}

Tensor order_of(const Value& text) {
  return argsort(ranked(text_in(text)).codes());
}

Tensor is_among(const Value& text, const Values& members, bool invert) {
  std::unordered_set<std::string> wanted;
  for (const Value& member : members) {
    wanted.insert(to<std::string>(member));
  }
  return text_in(text).test(
      [&](const std::string& word) { return wanted.contains(word) != invert; });
}

}  // namespace

void add_tables(Library& library) {
  using enum Role;
  library.add({
      {"builtins.table", "columns=None, **named",
       "a table of the vectors or lists of strings in a dict, or given by keyword", new_table},
      {"table.keys", "table", "a list of the names of the columns", names},
      {"table.values", "table", "a list of the columns", listed<false>},
      {"table.items", "table", "a list of each name with its column", listed<true>},
      {"table.columns", "table", "a list of the names of the columns", names, attribute},
      {"table.shape", "table", "the numbers of rows and of columns",
       [](const Value& table) {
         return tuple_of(Dims{table_in(table).row_count(), table_in(table).entries().size()});
       },
       attribute},

      {"archive.keys", "archive", "a list of the names of the arrays", names},
      {"archive.values", "archive", "a list of the arrays", listed<false>},
      {"archive.items", "archive", "a list of each name with its array", listed<true>},
      {"archive.files", "archive", "a list of the names of the arrays", names, attribute},

      {"text.shape", "text", "the number of cells, in a tuple",
       [](const Value& text) { return tuple_of(text_in(text).codes().shape()); }, attribute},
      {"text.size", "text", "the number of cells",
       [](const Value& text) { return text_in(text).size(); }, attribute},
      {"text.tolist", "text", "the cells as a list of strings",
       [](const Value& text) {
         check_length(text_in(text).size());
         const std::vector<std::string> cells = text_in(text).to_vector();
         return list_of(Values(cells.begin(), cells.end()));
       }},
      {"text.unique", "text, return_index=False, return_inverse=False, return_counts=False",
       "the distinct cells, in rising order", distinct_words},
      {"text.argsort", "text", "the positions that would sort the cells", order_of},
      {"text.sort", "text", "a sorted copy",
       [](const Value& text) { return share(text_in(text).rows(order_of(text))); }},
      {"text.isin", "text, strings, *, invert=False", "whether each cell is among the strings",
       is_among},
      {"text.startswith", "text, prefix", "whether each cell starts with the string",
       [](const Value& text, const std::string& prefix) {
         return text_in(text).test(
             [&](const std::string& word) { return word.starts_with(prefix); });
       }},
      {"text.endswith", "text, suffix", "whether each cell ends with the string",
       [](const Value& text, const std::string& suffix) {
         return text_in(text).test([&](const std::string& word) { return word.ends_with(suffix); });
       }},
  });
}

}  // namespace frit::language
