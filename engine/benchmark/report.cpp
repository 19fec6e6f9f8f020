#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include <frit/benchmark_report.hpp>

#include "ir/error.hpp"
#include "ir/printable.hpp"

namespace frit::bench {
namespace {

constexpr double giga = 1e9;
// Runs differ by more than the samples of one run do.
constexpr double least_real_change = 1.03;

using Row = std::vector<std::string>;

/// The first column to the left and the others to the right. No cell can steer a terminal.
std::string aligned(std::vector<Row> rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::max(widths[column], display_width(row[column]));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t column = 1; column < row.size(); ++column) {
      text += fmt::format("  {:>{}}", row[column], widths[column]);
    }
    text += '\n';
  }
  return text;
}

/// To three figures, without an exponent.
std::string rounded(double value) {
  const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.09995 ? 2 : 3;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string in_best_unit(double value, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) {
    value /= 1000;
  }
  return fmt::format("{} {}", unit == units.begin() ? fmt::format("{:.0f}", value) : rounded(value),
                     *unit);
}

std::string duration(double seconds) {
  return seconds == 0 ? "-" : in_best_unit(seconds * giga, {"ns", "us", "ms", "s"});
}

std::string amount(std::int64_t bytes) {
  return in_best_unit(static_cast<double>(bytes), {"B", "kB", "MB", "GB"});
}

std::string rate(double per_second) {
  return per_second == 0 ? "-" : rounded(per_second / giga);
}

std::string threads_text(int count) {
  return fmt::format("{} thread{}", count, count == 1 ? "" : "s");
}

std::string_view name_of(Caches caches) {
  return caches == Caches::warm ? "warm" : "cold";
}

std::string measurements_table(std::span<const Measurement> measurements) {
  std::vector<Row> rows{{"variant", "n", "threads", "compile", "median", "spread", "speed", "GB/s",
                         "Gop/s", "roofline", "limit", "kernels", "temporary"}};
  const Measurement* first = measurements.data();
  for (const Measurement& each : measurements) {
    if (each.size != first->size || each.threads != first->threads) {
      first = &each;
    }
    const double spread = each.upper_quartile_seconds - each.lower_quartile_seconds;
    rows.push_back({each.variant, std::to_string(each.size), std::to_string(each.threads),
                    duration(each.compile_seconds), duration(each.median_seconds),
                    fmt::format("{:.1f}%", 100 * spread / each.median_seconds),
                    rounded(first->median_seconds / each.median_seconds) + "x",
                    rate(each.bytes_per_second()), rate(each.operations_per_second()),
                    fmt::format("{:.0f}%", 100 * each.roofline_share()),
                    each.memory_seconds >= each.arithmetic_seconds ? "memory" : "compute",
                    std::to_string(each.kernels), amount(each.temporary_bytes)});
  }
  return aligned(std::move(rows));
}

std::string bandwidth_table(const Roofline& roofline) {
  std::vector<Row> rows{{threads_text(roofline.threads) + ", GB/s", "read", "write", "copy"}};
  for (const Bandwidth& each : roofline.bandwidths) {
    rows.push_back({amount(each.bytes), rate(each.read), rate(each.write), rate(each.copy)});
  }
  return aligned(std::move(rows));
}

Chart::Series& series_named(Chart& chart, const std::string& name) {
  const auto found = std::ranges::find(chart.series, name, &Chart::Series::name);
  return found != chart.series.end() ? *found : chart.series.emplace_back(Chart::Series{name});
}

void add_point(Chart& chart, std::string_view what, int threads, std::int64_t x,
               double per_second) {
  Chart::Series& series = series_named(chart, fmt::format("{}, {}", what, threads_text(threads)));
  if (series.x.empty() || series.x.back() != static_cast<double>(x)) {
    series.x.push_back(static_cast<double>(x));
    series.y.push_back(per_second / giga);
  }
}

void add_bar(Chart& chart, const std::string& category, int threads, double per_second) {
  const auto row = static_cast<std::size_t>(std::ranges::find(chart.categories, category) -
                                            chart.categories.begin());
  if (row == chart.categories.size()) {
    chart.categories.push_back(category);
  }
  Chart::Series& own = series_named(chart, threads_text(threads));
  for (Chart::Series& series : chart.series) {
    series.y.resize(chart.categories.size());
  }
  own.y[row] = per_second / giga;
}

