#include <algorithm>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/reductions.hpp>
#include <frit/vision.hpp>

#include "engine/core/build.hpp"
#include "engine/reductions/reducing.hpp"
#include "engine/vision/windows.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

/// Where the windows lie, checked against an image.
class Pooling {
public:
  Pooling(std::string_view function, const Tensor& image, const Shape& window,
          const PoolOptions& options) {
    check_window(function, image, window);
    const auto pick = [&](const char* option, const Dims& values, int axis, std::int64_t least) {
      if ((values.size() != 1 && values.size() != window.size()) ||
          std::ranges::min(values) < least) {
        fail("{}: a {} of {} does not suit a window of shape {}", function, option,
             to_string(values), to_string(window));
      }
      return values.size() == 1 ? values[0] : values.end()[axis];
    };
    for (int axis = -window.size(); axis < 0; ++axis) {
      Pass pass{.axis = axis,
                .extent = image.shape(axis),
                .width = window.end()[axis],
                .stride = pick("stride", options.stride.value_or(window), axis, 1),
                .padding = pick("padding", options.padding, axis, 0)};
      if (pass.padding > pass.width / 2) {
        fail("{}: a padding of {} is more than half of the window {}", function, pass.padding,
             to_string(window));
      }
      if (pass.extent == 0 || pass.width - 2 * pass.padding > pass.extent) {
        fail("{}: the window {} is larger than the image of shape {}", function, to_string(window),
             to_string(image.shape()));
      }
      // With a padding as long as the image, every window holds all of it. More adds only work.
      const std::int64_t excess = std::max<std::int64_t>(pass.padding - pass.extent, 0);
      pass.padding -= excess;
      pass.width -= 2 * excess;
      passes_.push_back(pass);
    }
  }

  /// Combines each window with `add` or `maximum`, one axis at a time.
  Tensor combine(Op op, Tensor image, Scalar fill) const {
    std::vector<Margin> margins(passes_.size());
    std::ranges::transform(passes_, margins.begin(),
                           [](const Pass& pass) { return Margin{pass.padding, pass.padding}; });
    image = pad_last(std::move(image), margins, PadMode::constant, fill);
    for (const Pass& pass : passes_) {
      image = pass.combine(op, std::move(image));
    }
    return image;
  }

  /// How many of the image's own pixels are in each window.
  Tensor pixels_inside() const {
    Tensor pixels = scalar(1);
    for (const Pass& pass : passes_) {
      const Tensor first = arange(pass.count()) * pass.stride - pass.padding;
      pixels = pixels(ellipsis, newaxis) *
               (minimum(first + pass.width, pass.extent) - maximum(first, 0));
    }
    return pixels;
  }

private:
  struct Pass {
    int axis;
    std::int64_t extent;
    std::int64_t width;
    std::int64_t stride;
    std::int64_t padding;

    std::int64_t count() const { return (extent + 2 * padding - width) / stride + 1; }

    Tensor combine(Op op, Tensor padded) const {
      // Shifted slices fuse as a stencil does, but their code grows with the width.
      constexpr std::int64_t most_slices = 8;
      if (width == 1 || width > most_slices) {
        Tensor windows = shifted(sliding_window_view(std::move(padded), width, axis), axis - 1, 0,
                                 count(), stride);
        return op == Op::add ? sum(std::move(windows), -1) : max(std::move(windows), -1);
      }
      Tensor result = shifted(padded, axis, 0, count(), stride);
      for (std::int64_t first = 1; first < width; ++first) {
        result = apply(op, std::move(result), shifted(padded, axis, first, count(), stride));
      }
      return result;
    }
  };

  std::vector<Pass> passes_;
};

/// The narrowest dtype that sums this many pixels safely.
DType summing_dtype(DType dtype, std::int64_t pixels) {
  if (is_float(dtype)) {
    return accumulating_dtype(dtype);
  }
  return itemsize(dtype) <= 2 && pixels <= (1 << 15) ? int32 : float64;
}

Tensor average(Tensor image, const Shape& window, const PoolOptions& options, DType dtype) {
  const Pooling pooling("avg_pool", image, window, options);
  const DType summing = summing_dtype(image.dtype(), window.product());
  const DType dividing = accumulating_dtype(dtype);
  Tensor totals =
      with_dtype(pooling.combine(Op::add, with_dtype(std::move(image), summing), 0), dividing);
  Operand pixels = options.count_padding ? Operand(window.product())
                                         : with_dtype(pooling.pixels_inside(), dividing);
  return with_dtype(std::move(totals) / std::move(pixels), dtype);
}

}  // namespace

Tensor max_pool(Tensor image, const Shape& window, const PoolOptions& options) {
  const Pooling pooling("max_pool", image, window, options);
  const Scalar lowest = neutral_value(Op::maximum, image.dtype());
  return pooling.combine(Op::maximum, std::move(image), lowest);
}

Tensor avg_pool(Tensor image, const Shape& window, const PoolOptions& options) {
  const DType dtype = averaging_dtype(image.dtype());
  return average(std::move(image), window, options, dtype);
}

Quantized max_pool(const Quantized& image, const Shape& window, const PoolOptions& options) {
  check_uniform_scale("max_pool", image, window.size());
  return {max_pool(image.values(), window, options), image.scale(), image.zero_point()};
}

Quantized avg_pool(const Quantized& image, const Shape& window, const PoolOptions& options) {
  check_uniform_scale("avg_pool", image, window.size());
  // In steps of the scale, whose sums are exact.
  const Tensor unit = ones_like(image.scale(), float32);
  Tensor steps = astype(dequantize({image.values(), unit, image.zero_point()}), int16);
  const Quantized pooled = quantize(average(std::move(steps), window, options, float32), unit,
                                    image.zero_point(), image.values().dtype());
  return {pooled.values(), image.scale(), image.zero_point()};
}

}  // namespace frit
