#include <algorithm>
#include <array>
#include <cstring>

#include <frit/creation.hpp>
#include <frit/joining.hpp>

#include "formats/formats.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/pieces.hpp"
#include "ir/error.hpp"

namespace frit::formats {
namespace {

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const unsigned char byte : text) {
    bits |= byte;
  }
  return (bits & 0x8080808080808080) == 0;
}

/// NumPy's users write Python's names, and iconv spells a few of the common ones otherwise.
std::string iconv_name(const std::string& encoding) {
  static constexpr std::array<std::pair<std::string_view, const char*>, 5> spellings{
      {{"", "UTF-8"},
       {"utf-8-sig", "UTF-8"},
       {"latin-1", "LATIN1"},
       {"utf-16-le", "UTF-16LE"},
       {"utf-16-be", "UTF-16BE"}}};
  for (const auto& [in_python, in_iconv] : spellings) {
    if (encoding == in_python) {
      return in_iconv;
    }
  }
  return encoding;
}

/// The text in UTF-8, without a byte-order mark. `storage` holds it if it is a copy.
std::string_view as_utf8(std::string_view bytes, std::string encoding, std::string& storage) {
  constexpr std::string_view mark = "\ufeff";
  if (encoding.empty() && has_utf16_mark(bytes)) {
    encoding = "UTF-16";
  }
  try {
    if (!encoding.empty() || !is_ascii(bytes)) {
      bytes = storage = recode(bytes, iconv_name(encoding), "UTF-8");
    }
  } catch (const Error& error) {
    fail("{}; give its encoding, such as encoding='cp1252'", error.what());
  }
  if (bytes.substr(0, sniffed_bytes).find('\0') != std::string_view::npos) {
    fail("it is not text, or needs an encoding, such as encoding='utf-16le'");
  }
  return bytes.substr(bytes.starts_with(mark) ? mark.size() : 0);
}

/// Reads the columns that the options ask for, and decides what each one is.
class TableReader {
public:
  TableReader(const Layout& layout, const LoadOptions& options)
      : layout_(layout), options_(options), pieces_(layout, options.max_rows) {
    is_text_.resize(layout.names.size());
    for (const std::size_t position : positions_of(options.text_columns, layout.names)) {
      is_text_[position] = !options.text_columns.empty();
    }
    for (const std::size_t position : positions_of(options.columns, layout.names)) {
      const Holding holding = is_text_[position] || layout.has_text[position] ? Holding::words
                              : wants_reals()                                 ? Holding::reals
                                                                              : Holding::integers;
      requests_.push_back({position, holding, !wants_reals()});
    }
  }

  FileContents read() && {
    const std::vector<ColumnRequest> first_requests = requests_;
    pieces_.read(requests_);
    bool needs_words = false;
    for (std::size_t column = 0; column < requests_.size(); ++column) {
      Holding& holding = requests_[column].holding;
      // Words know their lines, and so can tell where a number is that the dtype cannot hold.
      if (wants_integers() && (holding == Holding::reals || options_.dtype != int64)) {
        holding = Holding::words;
      }
      needs_words =
          needs_words || (holding == Holding::words && first_requests[column].holding != holding);
    }
    if (needs_words) {
      pieces_.read(requests_);
    }

    width_ = requests_.size();
    while (options_.columns.empty() && width_ > std::max<std::size_t>(layout_.least_width, 1) &&
           !pieces_.any_part(width_ - 1, &Piece::Part::has_values)) {
      --width_;
    }
    if (const std::optional<DType> dtype = layout_.has_header ? std::nullopt : matrix_dtype()) {
      return matrix(*dtype);
    }
    const std::vector<Column> columns = each_column();
    const bool is_matrix = !layout_.has_header && have_common_dtype(columns);
    return is_matrix ? FileContents(stacked(columns)) : table_of(columns);
  }

private:
  bool wants_integers() const { return options_.dtype && is_integer(*options_.dtype); }
  bool wants_reals() const { return options_.dtype && !wants_integers(); }

