#include "engine/vision/windows.hpp"

#include <algorithm>

#include "engine/core/axis.hpp"
#include "engine/core/shape.hpp"
#include "engine/reductions/reducing.hpp"
#include "ir/error.hpp"

namespace frit::engine {

void check_window(std::string_view function, const Tensor& image, const Shape& window) {
  if (is_complex(image.dtype())) {
    refuse_complex(image.dtype());
  }
  if (window.empty() || window.size() > image.ndim() || std::ranges::min(window) < 1) {
    fail("{}: a window of shape {} does not suit an image of shape {}", function, to_string(window),
         to_string(image.shape()));
  }
  checked_size(window);
}

void check_uniform_scale(std::string_view function, const Quantized& image, int rank) {
  const Shape shape = broadcast_shapes(image.scale().shape(), image.zero_point().shape());
  if (!std::all_of(shape.end() - std::min(rank, shape.size()), shape.end(),
                   [](std::int64_t extent) { return extent == 1; })) {
    fail("{}: a scale of shape {} varies within a window; dequantize the image first", function,
         to_string(shape));
  }
}

Scalar neutral_value(Op op, DType dtype) {
  return ir::fold_with(op, accumulating_dtype(dtype))->monoid->start[0].cast(dtype);
}

Tensor pad_last(Tensor image, std::vector<Margin> margins, PadMode mode, Scalar fill) {
  if (std::ranges::all_of(margins,
                          [](Margin margin) { return margin.before + margin.after == 0; })) {
    return image;
  }
  margins.insert(margins.begin(), image.ndim() - margins.size(), Margin{});
  return pad(std::move(image), margins, mode, fill);
}

Tensor shifted(Tensor x, int axis, std::int64_t first, std::int64_t count, std::int64_t step) {
  axis += x.ndim();
  return index_along(std::move(x), axis, slice(first, first + (count - 1) * step + 1, step));
}

}  // namespace frit::engine