std::string_view verdict(const Measurement& before, const Measurement& after) {
  if (after.upper_quartile_seconds * least_real_change < before.lower_quartile_seconds) {
    return "faster";
  }
  return after.lower_quartile_seconds > before.upper_quartile_seconds * least_real_change ? "slower"
                                                                                          : "level";
}

}  // namespace

std::string to_table(const Report& report) {
  std::string text =
      report.measurements.empty() ? "" : measurements_table(report.measurements) + "\n";
  std::string summary =
      fmt::format("{}, {} caches; peak float32 arithmetic", report.cpu, name_of(report.caches));
  for (const Roofline& roofline : report.rooflines) {
    text += roofline.bandwidths.empty() ? "" : bandwidth_table(roofline) + "\n";
    summary +=
        fmt::format("{} {} Gop/s on {}", &roofline == report.rooflines.data() ? "" : ",",
                    rate(roofline.float32_operations_per_second), threads_text(roofline.threads));
  }
  text += printable(summary) + "\n";
  for (const std::string& note : report.notes) {
    text += fmt::format("note: {}\n", printable(note));
  }
  return text;
}

Chart to_chart(const Report& report) {
  Chart chart{.title = fmt::format("{}, {} caches", report.cpu, name_of(report.caches)),
              .y = {"GB/s"}};
  if (report.measurements.empty()) {
    chart.x = {"bytes", true};
    for (const Roofline& roofline : report.rooflines) {
      for (const Bandwidth& each : roofline.bandwidths) {
        add_point(chart, "read", roofline.threads, each.bytes, each.read);
        add_point(chart, "write", roofline.threads, each.bytes, each.write);
        add_point(chart, "copy", roofline.threads, each.bytes, each.copy);
      }
    }
    return chart;
  }

  std::vector<Measurement> measurements = report.measurements;
  std::ranges::stable_sort(measurements, {}, &Measurement::size);
  const bool is_sweep = measurements.front().size != measurements.back().size;
  if (is_sweep) {
    chart.x = {"n", true};
    chart.y.is_logarithmic = true;
  } else {
    chart.kind = Chart::Kind::bar;
  }
  for (const Measurement& each : measurements) {
    const double ceiling = static_cast<double>(each.bytes) / each.least_seconds();
    for (const auto& [name, per_second] :
         {std::pair(std::string("roofline"), ceiling), {each.variant, each.bytes_per_second()}}) {
      if (is_sweep) {
        add_point(chart, name, each.threads, each.size, per_second);
      } else {
        add_bar(chart, name, each.threads, per_second);
      }
    }
  }
  return chart;
}

std::string compare(const Report& before, const Report& after) {
  const auto key = [](const Measurement& each) {
    return std::tie(each.variant, each.size, each.threads);
  };
  std::vector<Row> rows{
      {"variant", "n", "threads", "before", "after", "speed", "verdict", "kernels", "temporary"}};
  double sum_of_logarithms = 0;
  for (const Measurement& now : after.measurements) {
    const auto then = std::ranges::find(before.measurements, key(now), key);
    if (then != before.measurements.end()) {
      const double speed = then->median_seconds / now.median_seconds;
      sum_of_logarithms += std::log(speed);
      rows.push_back({now.variant, std::to_string(now.size), std::to_string(now.threads),
                      duration(then->median_seconds), duration(now.median_seconds),
                      rounded(speed) + "x", std::string(verdict(*then, now)),
                      fmt::format("{} to {}", then->kernels, now.kernels),
                      amount(then->temporary_bytes) + " to " + amount(now.temporary_bytes)});
    }
  }
  const std::size_t shared = rows.size() - 1;
  if (shared == 0) {
    fail("the two runs have no variant at the same size and thread count");
  }

  std::string text = aligned(std::move(rows));
  text += fmt::format("\ngeometric mean: {}x\n",
                      rounded(std::exp(sum_of_logarithms / static_cast<double>(shared))));
  if (shared != before.measurements.size() || shared != after.measurements.size()) {
    text += "note: measurements that only one run has are left out\n";
  }
  if (before.cpu != after.cpu || before.caches != after.caches) {
    text += fmt::format("note: before is {} with {} caches, and after is {} with {} ones\n",
                        printable(before.cpu), name_of(before.caches), printable(after.cpu),
                        name_of(after.caches));
  }
  return text;
}

}  // namespace frit::bench