  /// The dtype in which every column is held, once they are widened, if there is one.
  std::optional<DType> matrix_dtype() {
    Holding widest = Holding::integers;
    bool has_long_integers = false;
    for (std::size_t column = 0; column < width_; ++column) {
      widest = std::max(widest, requests_[column].holding);
      has_long_integers =
          has_long_integers || pieces_.any_part(column, &Piece::Part::has_long_integers);
    }
    if (widest == Holding::words || (widest == Holding::reals && has_long_integers)) {
      return std::nullopt;
    }
    return widest == Holding::reals ? float64 : int64;
  }

  Tensor matrix(DType dtype) {
    const Tensor result = empty({pieces_.row_count(), width_}, dtype);
    auto* first = static_cast<std::uint64_t*>(result.mutable_raw_data());
    std::vector<void*> destinations(requests_.size());
    for (std::size_t column = 0; column < width_; ++column) {
      destinations[column] = first + column;
      if (dtype == float64) {
        pieces_.widen(column);
      }
    }
    pieces_.store(destinations, static_cast<std::int64_t>(width_));
    return result;
  }

  std::vector<Column> each_column() {
    std::vector<Column> columns;
    std::vector<void*> destinations(requests_.size());
    for (std::size_t column = 0; column < width_; ++column) {
      const ColumnRequest& request = requests_[column];
      if (request.holding == Holding::words) {
        columns.push_back(column_of_words(column));
        continue;
      }
      const Tensor numbers =
          empty({pieces_.row_count()}, request.holding == Holding::reals ? float64 : int64);
      destinations[column] = numbers.mutable_raw_data();
      columns.emplace_back(numbers);
    }
    pieces_.store(destinations, 1);
    for (Column& column : columns) {  // now, so that they have a common dtype
      if (Tensor* numbers = std::get_if<Tensor>(&column)) {
        *numbers = asarray(*numbers, options_.dtype);
      }
    }
    return columns;
  }

  Column column_of_words(std::size_t column) {
    const std::size_t position = requests_[column].position;
    const Words words = pieces_.take_words(column);
    try {
      return is_text_[position] ? words.to_text()
                                : words.interpret(layout_.decimal, options_.dtype);
    } catch (const Error& error) {
      fail("in column {}, {}",
           layout_.has_header ? shown(layout_.names[position]) : std::to_string(position + 1),
           error.what());
    }
  }

  /// Whether the columns are numbers that lose no digit side by side.
  static bool have_common_dtype(const std::vector<Column>& columns) {
    const auto is_numbers = [](const Column& one) { return std::holds_alternative<Tensor>(one); };
    const auto is_like_first = [&](const Column& one) {
      return std::get<Tensor>(one).dtype() == std::get<Tensor>(columns[0]).dtype();
    };
    const auto fits_float = [](const Column& one) {
      const auto& x = std::get<Tensor>(one);
      return !is_integer(x.dtype()) || std::ranges::all_of(x.to_vector<double>(), [](double value) {
        return std::abs(value) < least_rounded_integer;
      });
    };
    return std::ranges::all_of(columns, is_numbers) &&
           (std::ranges::all_of(columns, is_like_first) ||
            std::ranges::all_of(columns, fits_float));
  }

  static Tensor stacked(const std::vector<Column>& columns) {
    std::vector<Tensor> vectors;
    vectors.reserve(columns.size());
    for (const Column& column : columns) {
      vectors.push_back(std::get<Tensor>(column));
    }
    return stack(std::move(vectors), 1);
  }

  Table table_of(const std::vector<Column>& columns) const {
    Table table;
    for (std::size_t column = 0; column < width_; ++column) {
      table.set(layout_.names[requests_[column].position], columns[column]);
    }
    return table;
  }

  const Layout& layout_;
  const LoadOptions& options_;
  Pieces pieces_;
  std::vector<bool> is_text_;  ///< by position, as the options ask
  std::vector<ColumnRequest> requests_;
  std::size_t width_ = 0;  ///< the requests that are not for empty columns at the end
};

}  // namespace

FileContents read_text(const Bytes& bytes, const LoadOptions& options) {
  std::string storage;
  const Layout layout = find_layout(as_utf8(bytes.data, options.encoding, storage), options);
  if (layout.names.empty()) {
    if (options.header != false) {
      fail("it has no rows");
    }
    return empty({0, 1}, options.dtype.value_or(float64));
  }
  return TableReader(layout, options).read();
}

}  // namespace frit::formats
