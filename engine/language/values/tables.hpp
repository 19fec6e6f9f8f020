#pragma once

#include <optional>

#include <frit/op.hpp>
#include <frit/table.hpp>

#include "engine/language/values/convert.hpp"

// Tables, archives and text columns as values. Where an array is expected, a table is the matrix of
// its columns.
namespace frit::language {

inline bool is_tabular(const Value& value) {
  return value.is<Table>() || value.is<TextColumn>();
}

Value value_of(Column column);
Value value_of(FileContents contents);

/// A list of strings is a text column, and a dict is an archive.
template <>
FileContents to(Value value);
template <>
Column to(Value value);

Values names_of(const Table& table);
/// A table or an archive as a dict, and anything else as it is.
Value dict_if_table(Value value);

/// `table[key]`: a column by its name, several by a list of names, or rows.
Value table_item(const Table& table, Value key);
Value text_item(const TextColumn& column, Value key);

/// Of a text column with a string or with another, in either order.
Tensor compare_text(Op op, const Value& a, const Value& b);

/// The same cells, with words that are distinct and in order, so that the codes sort as they do.
TextColumn ranked(const TextColumn& column);

}  // namespace frit::language
