#include <algorithm>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/indexing.hpp>
#include <frit/joining.hpp>
#include <frit/reductions.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

enum class End : std::uint8_t { before, after };

/// A margin that repeats or mirrors the axis. One that reaches no further than the other end is a
/// view, and a wider one is gathered.
Tensor periodic_margin(Tensor x, int axis, End end, std::int64_t width, PadMode mode) {
  if (end == End::before) {
    return flip(periodic_margin(flip(std::move(x), axis), axis, End::after, width, mode), axis);
  }
  const std::int64_t extent = x.shape(axis);
  const std::int64_t skipped = mode == PadMode::reflect && extent > 1 ? 1 : 0;
  const std::int64_t run = extent - skipped;
  if (mode != PadMode::wrap) {
    x = flip(std::move(x), axis);
  }
  if (width <= run) {
    return index_along(std::move(x), axis, slice(skipped, skipped + width));
  }
  if (mode == PadMode::wrap) {
    return take(std::move(x), positions(width), axis, IndexMode::wrap);
  }
  const Tensor phase = (positions(width) + skipped) % (2 * run);
  return take(std::move(x), minimum(phase, 2 * run - 1 + skipped - phase), axis);
}

Tensor rounded_mean(Tensor x, int axis) {
  const DType dtype = x.dtype();
  Tensor result = mean(std::move(x), axis, keepdims);
  return is_integer(dtype) ? rint(std::move(result)) : std::move(result);
}

Tensor margin_of(Tensor x, int axis, End end, std::int64_t width, PadMode mode, Operand fill) {
  const Shape shape = with_extent(x.shape(), axis, width);
  const DType dtype = x.dtype();
  if (width == 0) {
    return empty(shape, dtype);
  }
  if (mode != PadMode::constant && x.shape(axis) == 0) {
    fail("pad: axis {} is empty, so only a constant can extend it", axis);
  }
  switch (mode) {
    case PadMode::constant:
      if (Tensor* values = fill.tensor()) {
        fill = broadcast_to(std::move(*values), {x.ndim(), 2})(axis, static_cast<int>(end));
      }
      return full(shape, std::move(fill), dtype);
    case PadMode::edge: {
      const Slice outermost = end == End::before ? slice(_, 1) : slice(-1, _);
      return broadcast_to(index_along(std::move(x), axis, outermost), shape);
    }
    case PadMode::minimum: return broadcast_to(min(std::move(x), axis, keepdims), shape);
    case PadMode::maximum: return broadcast_to(max(std::move(x), axis, keepdims), shape);
    case PadMode::mean: return full(shape, rounded_mean(std::move(x), axis), dtype);
    case PadMode::reflect:
    case PadMode::symmetric:
    case PadMode::wrap: break;
  }
  return periodic_margin(std::move(x), axis, end, width, mode);
}

Tensor own_copy(Tensor x) {
  const DType dtype = x.dtype();
  return copy_of(std::move(x), dtype);
}

}  // namespace

Tensor pad(Tensor x, const std::vector<Margin>& margins, PadMode mode, const Operand& fill) {
  if (margins.size() != 1 && std::ssize(margins) != x.ndim()) {
    fail("pad: {} pairs of widths do not match the shape {}", margins.size(), to_string(x.shape()));
  }
  const Shape original = x.shape();
  // Whole padded rows fuse best, but where the corners depend on the order, NumPy's is kept.
  const bool is_order_free =
      mode != PadMode::mean && (fill.tensor() == nullptr || fill.tensor()->size() == 1);
  for (int step = 0; step < x.ndim(); ++step) {
    const int axis = is_order_free ? x.ndim() - 1 - step : step;
    const auto [before, after] = margins[margins.size() == 1 ? 0 : axis];
    if (before < 0 || after < 0) {
      fail("pad: a width cannot be negative, and is {}", std::min(before, after));
    }
    if (before > 0 || after > 0) {
      x = concatenate({margin_of(x, axis, End::before, before, mode, fill), x,
                       margin_of(x, axis, End::after, after, mode, fill)},
                      axis);
    }
  }
  return x.shape() == original ? own_copy(std::move(x)) : std::move(x);
}

Tensor pad(Tensor x, std::int64_t width, PadMode mode, const Operand& fill) {
  return pad(std::move(x), {Margin{width, width}}, mode, fill);
}

Tensor roll(Tensor x, const Dims& shifts, const Axes& axes) {
  if (!axes.listed()) {
    const Shape shape = x.shape();
    return reshape(roll(ravel(std::move(x)), shifts, 0), shape);
  }
  const Dims& listed = *axes.listed();
  const std::optional<Shape> pairs = try_broadcast({shifts.size()}, {listed.size()});
  if (!pairs) {
    fail("roll: the shifts {} do not match the axes {}", to_string(shifts), to_string(listed));
  }
  if (pairs->product() == 0) {
    return own_copy(std::move(x));
  }
  for (int pair = 0; pair < pairs->product(); ++pair) {
    const int axis = checked_axis("roll", listed[pair % listed.size()], x.ndim());
    // A negative bound counts from the end, so the remainder may have either sign.
    const std::int64_t cut =
        -(shifts[pair % shifts.size()] % std::max<std::int64_t>(x.shape(axis), 1));
    x = concatenate({index_along(x, axis, slice(cut, _)), index_along(x, axis, slice(_, cut))},
                    axis);
  }
  return x;
}

}  // namespace frit
