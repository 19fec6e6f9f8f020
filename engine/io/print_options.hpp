#pragma once

#include <cstdint>

namespace frit::io {

/// NumPy's, under its names.
struct PrintOptions {
  int precision = 8;              ///< the most digits after the point
  std::int64_t threshold = 1000;  ///< the most elements that are shown in full
  int edgeitems = 3;              ///< the items shown at each end of an abridged axis
  int linewidth = 75;
  bool suppress = false;  ///< small numbers are no reason to use exponents
};

/// Those in force on this thread. They are the defaults, except while a program that has set its
/// own is running.
inline PrintOptions& print_options() {
  static thread_local PrintOptions options;
  return options;
}

}  // namespace frit::io
