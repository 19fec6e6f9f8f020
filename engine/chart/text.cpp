#include "engine/chart/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include <frit/joining.hpp>
#include <frit/views.hpp>

#include "engine/chart/scale.hpp"
#include "engine/chart/series.hpp"

namespace frit::chart {
namespace {

constexpr int most_columns = 100;
constexpr int most_plot_rows = 16;
constexpr std::array series_colours{33, 214, 36, 202, 175, 117, 245};
constexpr std::string_view plain = "\x1b[0m";

std::string repeated(std::string_view text, int count) {
  std::string result;
  for (; count > 0; --count) {
    result += text;
  }
  return result;
}

std::string in_colour(const Screen& screen, std::size_t series, const std::string& text) {
  const int colour = series_colours[series % series_colours.size()];
  return screen.has_colour ? fmt::format("\x1b[38;5;{}m{}{}", colour, text, plain) : text;
}

/// The text on a line of its own, with nothing in it that a terminal would obey.
std::string caption(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, ' ');
  return text.empty() ? "" : text + "\n";
}

/// Characters of two dots by four, with the origin at the bottom left.
class Canvas {
public:
  /// From 0 to 1 along each side.
  struct Point {
    double x;
    double y;
  };

  Canvas(int columns, int rows)
      : columns_(columns), rows_(rows), cells_(std::size_t{1} * columns * rows) {}

  int column_of(double x) const { return dot_of(x, 2 * columns_) / 2; }
  int row_of(double y) const { return dot_of(1 - y, 4 * rows_) / 4; }

  void draw_line(Point from, Point to, std::size_t series) {
    const double steps = std::ceil(std::max(
        {std::abs(to.x - from.x) * 2 * columns_, std::abs(to.y - from.y) * 4 * rows_, 1.0}));
    for (int step = 0; step <= steps; ++step) {
      draw_dot({std::lerp(from.x, to.x, step / steps), std::lerp(from.y, to.y, step / steps)},
               series);
    }
  }

  std::string row_text(int row, const Screen& screen) const {
    std::string text;
    for (int column = 0; column < columns_; ++column) {
      const auto [dots, series] = cells_[row * columns_ + column];
      // U+2800 plus the dots, in UTF-8.
      const std::string braille{'\xe2', static_cast<char>(0xa0 | dots >> 6),
                                static_cast<char>(0x80 | (dots & 0x3f))};
      text += dots != 0 ? in_colour(screen, series, braille) : " ";
    }
    return text.substr(0, text.find_last_not_of(' ') + 1);
  }

private:
  struct Cell {
    int dots = 0;
    std::size_t series = 0;
  };

  static int dot_of(double fraction, int dots) {
    return std::clamp(static_cast<int>(std::lround(fraction * (dots - 1))), 0, dots - 1);
  }

  void draw_dot(Point point, std::size_t series) {
    constexpr std::array bits{0x01, 0x02, 0x04, 0x40, 0x08, 0x10, 0x20, 0x80};  // down each column
    Cell& cell = cells_[row_of(point.y) * columns_ + column_of(point.x)];
    cell.dots |= bits[dot_of(point.x, 2 * columns_) % 2 * 4 + dot_of(1 - point.y, 4 * rows_) % 4];
    cell.series = series;
  }

