#include <algorithm>
#include <cmath>
#include <filesystem>

#include <frit/chart.hpp>
#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/indexing.hpp>
#include <frit/io.hpp>
#include <frit/reductions.hpp>

#include "engine/chart/text.hpp"
#include "engine/io/file.hpp"
#include "engine/language/evaluator.hpp"
#include "engine/language/functions/description.hpp"
#include "engine/language/library.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

using Text = std::optional<std::string>;

constexpr std::int64_t most_points = 10'000'000;
constexpr std::int64_t most_series = 100;
constexpr std::int64_t outline_runs = 2000;  // more than any picture has columns
constexpr std::int64_t shortest_run = 50;    // a line with shorter ones is drawn point by point

Tensor real_values(std::string_view function, Tensor x) {
  if (is_complex(x.dtype())) {
    fail("{} takes real numbers; give it abs(x), real(x) or imag(x)", function);
  }
  if (x.size() == 0) {
    fail("{}: there is nothing to draw in an array of shape {}", function, to_string(x.shape()));
  }
  return astype(std::move(x), float64);
}

/// The least and the greatest of the finite elements; 0 and 1 if there are none.
std::pair<double, double> finite_range(const Tensor& x) {
  const Tensor finite = where(isfinite(x), x, std::nan(""));
  const Tensor low = nanmin(finite);
  const Tensor high = nanmax(finite);
  eval(low, high);
  const std::pair range{low.item().as<double>(), high.item().as<double>()};
  return std::isnan(range.first) ? std::pair{0.0, 1.0} : range;
}

void show(Evaluator& evaluator, const Chart& chart, const Text& file) {
  if (!file) {
    evaluator.print(chart::to_text(chart, evaluator.options().screen()));
    return;
  }
  if (const auto extension = std::filesystem::path(*file).extension();
      extension != ".svg" && extension != ".SVG") {
    fail("cannot draw to '{}': a chart goes to a .svg file", *file);
  }
  const std::string svg = to_svg(chart);
  io::naming_path("draw to", *file, [&] {
    io::OutputFile output(*file);
    output.write(svg);
    output.commit();
  });
}

/// The least and the greatest of each run of a long line, which look the same as all its points.
Chart::Series outline_of(const Tensor& y) {
  const std::int64_t run = y.size() / outline_runs;
  const std::int64_t whole = y.size() / run * run;
  Chart::Series series;
  for (const auto& [first, last] : {std::pair{std::int64_t{0}, whole}, {whole, y.size()}}) {
    if (first == last) {
      continue;
    }
    const Tensor part = y(slice(first, last));
    const Tensor runs =
        reshape(where(isfinite(part), part, std::nan("")), {-1, std::min(run, last - first)});
    const Tensor lows = nanmin(runs, 1);
    const Tensor highs = nanmax(runs, 1);
    eval(lows, highs);
    for (std::int64_t number = 0; number < lows.size(); ++number) {
      series.x.insert(series.x.end(), 2, static_cast<double>(first + number * run));
      series.y.insert(series.y.end(),
                      {lows(number).item().as<double>(), highs(number).item().as<double>()});
    }
  }
  return series;
}

/// A series for each column of `y`.
std::vector<Chart::Series> series_of(std::optional<Tensor> x, Tensor y, Chart::Kind kind) {
  y = real_values("plot", std::move(y));
  if (y.ndim() < 1 || y.ndim() > 2 || y.size() / y.shape(0) > most_series) {
    fail("plot takes a vector, or a matrix of up to {} columns, not shape {}; try imshow",
         most_series, to_string(y.shape()));
  }
  if (x && x->shape() != Shape{y.shape(0)}) {
    fail("plot: x of shape {} does not match y of shape {}", to_string(x->shape()),
         to_string(y.shape()));
  }
  const bool is_outlined =
      !x && kind == Chart::Kind::line && y.shape(0) > shortest_run * outline_runs;
  if (!is_outlined && y.size() > most_points) {
    fail("plot takes at most {} separate points, not {}; take a sample, such as y[::{}]",
         most_points, y.size(), y.size() / most_points + 1);
  }
  const std::vector<double> positions =
      x ? real_values("plot", std::move(*x)).to_vector<double>() : std::vector<double>{};
  std::vector<Chart::Series> series;
  for (std::int64_t column = 0; column < y.size() / y.shape(0); ++column) {
    const Tensor values = y.ndim() == 1 ? y : y(all, column);
    series.push_back(is_outlined ? outline_of(values)
                                 : Chart::Series{"", positions, values.to_vector<double>()});
  }
  return series;
}

