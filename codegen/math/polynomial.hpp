#pragma once

#include <initializer_list>
#include <span>

#include "codegen/builder.hpp"

namespace frit::codegen::math {

/// Coefficients or other constants, in one version for each precision.
struct Numbers {
  std::initializer_list<double> for_float32;
  std::initializer_list<double> for_float64;

  std::span<const double> of(const Value& x) const {
    return x.dtype == float32 ? for_float32 : for_float64;
  }
};

/// The coefficients run from the constant term upwards.
Value polynomial(const Value& x, const Numbers& coefficients);

/// x + x^3 P(x^2).
Value odd_series(const Value& x, const Numbers& coefficients);

/// x - n * (the sum of the terms), one term at a time.
Value subtract_multiple(const Value& x, const Value& n, const Numbers& terms);

/// A number rounded to a multiple of some step.
struct Rounded {
  Value value;
  /// An integer whose low bits count the steps.
  Value steps;
};

/// Rounds x * factor to a multiple of `step`, a power of two.
Rounded round_product(const Value& x, double factor, double step = 1);

/// The polynomial that the low bits of `piece` pick from a table, which holds for each power its
/// coefficient in every piece. It needs AVX-512.
Value piecewise(const Value& x, const Value& piece, const Numbers& pieces);

}  // namespace frit::codegen::math
