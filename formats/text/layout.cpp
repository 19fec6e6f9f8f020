#include "formats/text/layout.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "formats/formats.hpp"
#include "formats/text/cells.hpp"
#include "ir/error.hpp"

namespace frit::formats {
namespace {

constexpr std::size_t most_sampled_rows = 200;
constexpr std::size_t least_sampled_rows = 8;
constexpr std::size_t sampled_bytes = 256 << 10;
// Of two that fit as well, the first is taken: a comma may be a decimal mark.
constexpr std::string_view delimiters = "\t;,|";

bool is_number(std::string_view cell) {
  return plain_number(cell, '.') || plain_number(cell, ',');
}

bool is_word(std::string_view cell) {
  return !is_missing(cell) && !is_number(cell) && !truth_in(cell);
}

struct Row {
  std::vector<std::string> cells;
  std::int64_t line = 0;
  bool follows_empty_row = false;
  Lines from_here;

  /// The cells up to the last that is not empty.
  std::size_t extent() const {
    return std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string::empty)).base() -
           cells.begin();
  }
  bool has_words() const { return std::ranges::any_of(cells, is_word); }
  bool has_numbers() const { return std::ranges::any_of(cells, is_number); }
  bool has_hash() const { return cells[0].starts_with('#'); }
  bool is_comment() const { return formats::is_comment(cells[0], extent() == 1); }
};

using Rows = std::span<const Row>;

std::vector<Row> first_rows(const Lines& lines, const Dialect& dialect) {
  std::vector<Row> rows;
  std::size_t most = most_sampled_rows;
  RowReader reader(lines, dialect);
  try {
    for (Lines before = lines; rows.size() < most && reader.next(); before = reader.rest()) {
      rows.push_back({{reader.cells().begin(), reader.cells().end()},
                      reader.line(),
                      reader.follows_empty_row(),
                      before});
      most += rows.back().has_hash() ? 1 : 0;
      if (rows.size() >= least_sampled_rows &&
          lines.text.size() - before.text.size() > sampled_bytes) {
        break;
      }
    }
  } catch (const UnclosedQuote&) {  // NOLINT(bugprone-empty-catch)
    // The delimiter may be the wrong one. If it is not, reading the rows finds this again.
  }
  return rows;
}

/// The commonest number of cells, and the rows that have it. Of two as common, it is the later.
std::pair<std::size_t, std::size_t> usual_width(Rows rows) {
  std::map<std::size_t, std::size_t> counts;
  std::pair<std::size_t, std::size_t> usual{0, 0};
  const bool have_all_hashes = std::ranges::all_of(rows, &Row::has_hash);
  for (const Row& row : rows) {
    const bool may_be_comment = have_all_hashes ? row.is_comment() : row.has_hash();
    if (!may_be_comment && ++counts[row.cells.size()] >= usual.second) {
      usual = {row.cells.size(), counts[row.cells.size()]};
    }
  }
  return usual;
}

char find_delimiter(const Lines& lines, Dialect dialect, const LoadOptions& options) {
  char best = options.decimal == ',' ? ';' : ',';
  std::size_t best_count = 0;
  for (const char candidate : delimiters) {
    dialect.delimiter = candidate;
    const auto [width, count] = usual_width(first_rows(lines, dialect));
    if (width > 1 && count > best_count && options.decimal != candidate) {
      best = candidate;
      best_count = count;
    }
  }
  // Spaces part numbers, but also the words of one cell.
  dialect.delimiter = ' ';
  const std::vector<Row> rows = first_rows(lines, dialect);
  const auto is_numbers = [](const Row& row) {
    return row.cells.size() > 1 && std::ranges::all_of(row.cells, [](const auto& cell) {
             return real_in(cell, '.').has_value();
           });
  };
  const std::int64_t others = std::ssize(rows) - std::ranges::count_if(rows, &Row::has_hash);
  const bool are_numbers = others > 0 && std::ranges::count_if(rows, is_numbers) * 2 >= others;
  return best_count == 0 && (are_numbers || options.format == "txt") ? ' ' : best;
}

