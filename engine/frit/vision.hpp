#pragma once

#include <cstdint>
#include <optional>

#include <frit/joining.hpp>
#include <frit/quantized.hpp>
#include <frit/tensor.hpp>

// Operations on images. A window or a structuring element lies over the last axes of an image, as
// many as it has, and any axes before those are a batch.

namespace frit {

/// What lies beyond the image. By default nothing does: only its own pixels count.
struct Border {
  std::optional<PadMode> mode;
  Scalar fill = 0;  ///< for `PadMode::constant`
};

// The element's non-zero entries are the neighbourhood, whose centre is at half of each extent,
// rounded down. The element is read at once.

/// The least value in each pixel's neighbourhood.
Tensor erode(Tensor image, const Tensor& element, const Border& border = {});
/// The greatest value in each pixel's mirrored neighbourhood.
Tensor dilate(Tensor image, const Tensor& element, const Border& border = {});
/// Erosion and then dilation, which removes bright specks.
Tensor opening(Tensor image, const Tensor& element, const Border& border = {});
/// Dilation and then erosion, which fills dark holes.
Tensor closing(Tensor image, const Tensor& element, const Border& border = {});

/// Non-maximum suppression of pixels: true where no neighbour is greater.
Tensor local_maxima(Tensor image, const Tensor& element);

/// Each list has one number for all the axes of the window, or one for each.
struct PoolOptions {
  std::optional<Dims> stride;  ///< by default that of windows which just touch
  Dims padding = 0;            ///< on both sides, and at most half the window
  bool count_padding = true;   ///< whether an average takes the padding as zeros, or leaves it out
};

// Windows that would reach past the padding are dropped.
Tensor max_pool(Tensor image, const Shape& window, const PoolOptions& options = {});
/// Integers and bools give float64, as in `mean`.
Tensor avg_pool(Tensor image, const Shape& window, const PoolOptions& options = {});

// A quantized image keeps its scale and zero point, which must not vary along the axes of the
// window. A border's fill is a real number.
Quantized erode(const Quantized& image, const Tensor& element, const Border& border = {});
Quantized dilate(const Quantized& image, const Tensor& element, const Border& border = {});
Quantized opening(const Quantized& image, const Tensor& element, const Border& border = {});
Quantized closing(const Quantized& image, const Tensor& element, const Border& border = {});
Quantized max_pool(const Quantized& image, const Shape& window, const PoolOptions& options = {});
Quantized avg_pool(const Quantized& image, const Shape& window, const PoolOptions& options = {});

struct Components {
  Tensor labels;  ///< int32: 0 for the background, and from 1 in the order that rows are read
  std::int64_t count;
  Tensor areas;  ///< pixels of each, starting with label 1
  Tensor boxes;  ///< a row of top, left, bottom and right for each; the last two are one past it
};

/// The regions of non-zero pixels in a 2-d image, computed at once. Pixels touch along their 4
/// sides, or with a connectivity of 8 at their corners too.
Components connected_components(Tensor image, int connectivity = 4);

/// The positions of the boxes to keep, best first, computed at once. A box is dropped if its
/// intersection over union with a better one that was kept exceeds the threshold. Each is a row of
/// two least coordinates and then two greatest.
Tensor non_max_suppression(Tensor boxes, Tensor scores, double iou_threshold = 0.5,
                           std::optional<std::int64_t> max_count = {});

}  // namespace frit
