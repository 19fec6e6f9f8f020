#pragma once

#include <string_view>
#include <vector>

#include <frit/op.hpp>
#include <frit/vision.hpp>

// What morphology and pooling share. Axes count from the end, so that batches need no thought.

namespace frit::engine {

/// Refuses a window that is empty or too large, or has more axes than the image.
void check_window(std::string_view function, const Tensor& image, const Shape& window);

/// Refuses an image whose scale or zero point varies along the last `rank` axes.
void check_uniform_scale(std::string_view function, const Quantized& image, int rank);

/// The value that never wins under `minimum` or `maximum`.
Scalar neutral_value(Op op, DType dtype);

/// `pad` for the last axes.
Tensor pad_last(Tensor image, std::vector<Margin> margins, PadMode mode, Scalar fill);

/// A view of `count` places along an axis, from `first` and `step` apart.
Tensor shifted(Tensor x, int axis, std::int64_t first, std::int64_t count, std::int64_t step = 1);

}  // namespace frit::engine
