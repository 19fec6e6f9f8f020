// Heat spreads through a square plate whose edges are held at zero. However many steps it takes,
// the loop compiles the same few kernels.

#include <cmath>
#include <iostream>
#include <numbers>

#include <frit/frit.hpp>

using namespace frit;

int main() {
  constexpr int points = 129;
  constexpr int steps = 1000;
  constexpr double pi = std::numbers::pi;
  constexpr double spacing = 1.0 / (points - 1);
  constexpr double rate = 0.2;  // the time step over the spacing squared; stable up to 0.25

  const Tensor wave = sin(linspace(0, pi, points));
  const Tensor start = wave(all, newaxis) * wave;
  const Tensor u = start.copy();

  constexpr Slice inner = slice(1, -1);
  constexpr Slice before = slice(_, -2);
  constexpr Slice after = slice(2, _);
  const Counters earlier = counters();
  for (int step = 0; step < steps; ++step) {
    u(inner, inner) += rate * (u(before, inner) + u(after, inner) + u(inner, before) +
                               u(inner, after) - 4 * u(inner, inner));
  }
  const Counters cost = counters() - earlier;

  // This starting shape keeps its form, and decays exponentially.
  const double time = steps * rate * spacing * spacing;
  const auto error = max(abs(u - start * std::exp(-2 * pi * pi * time))).item<double>();
  std::cout << "largest error " << error << " after " << steps << " steps and " << cost.compilations
            << " compilation(s)\n";
  return error < 1e-4 && cost.compilations <= 2 ? 0 : 1;
}
