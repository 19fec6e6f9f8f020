#include "formats/text/pieces.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include <frit/parallel.hpp>

namespace frit::formats {
namespace {

constexpr std::size_t piece_bytes = 512 << 10;

std::int64_t count_of(char wanted, std::string_view text) {
  // A count of one byte, over a block of known length, is what the compiler puts on vectors.
  constexpr std::size_t block = 128;
  std::int64_t total = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t count = 0;
    for (std::size_t next = 0; next < block; ++next) {
      count += text[next] == wanted ? 1 : 0;
    }
    total += count;
  }
  return total + std::ranges::count(text, wanted);
}

}  // namespace

Pieces::Pieces(const Layout& layout, std::optional<std::int64_t> max_rows)
    : layout_(layout), max_rows_(max_rows.value_or(std::numeric_limits<std::int64_t>::max())) {
  const char line_end = layout.dialect.line_end;
  for (Lines rest = layout.data;;) {
    const std::size_t last =
        max_rows ? std::string_view::npos : rest.text.find(line_end, piece_bytes);
    if (last == std::string_view::npos) {
      pieces_.emplace_back(rest);
      return;
    }
    const std::string_view text = rest.text.substr(0, last + 1);
    pieces_.emplace_back(Lines{text, rest.first_number});
    rest = {rest.text.substr(text.size()), rest.first_number + count_of(line_end, text)};
  }
}

void Pieces::read(std::span<ColumnRequest> requests) {
  try {
    read_each(requests);
  } catch (const UnclosedQuote&) {
    // A cut may have fallen within a cell of several lines.
    pieces_.clear();
    pieces_.emplace_back(layout_.data);
    read_each(requests);
  }
  first_rows_ = {0};
  for (const Piece& piece : pieces_) {
    first_rows_.push_back(first_rows_.back() + piece.row_count());
  }
  for (std::size_t column = 0; column < requests.size(); ++column) {
    requests[column].holding = widest(column) == Holding::reals ? widen(column) : widest(column);
  }
}

// The error is that of the earliest piece, whichever thread comes to its own first.
void Pieces::read_each(std::span<const ColumnRequest> requests) {
  std::vector<std::exception_ptr> failures(pieces_.size());
  parallel_for({0, std::ssize(pieces_), 1}, [&](std::int64_t piece) {
    try {
      pieces_[piece].read(layout_, requests, max_rows_);
    } catch (const Error&) {
      failures[piece] = std::current_exception();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
}

Holding Pieces::widest(std::size_t column) {
  Holding holding = Holding::integers;
  for (Piece& piece : pieces_) {
    holding = std::max(holding, piece.part(column).holding);
  }
  return holding;
}

bool Pieces::any_part(std::size_t column, bool Piece::Part::* has) {
  return std::ranges::any_of(pieces_, [&](Piece& piece) { return piece.part(column).*has; });
}

Holding Pieces::widen(std::size_t column) {
  for (Piece& piece : pieces_) {
    piece.widen(column);
  }
  return widest(column);
}

Words Pieces::take_words(std::size_t column) {
  Words all;
  for (Piece& piece : pieces_) {
    all.append(*std::exchange(piece.part(column).words, nullptr));
  }
  return all;
}

void Pieces::store(std::span<void* const> destinations, std::int64_t stride) const {
  parallel_for({0, std::ssize(pieces_), 1}, [&](std::int64_t piece) {
    const std::uint64_t* next = pieces_[piece].numbers();
    const std::int64_t end = first_rows_[piece + 1] * stride;
    for (std::int64_t place = first_rows_[piece] * stride; place < end; place += stride) {
      for (void* destination : destinations) {
        if (destination != nullptr) {
          std::memcpy(static_cast<std::uint64_t*>(destination) + place, next, sizeof *next);
        }
        ++next;
      }
    }
  });
}

}  // namespace frit::formats
