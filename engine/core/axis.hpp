#pragma once

#include <optional>
#include <string_view>

#include <frit/tensor.hpp>

// Working along one axis, which has been checked.

namespace frit::engine {

/// `x[:, ..., :, index]`, with the index at this axis.
Tensor index_along(Tensor x, int axis, Index index);

/// The slice with both bounds given, and counted from the start of an axis of this extent. A
/// backward slice that runs to the start stops at -1.
Slice clamp_slice(const Slice& slice, std::int64_t extent);

/// A view of a vector as one axis among `rank`, the others of extent 1.
Tensor lay_along(Tensor vector, int axis, int rank);

/// `0, 1, ..., count - 1`.
Tensor positions(std::int64_t count, DType dtype = int64);
/// The narrower of int32 and int64 that holds the number: narrow positions fill more lanes.
DType position_dtype(std::int64_t largest);

Shape with_extent(Shape shape, int axis, std::int64_t extent);
/// The shape that all of them broadcast to.
Shape common_shape(const std::vector<Tensor>& tensors);

/// NumPy's `axis=None` for functions that then work on the flattened tensor: flattens `x` if no
/// axis is given, and returns the checked axis.
int axis_or_flatten(std::string_view function, Tensor& x, std::optional<int> axis);

/// Refuses a tensor that has not exactly one axis. `what` names it in the message.
void require_vector(std::string_view what, const Tensor& x);

}  // namespace frit::engine
