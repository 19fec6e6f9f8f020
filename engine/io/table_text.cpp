#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <frit/complex.hpp>
#include <frit/table.hpp>

#include "engine/io/number_text.hpp"
#include "ir/printable.hpp"

namespace frit {
namespace {

constexpr std::int64_t most_rows_shown = 20;
constexpr std::int64_t most_columns_shown = 12;
constexpr std::int64_t edge_items = 5;
constexpr std::string_view gap = "...";

using Texts = std::vector<std::string>;

/// The positions to show; if some are left out, they are those after the first `edge_items`.
std::vector<std::int64_t> shown_of(std::int64_t count, std::int64_t most) {
  std::vector<std::int64_t> positions;
  for (std::int64_t next = 0; next < count; ++next) {
    next = count > most && next == edge_items ? count - edge_items : next;
    positions.push_back(next);
  }
  return positions;
}

Texts with_gap(Texts texts, std::int64_t count) {
  if (std::ssize(texts) < count) {
    texts.emplace(texts.begin() + edge_items, gap);
  }
  return texts;
}

Texts cell_texts(const Column& column, const std::vector<std::int64_t>& rows) {
  if (const auto* words = std::get_if<TextColumn>(&column)) {
    Texts texts;
    for (const std::int64_t row : rows) {
      texts.push_back(printable((*words)[row]));
    }
    return texts;
  }
  const auto numbers = [&](const Tensor& x) {
    std::vector<Scalar> values(rows.size());
    std::ranges::transform(rows, values.begin(), [&](std::int64_t row) { return x(row).item(); });
    return values;
  };
  const auto& x = std::get<Tensor>(column);
  if (rows.empty()) {
    return {};
  }
  if (is_complex(x.dtype())) {
    return io::aligned_complex_texts(numbers(real(x)), numbers(imag(x)));
  }
  Texts texts = io::aligned_texts(numbers(x), HUGE_VAL);  // 0.25 and 1250.5 need no exponents
  for (std::string& text : texts) {                       // NumPy pads a fraction with spaces
    std::replace(std::ranges::find(text, '.'), text.end(), ' ', '0');
  }
  return texts;
}

std::string_view type_of(const Column& column) {
  const Tensor* x = std::get_if<Tensor>(&column);
  return x != nullptr ? name(x->dtype()) : "text";
}

std::string archive_text(const Table& archive) {
  const std::size_t count = archive.entries().size();
  std::string text = fmt::format("archive of {} array{}", count, count == 1 ? "" : "s");
  for (const auto& [name, column] : archive.entries()) {
    const Tensor* x = std::get_if<Tensor>(&column);
    text +=
        fmt::format("\n  {}: {} {}", printable(name), type_of(column),
                    to_string((x != nullptr ? *x : std::get<TextColumn>(column).codes()).shape()));
  }
  return text;
}

void add_column(Texts& lines, const Texts& cells, bool is_text) {
  const std::size_t width = display_width(std::ranges::max(cells, {}, display_width));
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const std::string padding(width - display_width(cells[line]), ' ');
    lines[line] += (is_text ? cells[line] + padding : padding + cells[line]) + "  ";
  }
}

}  // namespace

std::string to_string(const TextColumn& column) {
  Texts cells = cell_texts(column, shown_of(column.size(), most_rows_shown));
  for (std::string& cell : cells) {
    cell = fmt::format("'{}'", cell);
  }
  return fmt::format("[{}]", fmt::join(with_gap(std::move(cells), column.size()), " "));
}

std::string to_string(const Table& table) {
  if (table.is_archive()) {
    return archive_text(table);
  }
  const std::int64_t height = table.row_count();
  const std::int64_t width = std::ssize(table.entries());
  const std::vector<std::int64_t> rows = shown_of(height, most_rows_shown);
  Texts lines;
  for (const std::int64_t position : shown_of(width, most_columns_shown)) {
    const auto& [name, column] = table.entries()[position];
    Texts cells = with_gap(cell_texts(column, rows), height);
    cells.insert(cells.begin(), {printable(name), std::string(type_of(column))});
    lines.resize(cells.size());
    if (width > most_columns_shown && position == width - edge_items) {
      add_column(lines, Texts(lines.size(), std::string(gap)), true);
    }
    add_column(lines, cells, std::holds_alternative<TextColumn>(column));
  }
  std::string text;
  for (const std::string& line : lines) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text + fmt::format("[{} row{} x {} column{}]", height, height == 1 ? "" : "s", width,
                            width == 1 ? "" : "s");
}

}  // namespace frit
