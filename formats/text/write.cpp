#include <csv.h>
#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cctype>

#include <frit/creation.hpp>
#include <frit/parallel.hpp>

#include "formats/formats.hpp"
#include "formats/text/cells.hpp"
#include "ir/error.hpp"

namespace frit::formats {
namespace {

// So many cells are computed at a time, which bounds the memory that a file of any length takes.
constexpr std::int64_t cells_per_batch = 1 << 20;
constexpr std::int64_t cells_per_task = 1 << 14;

std::string cell_of(std::string_view text, char delimiter) {
  std::string cell = (is_like_formula(text) ? "'" : "") + std::string(text);
  // Any of these may be taken for the delimiter, by frit or by a spreadsheet.
  const bool is_plain =
      !cell.empty() && cell.front() != ' ' && cell.back() != ' ' && cell.front() != '#' &&
      cell.find_first_of(std::string("\",;|\t\r\n") + delimiter) == std::string::npos;
  if (is_plain) {
    return cell;
  }
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  return quoted;
}

/// Neighbouring columns of one kind: a matrix of numbers, or a vector of codes of words.
struct Block {
  Tensor values;
  std::optional<std::vector<std::string>> cells;  ///< for each word

  Block(const Column& column, char delimiter) {
    const auto* words = std::get_if<TextColumn>(&column);
    values = words != nullptr ? words->codes() : std::get<Tensor>(column);
    if (values.ndim() > 2 || is_complex(values.dtype())) {
      fail("a table of text holds a matrix of real numbers, not {} with shape {}",
           name(values.dtype()), to_string(values.shape()));
    }
    values = values.ndim() == 2 ? values : reshape(values, {values.size(), 1});
    if (words != nullptr) {
      cells.emplace();
      for (const std::string& word : words->words()) {
        cells->push_back(cell_of(word, delimiter));
      }
    }
  }

  /// Some rows, with elements of 64 bits. A narrow float gets all the digits of its float64, which
  /// is what readers take it for.
  Tensor widened(std::int64_t first, std::int64_t last) const {
    const DType dtype = values.dtype();
    return full({last - first, values.shape(1)}, values(slice(first, last)),
                is_float(dtype)    ? float64
                : is_signed(dtype) ? int64
                                   : uint64);
  }

  void append(std::string& text, std::uint64_t bits) const {
    if (cells) {
      text += cells->at(bits);
      return;
    }
    if (values.dtype() == bool_) {
      text += bits != 0 ? "True" : "False";
      return;
    }
    std::array<char, 32> digits{};
    char* end =
        is_float(values.dtype())
            ? fmt::format_to(digits.data(), FMT_COMPILE("{}"), std::bit_cast<double>(bits))
        : is_signed(values.dtype())
            ? fmt::format_to(digits.data(), FMT_COMPILE("{}"), std::bit_cast<std::int64_t>(bits))
            : fmt::format_to(digits.data(), FMT_COMPILE("{}"), bits);
    text.append(digits.data(), end);
    if (is_float(values.dtype()) && std::all_of(digits.data() + 1, end, isdigit)) {
      text += ".0";
    }
  }
};

void write_batch(Sink& sink, const std::vector<Block>& blocks, const Interval& rows,
                 char delimiter) {
  std::vector<Tensor> batch;
  std::vector<std::pair<const std::uint64_t*, std::int64_t>> elements;  // and how many in a row
  for (const Block& block : blocks) {
    batch.push_back(block.widened(rows.begin, rows.end));
    elements.emplace_back(static_cast<const std::uint64_t*>(batch.back().raw_data()),
                          block.values.shape(1));
  }
  const std::int64_t height = rows.end - rows.begin;
  std::vector<std::string> texts((height + rows.grain - 1) / rows.grain);
  parallel_for({0, std::ssize(texts), 1}, [&](std::int64_t task) {
    std::string text;
    for (std::int64_t row = task * rows.grain; row < std::min(height, (task + 1) * rows.grain);
         ++row) {
      for (std::size_t block = 0; block < blocks.size(); ++block) {
        const auto [first, width] = elements[block];
        for (const std::uint64_t bits : std::span(first + row * width, width)) {
          blocks[block].append(text, bits);
          text += delimiter;
        }
      }
      text.back() = '\n';
    }
    texts[task] = std::move(text);
  });
  for (const std::string& text : texts) {
    sink.write(text);
  }
}

}  // namespace

void write_text(Sink& sink, const FileContents& contents, char delimiter) {
  if (std::isalnum(static_cast<unsigned char>(delimiter)) != 0 ||
      std::string_view(".+-\"\r\n").find(delimiter) != std::string_view::npos) {
    fail("the delimiter cannot be part of a number, a quote or the end of a line");
  }
  std::vector<Block> blocks;
  if (const Table* given = std::get_if<Table>(&contents)) {
    Table table;  // which checks that an archive's arrays are columns
    std::string header;
    for (const auto& [name, column] : given->entries()) {
      table.set(name, column);
      blocks.emplace_back(column, delimiter);
      header +=
          cell_of(name, delimiter) + (&name == &given->entries().back().name ? '\n' : delimiter);
    }
    sink.write(header);
  } else {
    blocks.emplace_back(as_archive(contents).entries()[0].column, delimiter);
  }

  const std::int64_t width = blocks.size() == 1 ? blocks[0].values.shape(1) : std::ssize(blocks);
  const std::int64_t height = width == 0 ? 0 : blocks[0].values.shape(0);
  for (std::int64_t first = 0; first < height;) {
    const std::int64_t last = std::min(height, first + 1 + cells_per_batch / width);
    write_batch(sink, blocks, {first, last, 1 + cells_per_task / width}, delimiter);
    first = last;
  }
}

}  // namespace frit::formats
