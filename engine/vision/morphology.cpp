#include <algorithm>
#include <map>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/vision.hpp>

#include "engine/core/build.hpp"
#include "engine/vision/windows.hpp"
#include "ir/error.hpp"
#include "ir/graph.hpp"
#include "runtime/checkpoints.hpp"
#include "runtime/counted.hpp"

namespace frit {
namespace {

using namespace engine;

/// The extremes over stretches of pixels along one axis. A long stretch is covered by a few shorter
/// ones, which may overlap, so its cost grows with the logarithm of its length.
class Stretches {
public:
  Stretches(Op op, Tensor image, int axis) : op_(op), axis_(axis), extent_(image.shape(axis)) {
    known_.emplace(1, std::move(image));
  }

  /// At each place, the extreme of the stretch that starts there.
  Tensor of(std::int64_t length) {
    constexpr std::int64_t most_parts = 5;
    const auto [part, parts] = *std::prev(known_.upper_bound(length));
    if (part == length) {
      return parts;
    }
    if (part * most_parts < length) {
      of(ir::divide_up(length, most_parts));
      return of(length);
    }
    const std::int64_t count = extent_ - length + 1;
    Tensor result = shifted(parts, axis_, length - part, count);
    for (std::int64_t first = 0; first < length - part; first += part) {
      result = apply(op_, std::move(result), shifted(parts, axis_, first, count));
    }
    return known_[length] = result;
  }

private:
  Op op_;
  int axis_;
  std::int64_t extent_;
  std::map<std::int64_t, Tensor> known_;
};

using Starts = runtime::CountedVector<std::int64_t>;

/// Where the stretches of set entries along an element's last axis start, by their length.
std::map<std::int64_t, Starts> stretches_in(std::span<const bool> entries, std::int64_t width) {
  std::map<std::int64_t, Starts> starts;
  runtime::Checkpoints checkpoints;
  for (auto row = entries.begin(); row != entries.end(); row += width) {
    for (auto first = std::find(row, row + width, true); first != row + width;) {
      const auto last = std::find(first, row + width, false);
      starts[last - first].push_back(first - entries.begin());
      first = std::find(last, row + width, true);
    }
    checkpoints.after(width);
  }
  return starts;
}

/// A rectangle is separable: one pass along each axis.
Tensor over_rectangle(Op op, Tensor padded, const Shape& window) {
  for (int axis = -window.size(); axis < 0; ++axis) {
    padded = Stretches(op, std::move(padded), axis).of(window.end()[axis]);
  }
  return padded;
}

/// Any other element is a union of stretches, and those of one length share their work.
Tensor over_entries(Op op, Tensor padded, const Shape& window, std::span<const bool> entries,
                    const Shape& shape) {
  Stretches stretches(op, std::move(padded), -1);
  std::optional<Tensor> result;
  for (const auto& [length, starts] : stretches_in(entries, window.back())) {
    for (std::int64_t start : starts) {
      Watch::check();
      Tensor part = stretches.of(length);
      for (int axis = -1; axis >= -window.size(); --axis) {
        part = shifted(std::move(part), axis, start % window.end()[axis], shape.end()[axis]);
        start /= window.end()[axis];
      }
      result = result ? apply(op, std::move(*result), std::move(part)) : std::move(part);
    }
  }
  return *result;
}

enum class Orientation : std::uint8_t { as_given, mirrored };

Tensor extreme_nearby(std::string_view function, Op op, Tensor image, const Tensor& element,
                      Orientation form, const Border& border) {
  const Shape shape = image.shape();
  const DType dtype = image.dtype();
  const Shape& window = element.shape();
  check_window(function, image, window);
  const Tensor stored = with_dtype(element, bool_).copy();
  const std::span entries(stored.data<bool>(), stored.size());
  const std::int64_t set = std::ranges::count(entries, true);
  if (set == 0) {
    fail("{}: the structuring element has no non-zero entry", function);
  }
  if (image.size() == 0) {
    return empty(shape, dtype);
  }

  std::vector<Margin> margins;
  for (const std::int64_t extent : window) {
    const std::int64_t before = form == Orientation::mirrored ? (extent - 1) / 2 : extent / 2;
    margins.push_back({before, extent - 1 - before});
  }
  if (form == Orientation::mirrored) {
    std::ranges::reverse(entries);
  }
  Tensor padded = pad_last(std::move(image), margins, border.mode.value_or(PadMode::constant),
                           border.mode ? border.fill : neutral_value(op, dtype));
  Tensor result = set == element.size()
                      ? over_rectangle(op, std::move(padded), window)
                      : over_entries(op, std::move(padded), window, entries, shape);
  return set == 1 ? copy_of(std::move(result), dtype) : result;  // never a view of the image
}

/// Quantization keeps order, so the values themselves are compared.
Quantized on_values(std::string_view function,
                    Tensor (*operation)(Tensor, const Tensor&, const Border&),
                    const Quantized& image, const Tensor& element, Border border) {
  check_uniform_scale(function, image, element.ndim());
  if (border.mode == PadMode::constant) {
    if (image.scale().size() != 1 || image.zero_point().size() != 1) {
      fail("{}: a constant border needs one scale for the whole image; dequantize it first",
           function);
    }
    const Tensor fill =
        full(Shape::filled(image.shape().size(), 1), border.fill, image.scale().dtype());
    border.fill =
        quantize(fill, image.scale(), image.zero_point(), image.values().dtype()).values().item();
  }
  return {operation(image.values(), element, border), image.scale(), image.zero_point()};
}

}  // namespace

Tensor erode(Tensor image, const Tensor& element, const Border& border) {
  return extreme_nearby("erode", Op::minimum, std::move(image), element, Orientation::as_given,
                        border);
}

Tensor dilate(Tensor image, const Tensor& element, const Border& border) {
  return extreme_nearby("dilate", Op::maximum, std::move(image), element, Orientation::mirrored,
                        border);
}

Tensor opening(Tensor image, const Tensor& element, const Border& border) {
  return dilate(erode(std::move(image), element, border), element, border);
}

Tensor closing(Tensor image, const Tensor& element, const Border& border) {
  return erode(dilate(std::move(image), element, border), element, border);
}

Tensor local_maxima(Tensor image, const Tensor& element) {
  return image >=
         extreme_nearby("local_maxima", Op::maximum, image, element, Orientation::as_given, {});
}

Quantized erode(const Quantized& image, const Tensor& element, const Border& border) {
  return on_values("erode", erode, image, element, border);
}

Quantized dilate(const Quantized& image, const Tensor& element, const Border& border) {
  return on_values("dilate", dilate, image, element, border);
}

Quantized opening(const Quantized& image, const Tensor& element, const Border& border) {
  return on_values("opening", opening, image, element, border);
}

Quantized closing(const Quantized& image, const Tensor& element, const Border& border) {
  return on_values("closing", closing, image, element, border);
}

}  // namespace frit
