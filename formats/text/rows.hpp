#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <frit/error.hpp>

struct csv_parser;

namespace frit::formats {

struct Dialect {
  char delimiter = ',';  ///< a space stands for any run of spaces and tabs
  char line_end = '\n';
  std::string comment;
};

/// Whole lines of a file.
struct Lines {
  std::string_view text;
  std::int64_t first_number = 1;
};

/// The text ended between quotes.
struct UnclosedQuote : Error {
  using Error::Error;
};

/// Splits lines into rows of cells, without quotes or the spaces around them. It skips empty rows,
/// and so rows of nothing but delimiters too.
class RowReader {
public:
  RowReader(Lines lines, Dialect dialect);

  /// Whether there was another row.
  bool next();

  /// They last until the next row is read.
  const std::vector<std::string_view>& cells() const { return cells_; }
  /// The number of the row's first line.
  std::int64_t line() const { return line_; }
  bool follows_empty_row() const { return follows_empty_row_; }
  /// The lines after the row.
  const Lines& rest() const { return rest_; }

private:
  struct FreeParser {
    void operator()(csv_parser* parser) const;
  };

  std::string_view take_line();
  void split(std::string_view line);
  void split_at_spaces(std::string_view line);
  void parse_quoted(std::string_view line);

  Lines rest_;
  Dialect dialect_;
  std::vector<std::string_view> cells_;
  std::int64_t line_ = 0;
  bool follows_empty_row_ = false;

  // For rows with quotes.
  std::unique_ptr<csv_parser, FreeParser> parser_;
  std::string unquoted_;
  std::vector<std::size_t> cell_ends_;
  bool has_row_ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace frit::formats
