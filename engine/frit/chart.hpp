#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace frit {

/// A picture of some series of numbers. Its text is UTF-8, and is never taken for markup. A point
/// that its axis cannot show, such as NaN or a zero on a log scale, leaves a gap.
struct Chart {
  enum class Kind : std::uint8_t {
    line,       ///< a series joins the points `(x[i], y[i])`; without `x`, they are `(i, y[i])`
    scatter,    ///< the same points, not joined
    histogram,  ///< a series has the counts `y` between the edges `x`, of which there is one more
    bar,        ///< a row for each category, in which each series has a bar of length `y[row]`
  };

  struct Axis {
    std::string label;
    bool is_logarithmic = false;
  };

  struct Series {
    std::string name;  ///< for the legend; may be empty
    std::vector<double> x;
    std::vector<double> y;
  };

  Kind kind = Kind::line;
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<std::string> categories;  ///< of a bar chart
  std::optional<double> reference;      ///< a value of `y` to mark with a line
};

/// A whole SVG file. Points that would fall on the same pixels are drawn once.
std::string to_svg(const Chart& chart);

}  // namespace frit
