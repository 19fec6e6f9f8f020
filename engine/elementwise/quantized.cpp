#include <cmath>

#include <frit/creation.hpp>
#include <frit/dtypes.hpp>
#include <frit/elementwise.hpp>
#include <frit/quantized.hpp>
#include <frit/reductions.hpp>

#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"

namespace frit {
namespace {

using namespace engine;

/// A shape with each axis that holds several blocks cut in two, so that scales broadcast to it.
struct Blocks {
  Shape values;
  Shape scales;

  Blocks(const Shape& shape, const Shape& scale_shape) {
    const int missing = shape.size() - scale_shape.size();
    bool divides = missing >= 0;
    for (int axis = 0; divides && axis < shape.size(); ++axis) {
      const std::int64_t count = axis < missing ? 1 : scale_shape[axis - missing];
      scales.push_back(count);
      if (count == 1 || count == shape[axis]) {
        values.push_back(shape[axis]);
      } else if (divides = count != 0 && shape[axis] % count == 0; divides) {
        values.push_back(count);
        values.push_back(shape[axis] / count);
        scales.push_back(1);
      }
    }
    if (!divides) {
      fail("scales of shape {} do not divide values of shape {} into equal blocks",
           to_string(scale_shape), to_string(shape));
    }
  }
};

/// `function(x, scale, zero_point)`, with each element meeting the parameters of its block.
template <class Function>
Tensor map_blocks(Tensor x, const Quantized& model, const Function& function) {
  const Shape shape = x.shape();
  const Shape shared = broadcast_shapes(model.scale().shape(), model.zero_point().shape());
  const Blocks blocks(shape, shared);
  const auto spread = [&](const Tensor& each) {
    return reshape(broadcast_to(each, shared), blocks.scales);
  };
  return reshape(function(reshape(std::move(x), blocks.values), spread(model.scale()),
                          spread(model.zero_point())),
                 shape);
}

DType checked_dtype(DType dtype) {
  if (dtype != int8 && dtype != uint8) {
    fail("quantized values are int8 or uint8, not {}", name(dtype));
  }
  return dtype;
}

Tensor checked_scale(Operand scale) {
  const ir::StandardFloats standard;
  if (Tensor* tensor = scale.tensor()) {
    if (!is_float(tensor->dtype())) {
      fail("a scale must be a float, not {}", name(tensor->dtype()));
    }
    return std::move(*tensor);
  }
  const auto number = scale.number().as<float>();
  if (!(number > 0 && std::isfinite(number))) {
    fail("a scale must be positive and finite in float32, and {} is not",
         to_string(scale.number()));
  }
  return scalar(number);
}

Tensor checked_zero_point(Operand zero_point, DType dtype) {
  const Tensor* tensor = zero_point.tensor();
  if (tensor != nullptr ? tensor->dtype() != dtype : !is_integer(zero_point.number().dtype())) {
    fail("the zero point of {0} values must be a bare integer or an array of {0}", name(dtype));
  }
  return asarray(std::move(zero_point), dtype);
}

/// The shape of the scales that a scheme asks for.
Shape scale_shape(const Shape& shape, const QuantizationScheme& scheme) {
  if (!scheme.axis && !scheme.block) {
    return {};
  }
  const int axis = checked_axis("quantize", scheme.axis.value_or(-1), shape.size());
  const std::int64_t block = scheme.block.value_or(1);
  if (block < 1 || shape[axis] % block != 0) {
    fail("quantize: blocks of {} do not divide axis {} of shape {}", block, axis, to_string(shape));
  }
  Shape result = scheme.block ? shape : Dims::filled(shape.size(), 1);
  result[axis] = shape[axis] / block;
  return result;
}

/// The greatest element of each block.
Tensor greatest_in_blocks(Tensor x, const Shape& scales) {
  if (x.size() == 0) {
    return zeros(scales, x.dtype());
  }
  const Blocks blocks(x.shape(), scales);
  Dims within;
  for (int axis = 0; axis < blocks.scales.size(); ++axis) {
    if (blocks.scales[axis] == 1) {
      within.push_back(axis);
    }
  }
  return reshape(max(reshape(std::move(x), blocks.values), within), scales);
}

/// A block of zeros still needs a scale that can be divided by.
Tensor usable_scale(Tensor scale) {
  const double least = finfo(scale.dtype()).smallest_normal;
  return maximum(std::move(scale), least);
}

Tensor widened(Tensor x) {
  const DType dtype = promote_types(real_dtype(x.dtype()), float32);
  return with_dtype(std::move(x), dtype);
}

}  // namespace

Quantized::Quantized(Tensor values, Operand scale, Operand zero_point)
    : values_(std::move(values)),
      scale_(checked_scale(std::move(scale))),
      zero_point_(checked_zero_point(std::move(zero_point), checked_dtype(values_.dtype()))) {
  [[maybe_unused]] const Blocks checked(shape(),
                                        broadcast_shapes(scale_.shape(), zero_point_.shape()));
}

Quantized::operator Tensor() const {
  return dequantize(*this);
}

Tensor dequantize(const Quantized& x) {
  return map_blocks(x.values(), x, [](Tensor values, Tensor scale, Tensor zero_point) {
    Tensor steps = astype(std::move(values), scale.dtype()) - std::move(zero_point);
    return std::move(steps) * std::move(scale);
  });
}

Quantized quantize(Tensor x, Operand scale, Operand zero_point, DType dtype) {
  const Quantized model(zeros(x.shape(), dtype), std::move(scale), std::move(zero_point));
  Tensor values = map_blocks(std::move(x), model, [&](Tensor real, Tensor step, Tensor zero) {
    return astype(rint(widened(std::move(real)) / std::move(step)) + std::move(zero), dtype);
  });
  return {std::move(values), model.scale(), model.zero_point()};
}

Quantized quantize(Tensor x, const QuantizationScheme& scheme) {
  const std::int64_t least = iinfo(checked_dtype(scheme.dtype)).min;
  const Shape scales = scale_shape(x.shape(), scheme);
  x = widened(std::move(x));
  if (scheme.symmetric) {
    Tensor scale = usable_scale(greatest_in_blocks(abs(x), scales) / 127);
    return quantize(std::move(x), std::move(scale), least + 128, scheme.dtype);
  }
  // Each side is divided first, since their sum could overflow.
  const Tensor below = maximum(greatest_in_blocks(-x, scales), 0);
  Tensor scale = usable_scale(below / 255 + maximum(greatest_in_blocks(x, scales), 0) / 255);
  Tensor zero_point = astype(rint(below / scale) + least, scheme.dtype);
  return quantize(std::move(x), std::move(scale), std::move(zero_point), scheme.dtype);
}

}  // namespace frit
