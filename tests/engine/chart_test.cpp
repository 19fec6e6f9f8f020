#include <doctest/doctest.h>

#include <cmath>
#include <limits>

#include <frit/chart.hpp>
#include <frit/error.hpp>

using namespace frit;

namespace {

bool has(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("a chart places points by its scales") {
  Chart chart{.series = {{.x = {0, 2, 8}, .y = {1, 100, 10000}}}};
  chart.y.is_logarithmic = true;
  CHECK(has(to_svg(chart), R"(points="0.0,360.0 150.0,180.0 600.0,0.0 ")"));
}

TEST_CASE("a bar runs from zero, or on a log scale from the reference") {
  Chart chart{.kind = Chart::Kind::bar, .series = {{.y = {2, 8}}}, .categories = {"a", "b"}};
  CHECK(has(to_svg(chart), R"(<rect x="0.0" y="3.0" width="150.0")"));
  chart.series[0].y = {0.1, 10};
  chart.y.is_logarithmic = true;
  chart.reference = 1;
  CHECK(has(to_svg(chart), R"(<rect x="300.0" y="20.0" width="300.0")"));
}

TEST_CASE("a chart's text stays text") {
  const std::string svg = to_svg({.title = "<b>&\x01", .series = {{.name = "</text>", .y = {1}}}});
  CHECK(has(svg, ">&lt;b&gt;&amp; </text>"));
  CHECK(has(svg, ">&lt;/text&gt;</text>"));
}

TEST_CASE("a chart of awkward numbers has only finite coordinates") {
  constexpr double most = std::numeric_limits<double>::max();
  const std::vector<std::vector<double>> cases{{},
                                               {0},
                                               {5, 5},
                                               {NAN, INFINITY},
                                               {-most, most},
                                               {1e-320, 2e-320},
                                               {1e-299, 1e299},
                                               {1, 1 + 1e-15},
                                               {1e300},
                                               {std::nextafter(1000.0, 0), 1000}};
  for (const std::vector<double>& values : cases) {
    for (const bool is_logarithmic : {false, true}) {
      const std::string svg = to_svg({.y = {"", is_logarithmic}, .series = {{.y = values}}});
      CHECK_FALSE(has(svg, "nan"));
      CHECK_FALSE(has(svg, "inf"));
    }
  }
}

TEST_CASE("a long line keeps its spike and stays small") {
  std::vector<double> values(1'000'000);
  values[123'456] = 8;
  const std::string svg = to_svg({.series = {{.y = values}}});
  CHECK(svg.size() < 50'000);
  CHECK(has(svg, "74.1,0.0 "));
}

TEST_CASE("a chart refuses series of the wrong length") {
  CHECK_THROWS_AS(to_svg({.series = {{.x = {1}, .y = {1, 2}}}}), Error);
  CHECK_THROWS_AS(to_svg({.kind = Chart::Kind::histogram, .series = {{.x = {1}, .y = {1}}}}),
                  Error);
  CHECK_THROWS_AS(to_svg({.kind = Chart::Kind::bar, .series = {{.y = {1}}}}), Error);
}
