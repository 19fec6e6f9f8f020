#include "engine/core/traced_write.hpp"

#include <algorithm>

#include <frit/elementwise.hpp>
#include <frit/views.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

/// A view as a box in its cell's elements, which are given the shape that makes it one.
struct Box {
  Shape shape;
  Dims origin;
  Shape extents;
};

/// The view's strides are positive, and decrease.
std::optional<Box> find_box(const Tensor& view, std::int64_t size) {
  Box box{.extents = view.shape()};
  Dims strides = view.strides();
  box.extents.push_back(1);
  strides.push_back(1);
  std::int64_t outer = size;
  for (int axis = 0; axis < strides.size(); ++axis) {
    box.shape.push_back(outer / strides[axis]);
    box.origin.push_back(Handle::offset(view) % outer / strides[axis]);
    if (outer % strides[axis] != 0 || box.origin[axis] + box.extents[axis] > box.shape[axis]) {
      return std::nullopt;
    }
    outer = strides[axis];
  }
  return box;
}

/// `old` with the box replaced, from `axis` on.
Tensor replace(const Tensor& old, const Box& box, Tensor values, int axis) {
  if (axis == old.ndim()) {
    return values;
  }
  const std::int64_t begin = box.origin[axis];
  const std::int64_t end = begin + box.extents[axis];
  std::vector<Tensor> pieces{index_along(old, axis, slice(_, begin))};
  pieces.push_back(
      replace(index_along(old, axis, slice(begin, end)), box, std::move(values), axis + 1));
  pieces.push_back(index_along(old, axis, slice(end, _)));
  return join(std::move(pieces), axis);
}

}  // namespace

void assign_traced(const Tensor& target, Tensor values) {
  Cell& cell = *Handle::cell(target);
  if (!cell.is_local_to_trace()) {
    fail(
        "a compiled function cannot assign to its arguments, or to tensors from outside it; "
        "assign to a copy, and return that");
  }

  // Both sides with their axes in the order of memory, and running forwards.
  Dims order = ir::first_axes(target.ndim());
  std::ranges::stable_sort(order, std::greater(),
                           [&](auto axis) { return std::abs(target.strides()[axis]); });
  Dims backwards;
  std::ranges::copy_if(order, std::back_inserter(backwards),
                       [&](auto axis) { return target.strides()[axis] < 0; });
  const auto tidy = [&](Tensor x) {
    return squeeze(transpose(flip(std::move(x), backwards), order));
  };
  const std::int64_t size = cell.bytes() / itemsize(cell.dtype());
  const std::optional<Box> box = find_box(tidy(target), size);
  if (!box) {
    fail("a compiled function cannot assign to a slice whose step does not divide its axis");
  }
  // The cast reads the old contents even if the values are a view of the target.
  values = tidy(broadcast_to(astype(std::move(values), target.dtype()), target.shape()));

  const Tensor old = Handle::whole(cell.give_up_contents(), box->shape);
  Tensor joined = replace(old, *box, reshape(std::move(values), box->extents), 0);
  cell.definition = {.primitive = ir::Primitive::map, .dtype = target.dtype(), .shape = box->shape};
  cell.operands = edges(Handle::to_edge(std::move(joined)));
  cell.connect();
}

}  // namespace frit::engine
