#include "formats/text/piece.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <frit/creation.hpp>

#include "formats/text/cells.hpp"
#include "ir/error.hpp"

namespace frit::formats {
namespace {

/// The usual case of `integer_in`, with too few digits to overflow or for a float to round.
std::optional<std::int64_t> short_integer_in(std::string_view cell) {
  constexpr std::size_t most_digits = 15;
  const bool is_negative = cell.starts_with('-');
  cell.remove_prefix(is_negative ? 1 : 0);
  if (cell.empty() || cell.size() > most_digits) {
    return std::nullopt;
  }
  std::int64_t number = 0;
  for (const char digit : cell) {
    if (digit < '0' || digit > '9') {
      return std::nullopt;
    }
    number = 10 * number + (digit - '0');
  }
  return is_negative && number == 0 ? std::nullopt : std::optional(is_negative ? -number : number);
}

// Each costs memory and none of the file's bytes.
constexpr std::size_t most_omitted_cells = 16;

/// A row may add empty cells at its end, or leave out those of unnamed columns there.
bool fits(std::span<const std::string_view> cells, const Layout& layout) {
  if (layout.is_ragged) {
    return cells.size() >= layout.least_width;
  }
  const std::size_t width = layout.names.size();
  if (cells.size() <= width) {
    return cells.size() >= layout.least_width && width - cells.size() <= most_omitted_cells;
  }
  return std::ranges::all_of(cells.subspan(width), &std::string_view::empty);
}

}  // namespace

void Piece::read(const Layout& layout, std::span<const ColumnRequest> requests,
                 std::int64_t max_rows) {
  row_count_ = 0;
  capacity_ = 0;
  parts_.clear();
  for (const ColumnRequest& request : requests) {
    parts_.push_back(
        {.holding = request.holding,
         .words = request.holding == Holding::words ? std::make_unique<Words>() : nullptr});
  }

  for (RowReader reader(lines_, layout.dialect); row_count_ < max_rows && reader.next();) {
    const std::span cells(reader.cells());
    if (!fits(cells, layout)) {
      if (is_comment(cells[0], cells.size() == 1 || layout.dialect.delimiter == ' ')) {
        continue;
      }
      fail("line {} has {} cell{}, and the table has {} column{}", reader.line(), cells.size(),
           cells.size() == 1 ? "" : "s", layout.names.size(), layout.names.size() == 1 ? "" : "s");
    }
    if (row_count_ == capacity_) {
      grow(reader.rest().text.size(), max_rows);
    }
    std::uint64_t* number = numbers_ + row_count_ * requests.size();
    Part* part = parts_.data();
    for (const ColumnRequest& request : requests) {
      const std::string_view cell = request.position < cells.size() ? cells[request.position] : "";
      part->has_values |= !cell.empty();
      if (part->holding != Holding::words) {
        *number = read_number(cell, *part, request, layout.decimal.mark);
      } else if (part->words) {
        part->words->add(cell, reader.line());
      }
      ++number;
      ++part;
    }
    ++row_count_;
  }
}

// The room is guessed from the bytes that the rows so far have taken. A tensor's memory is
// recycled, which spares faulting in its pages.
void Piece::grow(std::size_t bytes_left, std::int64_t max_rows) {
  constexpr std::int64_t rows_to_guess_from = 16;
  const std::int64_t guess = row_count_ * bytes_left / (lines_.text.size() - bytes_left);
  const std::int64_t more = std::max({rows_to_guess_from, row_count_ / 2, guess + guess / 8});
  capacity_ = std::min(row_count_ + more, max_rows);
  const Tensor larger = empty({capacity_, parts_.size()}, uint64);
  auto* first = larger.data<std::uint64_t>();
  std::copy_n(std::exchange(numbers_, first), row_count_ * parts_.size(), first);
  memory_ = larger;
}

inline std::uint64_t Piece::read_number(std::string_view cell, Part& part,
                                        const ColumnRequest& request, char mark) {
  if (part.holding == Holding::integers) {
    if (const std::optional integer = short_integer_in(cell)) {
      return *integer;
    }
    if (const std::optional integer = integer_in<std::int64_t>(cell)) {
      part.has_long_integers |=
          *integer > least_rounded_integer || *integer < -least_rounded_integer;
      return *integer;
    }
    widen(&part - parts_.data());
  }
  const std::optional<double> real = real_in(cell, mark);
  const bool may_lose_digits = real && request.keeps_digits &&
                               std::abs(*real) >= least_rounded_integer &&
                               cell.find_first_not_of("+-0123456789") == std::string_view::npos;
  if (may_lose_digits || (!real && !is_missing(cell))) {
    part.holding = Holding::words;
  }
  return std::bit_cast<std::uint64_t>(real.value_or(NAN));
}

void Piece::widen(std::size_t column) {
  Part& part = parts_[column];
  if (part.holding != Holding::integers) {
    return;
  }
  part.holding = part.has_long_integers ? Holding::words : Holding::reals;
  for (std::int64_t row = 0; row < row_count_; ++row) {
    std::uint64_t& bits = numbers_[row * parts_.size() + column];
    bits = std::bit_cast<std::uint64_t>(static_cast<double>(static_cast<std::int64_t>(bits)));
  }
}

}  // namespace frit::formats
