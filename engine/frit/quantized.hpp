#pragma once

#include <optional>

#include <frit/tensor.hpp>

namespace frit {

/// int8 or uint8 values that stand for the real numbers `(values - zero_point) * scale`.
///
/// The shape of the scale says what shares one. It is matched with that of the values as in
/// broadcasting, except that any extent that divides theirs will do. For values of shape (64, 256),
/// a scale of shape () is per tensor, (64, 1) per row, and (64, 8) per block of 32 in a row.
class Quantized {
public:
  /// Scales must be positive. The zero point is broadcast with the scale.
  Quantized(Tensor values, Operand scale, Operand zero_point = 0);

  const Tensor& values() const { return values_; }
  /// Of a floating dtype, which is float32 for a bare number.
  const Tensor& scale() const { return scale_; }
  /// Of the dtype of the values.
  const Tensor& zero_point() const { return zero_point_; }
  const Shape& shape() const { return values_.shape(); }

  /// Wherever real numbers are wanted, it is dequantized.
  operator Tensor() const;
  operator Operand() const { return operator Tensor(); }

private:
  Tensor values_;
  Tensor scale_;
  Tensor zero_point_;
};

/// The real numbers, lazily, in the dtype of the scale.
Tensor dequantize(const Quantized& x);

/// `rint(x / scale) + zero_point`, lazily, and saturated to the dtype.
Quantized quantize(Tensor x, Operand scale, Operand zero_point, DType dtype);

/// How to choose scales from the data.
struct QuantizationScheme {
  DType dtype = int8;
  /// A scale for each index of this axis. Without it or `block`, one for the whole tensor.
  std::optional<int> axis = {};
  /// Instead, a scale for each run of this many elements along the axis, by default the last.
  std::optional<std::int64_t> block = {};
  /// Whether zero lies in the middle of the dtype's range. Otherwise that range just covers the
  /// data's, which is widened to hold zero.
  bool symmetric = true;
};

/// Lazily, with the smallest scales under which nothing saturates.
Quantized quantize(Tensor x, const QuantizationScheme& scheme = {});

}  // namespace frit