  int columns_;
  int rows_;
  std::vector<Cell> cells_;
};

void draw_series(const Chart& chart, const Scale& x, const Scale& y, Canvas& canvas) {
  for (std::size_t number = 0; number < chart.series.size(); ++number) {
    const Chart::Series& series = chart.series[number];
    Canvas::Point previous{};
    bool is_joined = false;
    for (std::size_t position = 0; position < series.y.size(); ++position) {
      if (!x.can_show(x_at(series, position)) || !y.can_show(series.y[position])) {
        is_joined = false;
        continue;
      }
      const Canvas::Point point{x.fraction(x_at(series, position)), y.fraction(series.y[position])};
      canvas.draw_line(is_joined ? previous : point, point, number);
      previous = point;
      is_joined = chart.kind == Chart::Kind::line;
    }
  }
}

std::string points_text(const Chart& chart, const Screen& screen) {
  Scale x(chart.x.is_logarithmic);
  Scale y(chart.y.is_logarithmic);
  for (const Chart::Series& series : chart.series) {
    for (std::size_t position = 0; position < series.y.size(); ++position) {
      x.include(x_at(series, position));
      y.include(series.y[position]);
    }
  }
  const std::vector<Scale::Tick> x_ticks = x.round_out();
  const std::vector<Scale::Tick> y_ticks = y.round_out();
  int margin = 0;
  for (const Scale::Tick& tick : y_ticks) {
    margin = std::max(margin, static_cast<int>(tick.label.size()));
  }
  const int columns = std::max(8, std::min(screen.columns, most_columns) - margin - 2 -
                                      static_cast<int>(x_ticks.back().label.size()));
  const int rows = std::clamp(screen.rows - 6, 4, most_plot_rows);
  Canvas canvas(columns, rows);
  draw_series(chart, x, y, canvas);

  std::vector<std::string> labels(rows);
  for (const Scale::Tick& tick : y_ticks) {
    labels[canvas.row_of(y.fraction(tick.value))] = tick.label;
  }
  std::string text = caption(chart.y.label);
  for (int row = 0; row < rows; ++row) {
    text += fmt::format("{:>{}} {}{}\n", labels[row], margin, labels[row].empty() ? "│" : "┤",
                        canvas.row_text(row, screen));
  }

  std::string rule = std::string(margin + 1, ' ') + "└";
  std::string numbers;
  int ruled = 0;
  for (const Scale::Tick& tick : x_ticks) {
    const int column = canvas.column_of(x.fraction(tick.value));
    const std::ptrdiff_t start = margin + 2 + column - std::ssize(tick.label) / 2;
    if (start > std::ssize(numbers)) {
      numbers.append(start - numbers.size(), ' ') += tick.label;
      rule += repeated("─", column - std::exchange(ruled, column + 1)) + "┬";
    }
  }
  return text + rule + repeated("─", columns - ruled) + "\n" + numbers + "\n" +
         caption(chart.x.label);
}

/// Decimals enough to tell the edges apart, and no more than they need.
std::vector<std::string> edge_labels(const std::vector<double>& edges) {
  double narrowest = HUGE_VAL;
  for (std::size_t edge = 1; edge < edges.size(); ++edge) {
    narrowest =
        std::min(narrowest, edges[edge] > edges[edge - 1] ? edges[edge] - edges[edge - 1] : 1);
  }
  const double size = std::max({std::abs(edges.front()), std::abs(edges.back()), narrowest});
  const bool are_whole = std::ranges::all_of(edges, [](double x) { return x == std::trunc(x); });
  const double finest = std::floor(std::log10(narrowest)) - 1;
  std::vector<std::string> labels;
  labels.reserve(edges.size());
  for (const double edge : edges) {
    labels.push_back(
        size >= 1e-3 && size < 1e9
            ? fmt::format("{:.{}f}", edge, are_whole ? 0 : static_cast<int>(std::max(0.0, -finest)))
            : fmt::format("{:.{}e}", edge,
                          static_cast<int>(std::fmin(std::log10(size) - finest, 16))));
  }
  return labels;
}

std::string histogram_text(const Chart& chart, const Screen& screen) {
  constexpr std::array eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const Chart::Series& series = chart.series.at(0);
  const std::vector<std::string> edges = edge_labels(series.x);
  const std::size_t edge_width = std::ranges::max(edges, {}, &std::string::size).size();
  const double tallest = std::max(std::ranges::max(series.y), 1.0);
  const std::size_t count_width = fmt::format("{:.0f}", tallest).size();
  const int room = std::max(8, std::min(screen.columns, most_columns) -
                                   static_cast<int>(2 * edge_width + count_width) - 8);
  std::string text = caption(chart.x.label);
  for (std::size_t bin = 0; bin < series.y.size(); ++bin) {
    const auto length = static_cast<int>(std::ceil(series.y[bin] / tallest * room * 8));
    const std::string bar = repeated("█", length / 8) + eighths[length % 8];
    text += fmt::format("{:>{}} to {:>{}}  {:{}.0f}{}\n", edges[bin], edge_width, edges[bin + 1],
                        edge_width, series.y[bin], count_width,
                        bar.empty() ? "" : " " + in_colour(screen, 0, bar));
  }
  return text;
}

/// The nearest of the terminal's 24 grays, or of its cube of 6 levels to a channel.
int palette_colour(int red, int green, int blue) {
  if (red == green && green == blue && red > 3 && red < 247) {
    return 232 + std::min((red - 3) / 10, 23);
  }
  const auto level = [](int value) { return value < 48 ? 0 : std::max(1, (value - 35) / 40); };
  return 16 + 36 * level(red) + 6 * level(green) + level(blue);
}

}  // namespace

std::string to_text(const Chart& chart, const Screen& screen) {
  return caption(chart.title) + (chart.kind == Chart::Kind::histogram
                                     ? histogram_text(chart, screen)
                                     : points_text(chart, screen));
}

// A character is two pixels tall.
Tensor fitted_to(const Screen& screen, Tensor image) {
  constexpr double most_zoom = 4;
  const double zoom = std::min({most_zoom, static_cast<double>(screen.columns - 1) / image.shape(1),
                                2.0 * std::max(screen.rows - 3, 1) / image.shape(0)});
  if (zoom < 1) {
    const auto step = static_cast<std::int64_t>(std::ceil(1 / zoom));
    const auto spread = [&](int axis) {
      return slice((image.shape(axis) - 1) % step / 2, _, step);
    };
    return image(spread(0), spread(1)).copy();
  }
  for (const int axis : {0, 1}) {
    image = repeat(std::move(image), static_cast<std::int64_t>(zoom), axis);
  }
  return image;
}

std::string to_text(const Tensor& pixels, const Screen& screen) {
  constexpr std::string_view shades = " .:-=+*#%@";
  const std::int64_t rows = pixels.shape(0);
  const std::int64_t columns = pixels.shape(1);
  const std::vector<int> values =
      broadcast_to(reshape(pixels, {rows, columns, -1}), {rows, columns, 3}).to_vector<int>();
  std::string text;
  for (std::int64_t row = 0; row < rows; row += 2) {
    for (std::int64_t column = 0; column < columns; ++column) {
      const int* top = &values[3 * (row * columns + column)];
      const int* bottom = row + 1 < rows ? top + 3 * columns : top;
      if (screen.has_colour) {
        text += fmt::format("\x1b[38;5;{};48;5;{}m▀", palette_colour(top[0], top[1], top[2]),
                            palette_colour(bottom[0], bottom[1], bottom[2]));
      } else {
        const int total = top[0] + top[1] + top[2] + bottom[0] + bottom[1] + bottom[2];
        text += shades[total * shades.size() / (6 * 255 + 1)];
      }
    }
    text += fmt::format("{}\n", screen.has_colour ? plain : "");
  }
  return text;
}

}  // namespace frit::chart