/// Whether the first of two or more rows is a title, in a table of this many columns.
bool is_title(Rows rows, std::size_t width, bool table_has_numbers) {
  const Row& row = rows[0];
  const Row& next = rows[1];
  if (row.is_comment()) {
    return row.cells.size() != width || next.is_comment() || !next.has_numbers();
  }
  // Unless more text stands between it and numbers, it is a header, "#,name", or data, "#f00,red".
  if (row.has_hash()) {
    return row.cells.size() != width ||
           (table_has_numbers && !row.has_numbers() && !next.has_numbers());
  }
  if (!row.has_words()) {
    return false;
  }
  // A row of text is known for a header only by the numbers below it.
  const bool is_next_a_header =
      next.has_words() && !next.has_numbers() && rows.size() > 2 && rows[2].has_numbers();
  if (row.extent() >= width) {
    return is_next_a_header && next.follows_empty_row && !rows[2].follows_empty_row;
  }
  // A header may leave its last columns unnamed, but not half of them.
  return row.cells.size() < width || 2 * row.extent() <= width || is_next_a_header;
}

/// The rows from the header on, or else from the first of the data.
Rows past_title(Rows rows, const Dialect& dialect) {
  const std::size_t cells = usual_width(rows).first;
  if (cells == 0) {  // what seem comments, with nothing else, are values such as "#ff0000"
    return rows;
  }
  std::size_t width = 0;
  for (const Row& row : rows) {
    width = row.cells.size() == cells ? std::max(width, row.extent()) : width;
  }
  const bool has_numbers = std::ranges::any_of(rows, &Row::has_numbers);
  std::size_t first = 0;
  while (first + 1 < rows.size() && is_title(rows.subspan(first), width, has_numbers)) {
    ++first;
  }
  if (first == 0 || !rows[first].has_numbers() || rows[first - 1].has_hash()) {
    return rows.subspan(first);
  }

  // No header follows, so what seemed a title may be one.
  const Row& above = rows[first - 1];
  if (above.cells.size() == cells && above.extent() > 1) {
    return rows.subspan(first - 1);
  }
  if (above.extent() > 1) {
    fail("line {} has {} cells, and line {} has {}; if it is a title, give skiprows={}", above.line,
         above.cells.size(), rows[first].line, rows[first].cells.size(), above.line);
  }
  if (cells == 2 && dialect.delimiter == ',' && !rows[first].has_words() &&
      !rows[first].follows_empty_row) {
    fail(
        "line {} has one name, and line {} has two numbers, or one with a decimal comma; give "
        "decimal=',' or skiprows={}",
        above.line, rows[first].line, above.line);
  }
  return rows.subspan(first);
}

/// As pandas writes a matrix: nothing above its index, and then the columns' positions.
bool counts_columns(const Row& row) {
  for (std::size_t column = 1; column < row.cells.size(); ++column) {
    if (row.cells[column] != std::to_string(column - 1)) {
      return false;
    }
  }
  return row.cells[0].empty();
}

bool is_header(const Row& first, Rows below) {
  if (counts_columns(first) && !below.empty() && below[0].cells[0] == "0") {
    return true;
  }
  if (!first.has_words() || !first.has_numbers()) {
    return first.has_words();
  }
  const bool is_mostly_words =
      std::ranges::count_if(first.cells, is_word) > std::ranges::count_if(first.cells, is_number);
  bool is_like_data = false;
  for (std::size_t column = 0; column < first.cells.size(); ++column) {
    const std::string& cell = first.cells[column];
    const auto has_word = [&](const Row& row) {
      return column < row.cells.size() && is_word(row.cells[column]);
    };
    if (is_word(cell) && !below.empty() && std::ranges::none_of(below, has_word)) {
      if (is_mostly_words) {
        return true;
      }
      is_like_data = false;
      break;
    }
    // A fraction or a date is no name.
    is_like_data =
        is_like_data || (is_word(cell) ? std::isdigit(cell[0] & 0xff) != 0
                                       : is_number(cell) && !integer_in<std::int64_t>(cell));
  }
  if (!is_like_data) {
    fail(
        "line {} could be a header or data, as it has both numbers and text; "
        "give header=True or header=False",
        first.line);
  }
  return false;
}

