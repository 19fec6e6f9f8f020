#pragma once

namespace frit {

/// Where text is shown. Pictures are drawn to fit it.
struct Screen {
  int columns = 80;
  int rows = 24;
  bool has_colour = false;  ///< ANSI escapes, with 256 colours
};

}  // namespace frit
