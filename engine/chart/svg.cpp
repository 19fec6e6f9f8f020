#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include <frit/chart.hpp>

#include "engine/chart/scale.hpp"
#include "engine/chart/series.hpp"
#include "ir/error.hpp"

namespace frit::chart {
namespace {

// In pixels.
constexpr double plot_width = 600;
constexpr double plot_height = 360;
constexpr double bar_height = 11;
constexpr double line_height = 18;
constexpr double letter_width = 7;

constexpr std::size_t most_marked_points = 40;
// Okabe and Ito's, which colour-blind readers can tell apart.
constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#d55e00",
                             "#cc79a7", "#56b4e9", "#555555"};

struct Point {
  double x = 0;
  double y = 0;
};

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    switch (letter) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      default: result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return result;
}

double width_of(std::string_view text) {
  return letter_width * static_cast<double>(text.size());
}

void check_lengths(const Chart& chart, const Chart::Series& series) {
  const std::size_t count = series.y.size();
  if (chart.kind == Chart::Kind::bar) {
    if (count != chart.categories.size()) {
      fail("a bar chart of {} categories has a series of {} values", chart.categories.size(),
           count);
    }
  } else if (chart.kind == Chart::Kind::histogram) {
    if (series.x.size() != count + 1) {
      fail("a histogram of {} counts needs {} edges, not {}", count, count + 1, series.x.size());
    }
  } else if (!series.x.empty() && series.x.size() != count) {
    fail("a series has {} values of x and {} of y", series.x.size(), count);
  }
}

/// Of each run of points in one column of pixels, the first, the highest, the lowest and the last.
std::vector<Point> thinned(const std::vector<Point>& points) {
  std::vector<Point> kept;
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first, points.end(), [&](Point point) {
      return std::floor(point.x) != std::floor(first->x);
    });
    if (end - first <= 4) {
      kept.insert(kept.end(), first, end);
    } else {
      const auto [top, bottom] = std::ranges::minmax_element(first, end, {}, &Point::y);
      kept.insert(kept.end(), {*first, *std::min(top, bottom), *std::max(top, bottom), end[-1]});
    }
    first = end;
  }
  return kept;
}

/// Draws with the origin at the top left of the plot; the labels lie around it.
class Drawing {
public:
  explicit Drawing(const Chart& chart)
      : chart_(chart), x_(chart.x.is_logarithmic), y_(chart.y.is_logarithmic) {
    for (const Chart::Series& series : chart.series) {
      check_lengths(chart, series);
      for (std::size_t position = 0; position < std::max(series.x.size(), series.y.size());
           ++position) {
        x_.include(x_at(series, position));
      }
      for (const double value : series.y) {
        y_.include(value);
      }
    }
    if (has_rows() || chart.kind == Chart::Kind::histogram) {
      y_.include(0);
    }
    if (chart.reference) {
      y_.include(*chart.reference);
    }
  }

  std::string finish() && {
    const double left = draw_axes();
    for (std::size_t number = 0; number < chart_.series.size(); ++number) {
      add(R"(<g color="{}" fill="currentColor">)", colours[number % colours.size()]);
      draw_series(number);
      add("</g>");
    }
    if (chart_.reference && y_.can_show(*chart_.reference)) {
      draw_rule(y_.fraction(*chart_.reference), has_rows(),
                R"(stroke="#000" stroke-dasharray="4")");
    }
    const double right = std::max(draw_legend(), width_of(chart_.title) * 1.2) + line_height;
    const double top = (chart_.title.empty() ? 1 : 2.5) * line_height;
    draw_text({0, -line_height}, chart_.title, R"(font-size="14" font-weight="bold")");
    const double legend_height = line_height * static_cast<double>(chart_.series.size());
    const double bottom = std::max(height() + 3 * line_height, legend_height);

    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
        R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="sans-serif" font-size="12">)"
        "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
        "<g transform=\"translate({2:.0f} {3:.0f})\">\n{4}</g>\n</svg>\n",
        left + right, top + bottom, left, top, body_);
  }

