#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "formats/text/layout.hpp"
#include "formats/text/words.hpp"

namespace frit::formats {

/// How a column's cells are held. Each can hold whatever those before it can.
enum class Holding : std::uint8_t { integers, reals, words };

/// A column to read, and the narrowest way to hold it.
struct ColumnRequest {
  std::size_t position = 0;
  Holding holding = Holding::integers;
  bool keeps_digits = true;  ///< whether an integer too long for a float makes it words
};

/// The requested columns of some rows. Only plain numbers are read as numbers here, quickly. A
/// column that turns out to need words is left unread, to be requested again.
class Piece {
public:
  struct Part {
    Holding holding = Holding::integers;
    bool has_long_integers = false;
    bool has_values = false;       ///< whether any cell is not empty
    std::unique_ptr<Words> words;  ///< if it was requested as words
  };

  explicit Piece(Lines lines) : lines_(lines) {}

  void read(const Layout& layout, std::span<const ColumnRequest> requests, std::int64_t max_rows);

  std::int64_t row_count() const { return row_count_; }
  Part& part(std::size_t column) { return parts_[column]; }
  /// Turns a column of integers into reals.
  void widen(std::size_t column);
  /// Each row's numbers in turn, one for each request, as the bits of an int64 or a float64.
  const std::uint64_t* numbers() const { return numbers_; }

private:
  void grow(std::size_t bytes_left, std::int64_t max_rows);
  std::uint64_t read_number(std::string_view cell, Part& part, const ColumnRequest& request,
                            char mark);

  Lines lines_;
  std::int64_t row_count_ = 0;
  std::vector<Part> parts_;
  std::optional<Tensor> memory_;
  std::uint64_t* numbers_ = nullptr;
  std::int64_t capacity_ = 0;  ///< in rows
};

}  // namespace frit::formats
