#include "formats/text/cells.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "ir/printable.hpp"

namespace frit::formats {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view typeset_minus = "\u2212";
constexpr std::array<std::string_view, 4> spaces{" ", "\u00a0", "\u202f", "\u2009"};
constexpr std::size_t most_bytes_shown = 40;

bool skip(std::string_view& text, std::string_view prefix) {
  const bool is_there = text.starts_with(prefix);
  text.remove_prefix(is_there ? prefix.size() : 0);
  return is_there;
}

bool skip_space(std::string_view& text) {
  return std::ranges::any_of(spaces, [&](std::string_view space) { return skip(text, space); });
}

std::string_view take_digits(std::string_view& text) {
  const std::size_t count = std::min(text.find_first_not_of(digits), text.size());
  return std::exchange(text, text.substr(count)).substr(0, count);
}

}  // namespace

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 9> words{"",     "NA",   "N/A",  "n/a", "#N/A",
                                                  "null", "NULL", "None", "<NA>"};
  return std::ranges::find(words, cell) != words.end();
}

std::optional<bool> truth_in(std::string_view cell) {
  if (cell == "True" || cell == "TRUE" || cell == "true") {
    return true;
  }
  return cell == "False" || cell == "FALSE" || cell == "false" ? std::optional(false)
                                                               : std::nullopt;
}

std::optional<std::string> plain_number(std::string_view cell, char mark) {
  while (skip_space(cell)) {
  }
  for (const std::string_view space : spaces) {
    while (cell.ends_with(space)) {
      cell.remove_suffix(space.size());
    }
  }
  cell = without_plus(cell);
  std::string plain = skip(cell, "-") || skip(cell, typeset_minus) ? "-" : "";
  const std::string_view first_group = take_digits(cell);
  plain += first_group;
  const bool may_be_grouped =
      !first_group.empty() && first_group.size() <= 3 && first_group[0] != '0';
  const char separator = other_mark(mark);
  while (may_be_grouped && (skip(cell, {&separator, 1}) || skip(cell, "'") ||
                            skip(cell, "\u2019") || skip_space(cell))) {
    const std::string_view group = take_digits(cell);
    if (group.size() != 3) {
      return std::nullopt;
    }
    plain += group;
  }
  plain += cell;
  return real_in(plain, mark) ? std::optional(plain) : std::nullopt;
}

bool is_comment(std::string_view first_cell, bool is_alone) {
  return first_cell.starts_with("# ") || first_cell.starts_with("##") ||
         (is_alone && first_cell.starts_with('#'));
}

bool is_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos && text.find_first_of("=+-@\t\r\n", first) == first;
}

std::string_view unguarded(std::string_view cell) {
  return cell.substr(cell.starts_with('\'') && is_like_formula(cell) ? 1 : 0);
}

std::string shown(std::string_view cell) {
  std::size_t length = std::min(cell.size(), most_bytes_shown);
  while (length > 0 && length < cell.size() && (cell[length] & 0xc0) == 0x80) {
    --length;
  }
  return fmt::format("'{}{}'", printable(cell.substr(0, length)),
                     length < cell.size() ? "..." : "");
}

}  // namespace frit::formats
