#pragma once

#include <limits>
#include <string>
#include <vector>

namespace frit::chart {

/// An axis of a chart. It grows to hold the values that it is given, and then places them.
class Scale {
public:
  struct Tick {
    double value = 0;
    std::string label;
  };

  explicit Scale(bool is_logarithmic) : is_logarithmic_(is_logarithmic) {}

  bool can_show(double value) const;
  /// Does nothing with a value that it cannot show.
  void include(double value);
  /// Widens the range to round numbers, and returns some within it. Call it before `fraction`.
  std::vector<Tick> round_out();
  /// 0 at the low end of the range, and 1 at the high end.
  double fraction(double value) const;

private:
  std::vector<Tick> round_out_linear();
  std::vector<Tick> round_out_logarithmic();

  bool is_logarithmic_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

}  // namespace frit::chart
