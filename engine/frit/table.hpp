#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include <frit/indexing.hpp>
#include <frit/tensor.hpp>

namespace frit {

/// An immutable vector of UTF-8 strings. Each cell is held as the number of its word, so comparing
/// the column with a string is a lazy tensor, which fuses with what reads it.
class TextColumn {
public:
  explicit TextColumn(std::span<const std::string> cells);
  /// `codes` is a vector of positions in `words`. `remark` tells why a file's column is not
  /// numbers.
  TextColumn(std::vector<std::string> words, Tensor codes, std::string remark = {});

  std::int64_t size() const { return codes_.size(); }
  /// A negative row counts from the end.
  const std::string& operator[](std::int64_t row) const;
  /// The rows that a slice, a mask or a vector of positions picks.
  TextColumn rows(Key key) const;
  std::vector<std::string> to_vector() const;

  /// Whether each cell passes the test, which is called once for each word.
  Tensor test(const std::function<bool(const std::string&)>& passes) const;
  /// Some may be in no cell.
  const std::vector<std::string>& words() const { return *words_; }
  const Tensor& codes() const { return codes_; }
  const std::string& remark() const { return remark_; }

private:
  std::shared_ptr<const std::vector<std::string>> words_;
  Tensor codes_;
  std::string remark_;
};

Tensor operator==(const TextColumn& column, std::string_view text);
Tensor operator!=(const TextColumn& column, std::string_view text);

using Column = std::variant<Tensor, TextColumn>;

/// Arrays by name, in order. Those of a table are vectors of one length; those of an archive, such
/// as a .npz file, have any shapes. Copies share the tensors' memory.
class Table {
public:
  struct Entry {
    std::string name;
    Column column;
  };

  Table() = default;
  Table(std::initializer_list<Entry> entries);
  static Table archive(std::initializer_list<Entry> entries = {});

  bool is_archive() const { return is_archive_; }
  const std::vector<Entry>& entries() const { return entries_; }
  bool contains(const std::string& name) const { return places_.contains(name); }
  std::int64_t row_count() const;

  const Column& column(const std::string& name) const;
  /// A column that must be numbers, and one that must be text.
  Tensor operator[](const std::string& name) const;
  const TextColumn& text(const std::string& name) const;
  /// Adds a column at the end, or replaces the one of that name.
  void set(const std::string& name, Column column);

  Table columns(std::span<const std::string> names) const;
  /// The rows that a slice, a mask or a vector of positions picks.
  Table rows(const Key& key) const;
  /// The columns side by side, as a matrix; or an archive's only array.
  Tensor to_tensor() const;

private:
  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::size_t> places_;
  bool is_archive_ = false;
};

/// What a file holds.
using FileContents = std::variant<Tensor, TextColumn, Table>;

/// The contents as numbers. Text is an error.
Tensor to_tensor(FileContents contents);

/// Of a long one, only the first and last rows are shown. An archive shows dtypes and shapes.
std::string to_string(const TextColumn& column);
std::string to_string(const Table& table);

}  // namespace frit
