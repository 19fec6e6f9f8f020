#pragma once

#include <string>
#include <vector>

#include <frit/io.hpp>

#include "formats/text/rows.hpp"

namespace frit::formats {

struct DecimalMark {
  char mark = '.';
  bool is_certain = false;   ///< it was given, or some number reads only with it
  bool takes_groups = true;  ///< of thousands
};

/// How a table is laid out in its text, as the options say and its first rows show.
struct Layout {
  Dialect dialect;
  DecimalMark decimal;
  bool has_header = false;
  std::vector<std::string> names;  ///< distinct; "f0", "f1" and so on where the file gives none
  std::vector<bool> has_text;      ///< for each column, in those first rows
  /// Columns beyond it are empty in the first row, and may be only delimiters that end each line.
  std::size_t least_width = 0;
  bool is_ragged = false;  ///< whether a row may have any number of cells from `least_width` on
  Lines data;
};

/// Where the text can be read in two ways, it fails, and names the option that decides.
Layout find_layout(std::string_view text, const LoadOptions& options);

}  // namespace frit::formats
