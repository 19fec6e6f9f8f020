#include "engine/benchmark/agreement.hpp"

#include <algorithm>

#include <frit/elementwise.hpp>
#include <frit/io.hpp>
#include <frit/reductions.hpp>
#include <frit/statistics.hpp>
#include <frit/views.hpp>

#include "ir/error.hpp"

namespace frit::bench {
namespace {

/// Wide enough for another order of summation, or another library's math functions.
double usual_tolerance(DType dtype) {
  if (!is_inexact(dtype)) {
    return 0;
  }
  return is_narrow_float(dtype) ? 2e-2 : real_dtype(dtype) == float32 ? 1e-4 : 1e-9;
}

Tensor agreeing_elements(const Tensor& result, const Tensor& expected, double tolerance) {
  if (tolerance == 0) {
    return (result == expected) | (isnan(result) & isnan(expected));
  }
  const DType wide = promote_types(promote_types(result.dtype(), expected.dtype()), float64);
  const Tensor wanted = astype(expected, wide);
  const auto largest = max(where(isfinite(wanted), abs(wanted), 0)).item<double>();
  return isclose(astype(result, wide), wanted, {tolerance, tolerance * largest / 10, true});
}

}  // namespace

void check_agreement(std::span<const Tensor> results, std::span<const Tensor> expected,
                     std::optional<double> tolerance) {
  if (results.size() != expected.size()) {
    fail("it has {} results, not {}", results.size(), expected.size());
  }
  for (std::size_t number = 0; number < results.size(); ++number) {
    const Tensor& result = results[number];
    const Tensor& wanted = expected[number];
    const std::string name = results.size() > 1 ? fmt::format("result {}", number) : "its result";
    if (result.shape() != wanted.shape()) {
      fail("{} has the shape {}, not {}", name, to_string(result.shape()),
           to_string(wanted.shape()));
    }
    if (result.size() == 0) {
      continue;
    }
    const double usual = std::max(usual_tolerance(result.dtype()), usual_tolerance(wanted.dtype()));
    const Tensor agrees = agreeing_elements(result, wanted, tolerance.value_or(usual));
    if (!all(agrees)) {
      const auto first = argmin(agrees).item<std::int64_t>();
      fail("element {} of {} is {}, not {}", first, name, to_string(ravel(result)(first)),
           to_string(ravel(wanted)(first)));
    }
  }
}

}  // namespace frit::bench