private:
  bool has_rows() const { return chart_.kind == Chart::Kind::bar; }
  double row_height() const { return bar_height * static_cast<double>(chart_.series.size()) + 6; }
  double height() const {
    return has_rows() ? row_height() * static_cast<double>(chart_.categories.size()) : plot_height;
  }
  /// Where bars start, as a fraction of the axis.
  double base() const {
    const double value = y_.can_show(0) ? 0 : chart_.reference.value_or(0);
    return y_.can_show(value) ? y_.fraction(value) : 0;
  }
  Point place(double x, double y) const {
    return {x_.fraction(x) * plot_width, (1 - y_.fraction(y)) * plot_height};
  }

  template <class... Arguments>
  void add(fmt::format_string<Arguments...> element, Arguments&&... arguments) {
    body_ += fmt::format(element, std::forward<Arguments>(arguments)...);
    body_ += '\n';
  }

  void draw_text(Point at, std::string_view text, std::string_view style = "") {
    if (!text.empty()) {
      add(R"(<text x="{:.1f}" y="{:.1f}" dy="4" {}>{}</text>)", at.x, at.y, style, escaped(text));
    }
  }

  void draw_box(Point corner, Point opposite, std::string_view style = "") {
    add(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}/>)",
        std::min(corner.x, opposite.x), std::min(corner.y, opposite.y),
        std::abs(corner.x - opposite.x), std::abs(corner.y - opposite.y), style);
  }

  void draw_rule(double fraction, bool is_upright, std::string_view style) {
    if (is_upright) {
      add(R"(<path d="M{:.1f} 0v{:.1f}" {}/>)", fraction * plot_width, height(), style);
    } else {
      add(R"(<path d="M0 {:.1f}h{:.1f}" {}/>)", (1 - fraction) * height(), plot_width, style);
    }
  }

  /// Returns the room that the labels take on the left.
  double draw_axes() {
    constexpr std::string_view grid = R"(stroke="#ddd")";
    constexpr std::string_view centred = R"(text-anchor="middle")";
    Scale& across = has_rows() ? y_ : x_;
    for (const Scale::Tick& tick : across.round_out()) {
      draw_rule(across.fraction(tick.value), true, grid);
      draw_text({across.fraction(tick.value) * plot_width, height() + 12}, tick.label, centred);
    }
    draw_text({plot_width / 2, height() + 2 * line_height},
              (has_rows() ? chart_.y : chart_.x).label, centred);

    double widest = 0;
    const auto draw_left_label = [&](double y, const std::string& label) {
      draw_text({-6, y}, label, R"(text-anchor="end")");
      widest = std::max(widest, width_of(label));
    };
    if (has_rows()) {
      for (std::size_t row = 0; row < chart_.categories.size(); ++row) {
        draw_left_label((static_cast<double>(row) + 0.5) * row_height(), chart_.categories[row]);
      }
    } else {
      for (const Scale::Tick& tick : y_.round_out()) {
        draw_rule(y_.fraction(tick.value), false, grid);
        draw_left_label((1 - y_.fraction(tick.value)) * height(), tick.label);
      }
    }
    draw_text({-height() / 2, -widest - line_height}, (has_rows() ? chart_.x : chart_.y).label,
              R"svg(text-anchor="middle" transform="rotate(-90)")svg");
    draw_box({0, 0}, {plot_width, height()}, R"(fill="none" stroke="#888")");
    return widest + 2 * line_height;
  }

  /// Returns how far to the right it reaches.
  double draw_legend() {
    double right = plot_width + line_height;
    Point at{plot_width + 2 * line_height, line_height / 2};
    for (std::size_t number = 0; number < chart_.series.size(); ++number) {
      const std::string& name = chart_.series[number].name;
      if (!name.empty()) {
        draw_box({at.x - 15, at.y - 5}, {at.x - 5, at.y + 5},
                 fmt::format(R"(fill="{}")", colours[number % colours.size()]));
        draw_text(at, name);
        right = std::max(right, at.x + width_of(name));
        at.y += line_height;
      }
    }
    return right;
  }

  void draw_series(std::size_t number) {
    const Chart::Series& series = chart_.series[number];
    if (has_rows()) {
      draw_bars(series, 3 + bar_height * static_cast<double>(number));
    } else if (chart_.kind == Chart::Kind::histogram) {
      draw_bins(series);
    } else {
      draw_points(series);
    }
  }

  void draw_bars(const Chart::Series& series, double top) {
    for (const double value : series.y) {
      if (y_.can_show(value)) {
        draw_box({base() * plot_width, top}, {y_.fraction(value) * plot_width, top + bar_height});
      }
      top += row_height();
    }
  }

  void draw_bins(const Chart::Series& series) {
    const double floor = (1 - base()) * plot_height;
    std::vector<Point> outline;
    for (std::size_t bin = 0; bin < series.y.size(); ++bin) {
      if (x_.can_show(series.x[bin]) && x_.can_show(series.x[bin + 1])) {
        const double top = y_.can_show(series.y[bin]) ? place(1, series.y[bin]).y : floor;
        const double left = place(series.x[bin], 1).x;
        const double right = place(series.x[bin + 1], 1).x;
        outline.insert(outline.end(), {{left, floor}, {left, top}, {right, top}, {right, floor}});
      }
    }
    draw_line(outline, R"(fill-opacity="0.6")");
  }

  void draw_points(const Chart::Series& series) {
    const bool is_joined = chart_.kind == Chart::Kind::line;
    const auto columns = static_cast<std::size_t>(plot_width) + 1;
    std::vector<bool> is_marked(columns * (static_cast<std::size_t>(plot_height) + 1));
    std::vector<Point> run;
    const auto mark = [&](Point point) {
      const std::size_t pixel = std::lround(point.y) * columns + std::lround(point.x);
      if (!is_marked[pixel]) {
        is_marked[pixel] = true;
        add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5"/>)", point.x, point.y);
      }
    };
    const auto end_run = [&] {
      if (!is_joined || run.size() == 1 || series.y.size() <= most_marked_points) {
        std::ranges::for_each(run, mark);
      }
      if (is_joined) {
        draw_line(run, R"(fill="none" stroke-width="1.5")");
      }
      run.clear();
    };
    for (std::size_t position = 0; position < series.y.size(); ++position) {
      const double x = x_at(series, position);
      if (x_.can_show(x) && y_.can_show(series.y[position])) {
        run.push_back(place(x, series.y[position]));
      } else {
        end_run();
      }
    }
    end_run();
  }

  void draw_line(const std::vector<Point>& points, std::string_view style) {
    if (points.size() > 1) {
      std::string list;
      for (const Point& point : thinned(points)) {
        list += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
      }
      add(R"(<polyline points="{}" stroke="currentColor" stroke-linejoin="round" {}/>)", list,
          style);
    }
  }

  const Chart& chart_;
  Scale x_;
  Scale y_;
  std::string body_;
};

}  // namespace
}  // namespace frit::chart

std::string frit::to_svg(const Chart& chart) {
  return chart::Drawing(chart).finish();
}