DecimalMark find_decimal_mark(Rows data, char delimiter) {
  std::int64_t points = 0;
  std::int64_t commas = 0;
  for (const Row& row : data) {
    for (const std::string& cell : row.cells) {
      const bool takes_point = plain_number(cell, '.').has_value();
      const bool takes_comma = plain_number(cell, ',').has_value();
      points += takes_point && !takes_comma ? 1 : 0;
      commas += takes_comma && !takes_point ? 1 : 0;
    }
  }
  const bool is_comma = points == commas ? delimiter == ';' : commas > points;
  return {is_comma ? ',' : '.', points != commas};
}

std::vector<std::string> distinct_names(std::vector<std::string> names) {
  std::set<std::string> taken;
  std::map<std::string, int> repeats;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string given =
        names[column].empty() ? fmt::format("f{}", column) : std::string(unguarded(names[column]));
    for (names[column] = given; !taken.insert(names[column]).second;) {
      names[column] = fmt::format("{}_{}", given, ++repeats[given]);
    }
  }
  return names;
}

/// A position from the end would move with a row's length, so with one, all rows must be as long.
void allow_ragged_rows(Layout& layout, const std::vector<ColumnName>& columns) {
  const auto counts_from_end = [](const ColumnName& column) {
    const auto* position = std::get_if<std::int64_t>(&column);
    return position != nullptr && *position < 0;
  };
  if (std::ranges::none_of(columns, counts_from_end)) {
    layout.is_ragged = true;
    layout.least_width = std::ranges::max(positions_of(columns, layout.names)) + 1;
  }
}

void check_options(const LoadOptions& options) {
  if (options.decimal && options.decimal != '.' && options.decimal != ',') {
    fail("the decimal mark must be '.' or ','");
  }
  if (options.delimiter &&
      std::string_view("\"\r\n").find(*options.delimiter) != std::string::npos) {
    fail("the delimiter cannot be a quote or the end of a line");
  }
  if (options.skip_lines < 0 || options.max_rows.value_or(0) < 0) {
    fail("a count of rows cannot be negative");
  }
}

}  // namespace

Layout find_layout(std::string_view text, const LoadOptions& options) {
  check_options(options);
  Layout layout{.dialect = {.comment = options.comment}, .data = {text}};
  Dialect& dialect = layout.dialect;
  dialect.line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (Lines& rest = layout.data; rest.first_number <= options.skip_lines && !rest.text.empty();) {
    rest.text.remove_prefix(std::min(rest.text.find(dialect.line_end), rest.text.size() - 1) + 1);
    ++rest.first_number;
  }
  dialect.delimiter =
      options.delimiter ? *options.delimiter : find_delimiter(layout.data, dialect, options);

  std::vector<Row> sample = first_rows(layout.data, dialect);
  for (Row& row : sample) {  // as NumPy's savetxt writes a header, "# x y"
    if (dialect.delimiter == ' ' && row.cells[0] == "#" && row.cells.size() > 1) {
      row.cells.erase(row.cells.begin());
      row.cells[0].insert(0, "# ");
    }
  }
  if (sample.empty()) {
    RowReader(layout.data, dialect).next();  // which fails if the cause is an open quote
    return layout;
  }
  Rows rows = options.header == false ? sample : past_title(sample, dialect);
  layout.has_header = options.header ? *options.header : is_header(rows[0], rows.subspan(1));
  layout.data = rows[0].from_here;

  std::vector<std::string> names;
  const std::size_t width = rows[0].cells.size();
  layout.least_width = rows[0].extent();
  if (layout.has_header) {
    names = rows[0].cells;
    names[0].erase(0, names[0].starts_with("# ") ? 2 : 0);
    RowReader header(layout.data, dialect);
    header.next();
    layout.data = header.rest();
    rows = rows.subspan(1);
  }
  rows = rows.first(std::min<std::size_t>(rows.size(), options.max_rows.value_or(rows.size())));
  layout.has_text.resize(width);
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < std::min(row.cells.size(), width); ++column) {
      layout.has_text[column] =
          layout.has_text[column] || (is_word(row.cells[column]) && !row.is_comment());
    }
  }
  names.resize(width);
  layout.names = distinct_names(std::move(names));
  layout.decimal = options.decimal ? DecimalMark{*options.decimal, true}
                                   : find_decimal_mark(rows, dialect.delimiter);
  layout.decimal.takes_groups = !options.is_plain;
  if (options.is_plain && !options.columns.empty()) {
    allow_ragged_rows(layout, options.columns);
  }
  return layout;
}

}  // namespace frit::formats