template <Chart::Kind kind>
void plot(Evaluator& evaluator, Tensor x, std::optional<Tensor> y, const Text& title,
          const Text& x_label, const Text& y_label, bool log_x, bool log_y, const Text& file) {
  show(evaluator,
       {.kind = kind,
        .title = title.value_or(""),
        .x = {x_label.value_or(""), log_x},
        .y = {y_label.value_or(""), log_y},
        .series =
            y ? series_of(std::move(x), std::move(*y), kind) : series_of({}, std::move(x), kind)},
       file);
}

void hist(Evaluator& evaluator, Tensor x, const Value& bins, const std::optional<Values>& range,
          const Text& title, const Text& x_label, const Text& file) {
  x = real_values("hist", std::move(x));
  if (range && range->size() != 2) {
    fail("hist: range must be a pair, (low, high)");
  }
  const auto count_in_equal_bins = [&] {
    const auto [low, high] =
        range ? std::pair(to<double>(range->front()), to<double>(range->back())) : finite_range(x);
    return histogram(x, to<std::int64_t>(bins), {.range = {{low, high}}});
  };
  const Histogram counted =
      is_single_number(bins) ? count_in_equal_bins() : histogram(x, to<Tensor>(bins));
  if (counted.counts.size() == 0) {
    fail("hist needs at least two edges");
  }
  show(evaluator,
       {.kind = Chart::Kind::histogram,
        .title = title.value_or(""),
        .x = {x_label.value_or("")},
        .y = {"count"},
        .series = {{"", counted.edges.to_vector<double>(), counted.counts.to_vector<double>()}}},
       file);
}

void imshow(Evaluator& evaluator, Tensor image, std::optional<double> vmin,
            std::optional<double> vmax, const Text& file) {
  const Shape shape = image.shape();
  const bool is_colour = shape.size() == 3 && (shape[2] == 3 || shape[2] == 4);
  if (shape.size() != 2 && !is_colour) {
    fail("imshow takes rows by columns, or those by 3 or 4 channels, not shape {}",
         to_string(shape));
  }
  std::pair range{0.0, !is_integer(image.dtype()) ? 1.0
                       : image.dtype() == uint16  ? 65535.0
                                                  : 255.0};
  image = real_values("imshow", is_colour ? image(all, all, slice(_, 3)) : image);
  const Screen screen = evaluator.options().screen();
  if (!file) {
    image = chart::fitted_to(screen, std::move(image));
  }
  if (!is_colour && !(vmin && vmax)) {
    range = finite_range(image);
  }
  const double low = vmin.value_or(range.first);
  const double high = vmax.value_or(range.second);
  const Tensor pixels = astype(rint((image - low) * (high != low ? 255 / (high - low) : 0)), uint8);
  if (file) {
    save(*file, pixels);
  } else {
    evaluator.print(chart::to_text(pixels, screen) +
                    fmt::format("shape {}, from {:.4g} to {:.4g}\n", to_string(shape), low, high));
  }
}

}  // namespace

void add_plots(Library& library) {
  constexpr std::string_view point_parameters =
      "x, y=None, *, title=None, xlabel=None, ylabel=None, logx=False, logy=False, file=None";
  library.add({
      {"builtins.describe", "x, axis=None",
       "in one pass, the count of numbers and of NaNs, and the numbers' min, max, mean and std",
       describe},
      {"builtins.plot", point_parameters,
       "draws a line through the points, or one for each column, here or to a .svg file",
       plot<Chart::Kind::line>},
      {"builtins.scatter", point_parameters, "draws the points, here or to a .svg file",
       plot<Chart::Kind::scatter>},
      {"builtins.hist", "x, bins=10, range=None, *, title=None, xlabel=None, file=None",
       "draws a histogram of the finite elements, here or to a .svg file", hist},
      {"builtins.imshow", "image, *, vmin=None, vmax=None, file=None",
       "draws a matrix in grays, or RGB pixels, here or to an image file", imshow},
  });
}

}  // namespace frit::language
