#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <frit/table.hpp>

#include "formats/text/layout.hpp"

namespace frit::formats {

/// A column's cells as they are written, with each distinct one held once.
class Words {
public:
  Words() = default;
  Words(Words&&) noexcept(false) = default;  // moving a deque allocates
  Words& operator=(Words&&) = default;

  void add(std::string_view cell, std::int64_t line) { codes_.push_back(code_of(cell, line)); }
  void append(const Words& later);

  TextColumn to_text(std::string remark = {}) const;
  /// Truths or numbers if every cell is one, and otherwise text, which is an error if there is a
  /// dtype to give.
  Column interpret(DecimalMark decimal, std::optional<DType> dtype) const;

private:
  struct Word {
    std::string text;
    std::int64_t first_line = 0;
  };
  struct Reading;

  std::int32_t code_of(std::string_view cell, std::int64_t line);
  Reading read_with(char mark, bool takes_groups) const;
  std::optional<Tensor> to_truths() const;
  std::string about(std::size_t word) const;
  /// Each cell's value, given each word's.
  template <class T>
  Tensor spread(const std::vector<T>& values, DType dtype = dtype_of<T>) const;
  Column to_numbers(const Reading& reading, std::optional<DType> dtype) const;

  std::deque<Word> words_;
  std::unordered_map<std::string_view, std::int32_t> known_;
  std::vector<std::int32_t> codes_;
};

}  // namespace frit::formats
