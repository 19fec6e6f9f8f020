// Finds bright discs in a noisy picture: smooth, threshold, clean up, label and measure.

#include <cmath>
#include <iostream>
#include <numbers>

#include <frit/frit.hpp>

using namespace frit;

struct Disc {
  int y;
  int x;
  int radius;
};

Tensor draw(const Disc& disc, const Shape& shape) {
  const Tensor y = arange(shape[0])(all, newaxis) - disc.y;
  const Tensor x = arange(shape[1]) - disc.x;
  return y * y + x * x <= disc.radius * disc.radius;
}

int main() {
  const Shape shape{480, 640};
  const std::vector<Disc> discs{{90, 500, 50}, {200, 120, 80}, {390, 400, 30}};  // from the top

  // A dark picture with a bright speck in about one pixel of twenty, and the discs.
  const Tensor noise = reshape(sin(square(arange(0.0, shape.product()))), shape);
  Tensor picture = astype(where(noise > 0.988, 255, 60 + 40 * noise), uint8);
  for (const Disc& disc : discs) {
    picture = maximum(picture, astype(draw(disc, shape) * 200, uint8));
  }

  const Tensor smooth =
      avg_pool(picture, {3, 3}, {.stride = 1, .padding = 1, .count_padding = false});
  const Tensor brush = draw({3, 3, 3}, {7, 7});
  const Components found = connected_components(opening(smooth > 135, brush), 8);
  std::cout << "areas " << found.areas << "\nboxes\n" << found.boxes << '\n';

  bool is_right = found.count == std::ssize(discs);
  for (int region = 0; is_right && region < found.count; ++region) {
    const auto [y, x, radius] = discs[region];
    const Tensor box = array({y - radius, x - radius, y + radius + 1, x + radius + 1});
    const double area = std::numbers::pi * radius * radius;
    is_right =
        max(abs(found.boxes(region) - box)) <= 2 && abs(found.areas(region) / area - 1) < 0.05;
  }
  return is_right ? 0 : 1;
}
