#include "engine/chart/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace frit::chart {
namespace {

constexpr double most_intervals = 8;
// Rounding a range outwards must neither overflow nor underflow.
constexpr double largest = 1e300;
constexpr double smallest = 1e-300;

/// The least of 1, 2 or 5 times a power of ten that is at least `value`.
double round_up(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * decade >= value) {
      return multiple * decade;
    }
  }
  return 10 * decade;
}

std::string label_for(double value, int digits) {
  const double size = std::abs(value);
  return fmt::format("{:.{}g}", value, size >= 1 && size < 1e6 ? std::max(digits, 6) : digits);
}

}  // namespace

bool Scale::can_show(double value) const {
  return value <= largest && value >= (is_logarithmic_ ? smallest : -largest);
}

void Scale::include(double value) {
  if (can_show(value)) {
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }
}

std::vector<Scale::Tick> Scale::round_out() {
  if (low_ > high_) {
    low_ = high_ = 1;
  }
  return is_logarithmic_ ? round_out_logarithmic() : round_out_linear();
}

std::vector<Scale::Tick> Scale::round_out_linear() {
  const double size = std::max(std::abs(low_), std::abs(high_));
  if (high_ - low_ <= std::max(size * 1e-13, smallest)) {
    const double margin = size > smallest ? size / 2 : 1;
    low_ -= margin;
    high_ += margin;
  }
  const double step = round_up((high_ - low_) / most_intervals);
  const double first = std::floor(low_ / step);
  const auto steps = static_cast<int>(std::ceil(high_ / step) - first);
  low_ = first * step;
  high_ = (first + steps) * step;

  const int digits = static_cast<int>(std::log10(std::max(-low_, high_) / step)) + 2;
  std::vector<Tick> ticks;
  for (int tick = 0; tick <= steps; ++tick) {
    const double value = (first + tick) * step;
    ticks.push_back({value, label_for(value, digits)});
  }
  return ticks;
}

std::vector<Scale::Tick> Scale::round_out_logarithmic() {
  if (low_ == high_) {
    low_ /= 2;
    high_ = std::min(2 * high_, largest);
  }
  const double decades = std::log10(high_) - std::log10(low_);
  const int stride = std::max(1, static_cast<int>(std::ceil(decades / most_intervals)));
  const std::vector<double> multiples =
      decades <= 3 ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0};

  std::vector<Tick> ticks;
  double decade = std::floor(std::log10(low_));
  decade -= std::pow(10, decade) > low_ ? 1 : 0;  // the logarithm may have been rounded up
  for (; ticks.empty() || ticks.back().value < high_; decade += stride) {
    for (const double multiple : multiples) {
      const double value = std::min(multiple * std::pow(10, decade), largest);
      if (value <= low_) {
        ticks.clear();
      }
      if (ticks.empty() || ticks.back().value < high_) {
        ticks.push_back({value, label_for(value, 1)});
      }
    }
  }
  low_ = ticks.front().value;
  high_ = ticks.back().value;
  return ticks;
}

double Scale::fraction(double value) const {
  const auto place = [&](double x) { return is_logarithmic_ ? std::log(x) : x; };
  // Rounding can leave an end of a narrow range just inside the values.
  return std::clamp((place(value) - place(low_)) / (place(high_) - place(low_)), 0.0, 1.0);
}

}  // namespace frit::chart
