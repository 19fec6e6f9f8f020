#include "formats/text/rows.hpp"

#include <csv.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "ir/error.hpp"

namespace frit::formats {
namespace {

// libcsv's buffer grows by this much at a time.
constexpr std::size_t cell_block_bytes = 64 << 10;

/// The high bit of each of eight bytes that equals the wanted one.
std::uint64_t places_of(char wanted, const char* bytes) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  constexpr std::uint64_t low_bits = 0x7f * ones;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  word ^= static_cast<std::uint8_t>(wanted) * ones;
  return ~(((word & low_bits) + low_bits) | word | low_bits);
}

bool is_space(char character) {
  return character <= ' ' &&
         (character == ' ' || character == '\t' || character == '\r' || character == '\n');
}

template <unsigned char... Wanted>
int is_byte(unsigned char byte) {
  return ((byte == Wanted) || ...) ? 1 : 0;
}

inline std::string_view trimmed(const char* first, const char* last) {
  while (first != last && is_space(*first)) {
    ++first;
  }
  while (first != last && is_space(last[-1])) {
    --last;
  }
  return {first, last};
}

}  // namespace

void RowReader::FreeParser::operator()(csv_parser* parser) const {
  csv_free(parser);
  delete parser;
}

RowReader::RowReader(Lines lines, Dialect dialect)
    : rest_(lines), dialect_(std::move(dialect)), parser_(new csv_parser) {
  csv_init(parser_.get(), CSV_EMPTY_IS_NULL);
  csv_set_delim(parser_.get(), dialect_.delimiter);
  csv_set_term_func(parser_.get(), dialect_.line_end == '\n' ? is_byte<'\n'> : is_byte<'\r'>);
  csv_set_space_func(parser_.get(),
                     dialect_.line_end == '\n' ? is_byte<' ', '\t', '\r'> : is_byte<' ', '\t'>);
  csv_set_blk_size(parser_.get(), cell_block_bytes);
}

bool RowReader::next() {
  for (follows_empty_row_ = false; !rest_.text.empty(); follows_empty_row_ = true) {
    line_ = rest_.first_number;
    cells_.clear();
    const std::string_view whole = take_line();
    const std::string_view line =
        dialect_.comment.empty() ? whole : whole.substr(0, whole.find(dialect_.comment));
    const bool has_quotes = line.find('"') != std::string_view::npos;
    // libcsv takes one delimiter, and so cannot part cells at tabs as well as at spaces.
    if (dialect_.delimiter == ' ' && (!has_quotes || line.find('\t') != std::string_view::npos)) {
      split_at_spaces(line);
    } else if (!has_quotes) {
      split(line);
    } else {
      parse_quoted(whole);
      return true;
    }
    if (!std::ranges::all_of(cells_, &std::string_view::empty)) {
      return true;
    }
  }
  return false;
}

std::string_view RowReader::take_line() {
  const std::size_t length =
      std::min(rest_.text.find(dialect_.line_end), rest_.text.size() - 1) + 1;
  ++rest_.first_number;
  return std::exchange(rest_.text, rest_.text.substr(length)).substr(0, length);
}

// Without quotes, the cells can stay where they are, which is several times as fast as libcsv.
void RowReader::split(std::string_view line) {
  const char* first = line.begin();
  const auto end_cell = [&](const char* last) {
    const std::string_view cell = trimmed(std::exchange(first, last + 1), last);
    cells_.emplace_back(cell.data(), cell.size());
  };
  const char delimiter = dialect_.delimiter;
  const char* next = first;
  for (; line.end() - next >= 8; next += 8) {
    for (std::uint64_t found = places_of(delimiter, next); found != 0; found &= found - 1) {
      end_cell(next + std::countr_zero(found) / 8);
    }
  }
  for (; next != line.end(); ++next) {
    if (*next == delimiter) {
      end_cell(next);
    }
  }
  cells_.push_back(trimmed(first, line.end()));
}

void RowReader::split_at_spaces(std::string_view line) {
  const auto is_gap = [](char character) { return is_space(character); };  // to be inlined
  for (const char* first = std::ranges::find_if_not(line, is_gap); first != line.end();) {
    const char* last = std::find_if(first, line.end(), is_gap);
    cells_.emplace_back(first, last - first);
    first = std::find_if_not(last, line.end(), is_gap);
  }
}

void RowReader::parse_quoted(std::string_view line) {
  const auto on_cell = [](void* text, std::size_t size, void* self) {
    auto& reader = *static_cast<RowReader*>(self);
    if (text == nullptr && reader.dialect_.delimiter == ' ') {
      return;  // it lies within a run of spaces
    }
    try {
      reader.unquoted_ += std::string_view(static_cast<const char*>(text), size);
      reader.cell_ends_.push_back(reader.unquoted_.size());
    } catch (const std::bad_alloc&) {  // it may not pass through C
      reader.failure_ = std::current_exception();
    }
  };
  const auto on_row = [](int, void* self) { static_cast<RowReader*>(self)->has_row_ended_ = true; };

  const auto feed = [&](std::string_view text) {
    if (csv_parse(parser_.get(), text.data(), text.size(), on_cell, on_row, this) != text.size()) {
      fail("line {}: {}", line_, csv_strerror(csv_error(parser_.get())));
    }
  };

  unquoted_.clear();
  cell_ends_.clear();
  has_row_ended_ = false;
  for (feed(line); !has_row_ended_ && !rest_.text.empty();) {
    feed(take_line());
  }
  feed({&dialect_.line_end, has_row_ended_ ? 0U : 1U});  // the last line may lack its end
  if (!has_row_ended_) {
    throw UnclosedQuote(fmt::format("line {}: a quote is opened and never closed", line_));
  }
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  for (std::size_t first = 0; const std::size_t end : cell_ends_) {
    cells_.emplace_back(unquoted_.data() + first, end - first);
    first = end;
  }
}

}  // namespace frit::formats
