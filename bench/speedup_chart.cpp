// Draws the race's chart. Standard input is {"title": text, "workloads": [names], "speedups":
// {size: [numbers]}}, and standard output is SVG.

#include <exception>
#include <iostream>
#include <nlohmann/json.hpp>

#include <frit/chart.hpp>

int main() try {
  const auto figures = nlohmann::json::parse(std::cin);
  frit::Chart chart{.kind = frit::Chart::Kind::bar,
                    .title = figures.at("title"),
                    .y = {"the fastest peer's time over frit's", true},
                    .categories = figures.at("workloads"),
                    .reference = 1};
  for (const auto& [size, speedups] : figures.at("speedups").items()) {
    chart.series.push_back({.name = size, .y = speedups});
  }
  std::cout << frit::to_svg(chart);
} catch (const std::exception& error) {
  std::cerr << "speedup_chart: " << error.what() << '\n';
  return 1;
}
