#include <algorithm>
#include <array>
#include <cmath>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/promotion.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"

// Evenly spaced numbers.

namespace frit {
namespace {

using namespace engine;

/// Exact for every 64-bit integer.
long double widened(Scalar number) {
  if (is_float(number.dtype())) {
    return number.as<double>();
  }
  return is_unsigned(number.dtype()) ? static_cast<long double>(number.as<std::uint64_t>())
                                     : static_cast<long double>(number.as<std::int64_t>());
}

std::int64_t arange_length(Scalar start, Scalar stop, Scalar step) {
  if (widened(step) == 0) {
    fail("arange: the step cannot be zero");
  }
  const bool has_float =
      is_float(start.dtype()) || is_float(stop.dtype()) || is_float(step.dtype());
  const long double distance =
      has_float ? stop.as<double>() - start.as<double>() : widened(stop) - widened(start);
  const long double steps =
      has_float ? static_cast<double>(distance) / step.as<double>() : distance / widened(step);
  if (!(steps < 0x1p62)) {
    fail("arange: there are too many steps of {} from {} to {}", to_string(step), to_string(start),
         to_string(stop));
  }
  if (distance == 0 || std::signbit(steps)) {
    return 0;
  }
  // A step that dwarfs the distance makes their ratio 0.
  return std::max<std::int64_t>(static_cast<std::int64_t>(std::ceil(steps)), 1);
}

/// `start + step` in the dtype.
Scalar second_element(Scalar start, Scalar step, DType dtype) {
  if (is_float(start.dtype()) || is_float(step.dtype())) {
    return Scalar(start.as<double>() + step.as<double>()).cast(dtype);
  }
  return is_float(dtype) ? Scalar(static_cast<double>(widened(start) + widened(step))).cast(dtype)
                         : Scalar(start.as<std::uint64_t>() + step.as<std::uint64_t>()).cast(dtype);
}

/// A real number becomes a scalar, whose arithmetic needs no kernel.
Tensor end_of_range(Operand end, DType dtype) {
  return end.tensor() == nullptr && !is_complex(dtype) ? scalar(end.number().cast(dtype))
                                                       : asarray(std::move(end), dtype);
}

}  // namespace

Tensor arange(Scalar stop, std::optional<DType> dtype) {
  return arange(0, stop, 1, dtype);
}

Tensor arange(Scalar start, Scalar stop, Scalar step, std::optional<DType> dtype) {
  const ir::StandardFloats standard;
  if (dtype && is_complex(*dtype)) {
    return astype(arange(start, stop, step, real_dtype(*dtype)), *dtype);
  }
  const DType common =
      promote_types(common_dtype(std::array<Operand, 3>{start, stop, step}), int64);
  const DType result = dtype.value_or(common);
  const std::int64_t length = arange_length(start, stop, step);
  if (result == bool_) {
    fail("arange cannot count in bool");
  }
  if (length <= 1) {  // the step may be infinite
    return length == 0 ? empty({0}, result) : full({1}, start, result);
  }

  // As NumPy does, take the step to be the difference of the first two elements.
  const Scalar first = checked_cast(start, result);
  const Scalar second = second_element(start, step, result);
  if (is_integer(result)) {
    const auto difference =
        static_cast<std::int64_t>(second.as<std::uint64_t>() - first.as<std::uint64_t>());
    if (difference == 1 && first.as<std::int64_t>() == 0) {
      return copy_of(positions(length), result);  // so that the compiler knows a few unrolled ones
    }
    return with_dtype(positions(length) * difference + first.as<std::int64_t>(), result);
  }
  const DType working = promote_types(result, float32);
  Tensor samples =
      astype(positions(length), working) * (second.as<double>() - first.as<double>()) + first;
  if (first.as<double>() == 0 && std::signbit(first.as<double>())) {
    samples = where(positions(length) == 0, first, std::move(samples));  // 0.0 + -0.0 is 0.0
  }
  return with_dtype(std::move(samples), result);
}

Tensor linspace(Operand start, Operand stop, std::int64_t count, bool endpoint,
                std::optional<DType> dtype) {
  const ir::StandardFloats standard;
  if (count < 0) {
    fail("linspace: the number of samples cannot be negative, and is {}", count);
  }
  const DType spacing = common_dtype(std::array<Operand, 3>{start, stop, 1.0});
  const Tensor first = end_of_range(std::move(start), spacing);
  const Tensor last = end_of_range(std::move(stop), spacing);
  const Tensor step = (last - first) / std::max<std::int64_t>(endpoint ? count - 1 : count, 1);
  const Tensor number = lay_along(positions(count), 0, step.ndim() + 1);
  Tensor samples = astype(number, real_dtype(spacing)) * step + first;
  if (endpoint && count > 1) {
    samples = where(number == count - 1, last, std::move(samples));
  }
  const DType result = dtype.value_or(spacing);
  return with_dtype(is_integer(result) ? floor(std::move(samples)) : std::move(samples), result);
}

}  // namespace frit
