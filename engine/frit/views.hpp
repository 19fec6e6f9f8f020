#pragma once

#include <concepts>
#include <optional>

#include <frit/tensor.hpp>

namespace frit {

/// One axis, several, or by default all of them. Negative ones count from the end.
class Axes {
public:
  Axes() = default;
  Axes(std::nullopt_t /*all*/) {}
  Axes(Dims listed) : listed_(std::move(listed)) {}
  template <std::integral... Integers>
  Axes(Integers... listed) : listed_(Dims(listed...)) {}

  const std::optional<Dims>& listed() const { return listed_; }

private:
  std::optional<Dims> listed_;
};

/// The same elements in another shape; one extent may be -1. A view where the strides allow it.
Tensor reshape(Tensor x, const Shape& shape);
Tensor ravel(Tensor x);
/// The axes in the given order; reversed by default.
Tensor transpose(Tensor x, const Axes& order = {});
Tensor swapaxes(Tensor x, int first, int second);
Tensor moveaxis(Tensor x, const Dims& sources, const Dims& destinations);
Tensor flip(Tensor x, const Axes& axes = {});
Tensor expand_dims(Tensor x, const Dims& axes);
/// Drops the given axes, which must have extent 1; by default all that do.
Tensor squeeze(Tensor x, const Axes& axes = {});
/// A read-only view.
Tensor broadcast_to(Tensor x, const Shape& shape);
Shape broadcast_shapes(const Shape& a, const Shape& b);
/// `x` itself if it is in C order, and otherwise a lazy copy that is.
Tensor ascontiguousarray(Tensor x);

}  // namespace frit
