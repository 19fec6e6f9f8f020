#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <frit/views.hpp>

// Checks and arithmetic on shapes. `function` is the name that an error gives.

namespace frit::engine {

/// The number of elements. Refuses negative extents, too many axes, and a size that overflows.
std::int64_t checked_size(const Shape& shape);

int checked_axis(std::string_view function, std::int64_t axis, int rank);
/// In the order given, each once and none negative; every axis if none are listed.
Dims checked_axes(std::string_view function, const Axes& axes, int rank);

bool contains(const Dims& axes, std::int64_t axis);
/// The order that undoes a permutation.
Dims inverse(const Dims& order);

std::optional<Shape> try_broadcast(const Shape& a, const Shape& b);
bool broadcasts_to(const Shape& from, const Shape& to);
/// The strides that read `x` as if it had a shape that it broadcasts to.
Dims broadcast_strides(const Tensor& x, const Shape& shape);

/// Whether two indices might name one element, so that writing to the view has no one meaning.
bool may_overlap_itself(const Shape& shape, const Dims& strides);

/// Whether no axis moves further than one before it, leaving aside those that stand still.
bool is_in_c_order(const Dims& strides);

/// The axes from the slowest in memory to the fastest, as far as the strides agree, and otherwise
/// in C order: NumPy's "K" order.
Dims memory_order(const Shape& shape, std::span<const Dims* const> strides);

}  // namespace frit::engine
