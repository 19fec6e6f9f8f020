#include <algorithm>
#include <ranges>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/joining.hpp>
#include <frit/table.hpp>

#include "ir/error.hpp"
#include "ir/printable.hpp"

namespace frit {
namespace {

Tensor rows_of(const Tensor& x, Key key) {
  const Index* basic = std::get_if<Index>(&key);
  Tensor picked = basic != nullptr ? index(x, {basic, 1}) : Selection(x, {std::move(key)});
  if (picked.ndim() != 1) {
    fail("rows are picked by a slice, a mask or a vector of positions");
  }
  return picked;
}

Shape shape_of(const Column& column) {
  const Tensor* tensor = std::get_if<Tensor>(&column);
  return tensor != nullptr ? tensor->shape() : Shape{std::get<TextColumn>(column).size()};
}

std::string listed_names(const Table& table) {
  return listed(table.entries() | std::views::transform(&Table::Entry::name));
}

[[noreturn]] void refuse_text(const std::string& subject, const TextColumn& column) {
  fail("{} holds text, not numbers{}{}", subject, column.remark().empty() ? "" : ": ",
       column.remark());
}

}  // namespace

TextColumn::TextColumn(std::span<const std::string> cells) : codes_(empty({cells.size()}, int32)) {
  std::vector<std::string> distinct;
  std::unordered_map<std::string_view, std::int32_t> known;
  auto* next = codes_.data<std::int32_t>();
  for (const std::string& cell : cells) {
    const auto [found, is_new] = known.try_emplace(cell, distinct.size());
    if (is_new) {
      distinct.push_back(cell);
    }
    *next++ = found->second;
  }
  words_ = std::make_shared<std::vector<std::string>>(std::move(distinct));
}

TextColumn::TextColumn(std::vector<std::string> words, Tensor codes, std::string remark)
    : words_(std::make_shared<std::vector<std::string>>(std::move(words))),
      codes_(std::move(codes)),
      remark_(std::move(remark)) {
  if (codes_.ndim() != 1 || !is_integer(codes_.dtype())) {
    fail("the codes of a text column must be a vector of integers");
  }
}

const std::string& TextColumn::operator[](std::int64_t row) const {
  eval(codes_);  // so that a loop over the rows runs one kernel
  return words_->at(codes_(row).item<std::size_t>());
}

TextColumn TextColumn::rows(Key key) const {
  TextColumn picked = *this;
  picked.codes_ = rows_of(codes_, std::move(key));
  return picked;
}

std::vector<std::string> TextColumn::to_vector() const {
  std::vector<std::string> cells;
  cells.reserve(size());
  for (const std::int32_t code : codes_.to_vector<std::int32_t>()) {
    cells.push_back(words_->at(code));
  }
  return cells;
}

Tensor TextColumn::test(const std::function<bool(const std::string&)>& passes) const {
  const Tensor answers = empty({words_->size()}, bool_);
  const std::span each(answers.data<bool>(), words_->size());
  std::ranges::transform(*words_, each.begin(), std::cref(passes));
  // A comparison is faster than a look-up.
  if (std::ranges::count(each, true) <= 1) {
    return codes_ == std::ranges::find(each, true) - each.begin();
  }
  return take(answers, codes_);
}

Tensor operator==(const TextColumn& column, std::string_view text) {
  return column.test([&](const std::string& word) { return word == text; });
}

Tensor operator!=(const TextColumn& column, std::string_view text) {
  return logical_not(column == text);
}

Table::Table(std::initializer_list<Entry> entries) {
  for (const Entry& entry : entries) {
    set(entry.name, entry.column);
  }
}

Table Table::archive(std::initializer_list<Entry> entries) {
  Table result;
  result.is_archive_ = true;
  for (const Entry& entry : entries) {
    result.set(entry.name, entry.column);
  }
  return result;
}

std::int64_t Table::row_count() const {
  if (is_archive_) {
    fail("an archive has no rows: pick one of its arrays by name, of {}", listed_names(*this));
  }
  return entries_.empty() ? 0 : shape_of(entries_[0].column)[0];
}

const Column& Table::column(const std::string& name) const {
  const auto found = places_.find(name);
  if (found == places_.end()) {
    fail("there is no {} '{}'; there are {}", is_archive_ ? "array" : "column", name,
         listed_names(*this));
  }
  return entries_[found->second].column;
}

Tensor Table::operator[](const std::string& name) const {
  const Column& found = column(name);
  if (const auto* words = std::get_if<TextColumn>(&found)) {
    refuse_text(fmt::format("the column '{}'", name), *words);
  }
  return std::get<Tensor>(found);
}

const TextColumn& Table::text(const std::string& name) const {
  const auto* found = std::get_if<TextColumn>(&column(name));
  if (found == nullptr) {
    fail("the column '{}' holds numbers, not text", name);
  }
  return *found;
}

void Table::set(const std::string& name, Column column) {
  const Shape shape = shape_of(column);
  if (!is_archive_ && (shape.size() != 1 || (!entries_.empty() && shape[0] != row_count()))) {
    fail("the column '{}' has shape {}, and must be a vector{}", name, to_string(shape),
         entries_.empty() ? "" : fmt::format(" of {}, like the others", row_count()));
  }
  if (const auto found = places_.find(name); found != places_.end()) {
    entries_[found->second].column = std::move(column);
    return;
  }
  entries_.push_back({name, std::move(column)});
  places_.emplace(name, entries_.size() - 1);
}

Table Table::columns(std::span<const std::string> names) const {
  Table picked = is_archive_ ? archive() : Table();
  for (const std::string& name : names) {
    picked.set(name, column(name));
  }
  return picked;
}

Table Table::rows(const Key& key) const {
  // A mask is searched once for all the columns.
  const Key positions =
      std::holds_alternative<Tensor>(key) ? Key(rows_of(arange(row_count()), key).copy()) : key;
  Table picked;
  for (const auto& [name, whole] : entries_) {
    const auto* words = std::get_if<TextColumn>(&whole);
    picked.set(name, words != nullptr ? Column(words->rows(positions))
                                      : rows_of(std::get<Tensor>(whole), positions));
  }
  return picked;
}

Tensor Table::to_tensor() const {
  if (is_archive_ && entries_.size() != 1) {
    fail("the archive holds {} arrays: pick one by name, of {}", entries_.size(),
         listed_names(*this));
  }
  std::vector<Tensor> all;
  all.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    all.push_back((*this)[entry.name]);
  }
  if (all.empty()) {
    return empty({0, 0});
  }
  return is_archive_ ? all[0] : stack(std::move(all), 1);
}

Tensor to_tensor(FileContents contents) {
  if (const auto* words = std::get_if<TextColumn>(&contents)) {
    refuse_text("the column", *words);
  }
  const Table* table = std::get_if<Table>(&contents);
  return table != nullptr ? table->to_tensor() : std::get<Tensor>(std::move(contents));
}

}  // namespace frit
