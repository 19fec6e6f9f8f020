#pragma once

#include <cstddef>

#include <frit/chart.hpp>

namespace frit::chart {

inline double x_at(const Chart::Series& series, std::size_t position) {
  return series.x.empty() ? static_cast<double>(position) : series.x[position];
}

}  // namespace frit::chart
