// Reductions, scans and recurrences of your own, on a table of sensor readings with gaps.

#include <cmath>
#include <iostream>
#include <limits>
#include <utility>

#include <frit/frit.hpp>

using namespace frit;

namespace {

constexpr int sensors = 12;
constexpr int readings = 5000;
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

// Two accumulators. The order of the terms does not matter, and saying so makes it faster.
const Fold weighted_mean{
    .start = {0, 0},
    .map = [](Tensor x, Tensor weight) { return std::pair{x * weight, weight}; },
    .combine =
        [](Tensor total, Tensor weight, Tensor next_total, Tensor next_weight) {
          return std::pair{total + next_total, weight + next_weight};
        },
    .finish = [](Tensor total, Tensor weight) { return total / weight; },
    .commutative = true,
};

// Here order matters, and is kept. As a scan, it fills each gap with the reading before it.
const Fold last_known{
    .combine = [](Tensor earlier, Tensor later) { return where(isnan(later), earlier, later); },
};

// The lambda captures the rate, and another rate runs the same kernel.
Tensor moving_average(Tensor x, double rate) {
  const auto step = [rate](Tensor average, Tensor next) {
    return average + rate * (next - average);
  };
  return recur({.step = step}, std::move(x), -1);
}

}  // namespace

int main() {
  const Tensor time = arange(readings);
  const Tensor sensor = arange(sensors)(all, newaxis);
  const Tensor raw =
      where(((time + sensor) % 7 == 6) & (time > 0), missing, sin(0.01 * time) + sensor);

  const Tensor latest = reduce(last_known, raw, -1);
  const Tensor filled = scan(last_known, raw, -1);
  const Tensor level = reduce(weighted_mean, {filled, time}, -1);
  const Tensor smooth = moving_average(filled, 0.1);
  eval(latest, level, smooth);

  // The same with plain loops.
  const auto value = raw.elements<const double, 2>();
  const auto is_near = [](const Tensor& got, double want) {
    return std::abs(got.item<double>() - want) < 1e-9;
  };
  for (int row = 0; row < sensors; ++row) {
    double known = value(row, 0);
    double average = known;
    double total = 0;
    for (int step = 1; step < readings; ++step) {
      known = std::isnan(value(row, step)) ? known : value(row, step);
      average += 0.1 * (known - average);
      total += step * known;
    }
    const double weight = readings * (readings - 1.0) / 2;
    if (!is_near(latest(row), known) || !is_near(level(row), total / weight) ||
        !is_near(smooth(row, -1), average)) {
      std::cerr << "sensor " << row << " is wrong\n";
      return 1;
    }
  }
  std::cout << "weighted means: " << level << "\n";
}
