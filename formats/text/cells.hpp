#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What the text of one cell can mean. `mark` is the decimal mark: a point or a comma.
namespace frit::formats {

/// From here on, float64 does not hold every integer.
inline constexpr std::int64_t least_rounded_integer = std::int64_t{1} << 53;

inline std::string_view without_plus(std::string_view cell) {
  return cell.substr(cell.size() > 1 && cell[0] == '+' && cell[1] != '-' ? 1 : 0);
}

/// "-0" is no integer: it would lose its sign.
template <class Integer>
std::optional<Integer> integer_in(std::string_view cell) {
  cell = without_plus(cell);
  Integer number = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
  const bool is_whole = error == std::errc{} && end == cell.end();
  return is_whole && (number != 0 || cell[0] != '-') ? std::optional(number) : std::nullopt;
}

inline std::optional<double> real_in(std::string_view cell, char mark) {
  cell = without_plus(cell);
  double number = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      cell.begin(), cell.end(), number,
      fast_float::parse_options(fast_float::chars_format::general, mark));
  return error != std::errc::invalid_argument && end == cell.end() ? std::optional(number)
                                                                   : std::nullopt;
}

/// Empty, or a word such as "NA".
bool is_missing(std::string_view cell);
std::optional<bool> truth_in(std::string_view cell);

/// The number as `real_in` takes it, if the cell is one as people write them: with thousands in
/// groups, spaces around it or a typesetter's minus.
std::optional<std::string> plain_number(std::string_view cell, char mark);

inline char other_mark(char mark) {
  return mark == '.' ? ',' : '.';
}

/// Whether a row that starts so is a comment. Before other cells, "#" is a name, and "#12" a value.
bool is_comment(std::string_view first_cell, bool is_alone);

/// Whether a spreadsheet would run it, once any leading apostrophes are gone. Such text is written
/// with one more apostrophe, and read with one fewer.
bool is_like_formula(std::string_view text);
std::string_view unguarded(std::string_view cell);

/// For a message: short, in quotes, and without control characters.
std::string shown(std::string_view cell);

}  // namespace frit::formats
