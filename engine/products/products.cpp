#include <algorithm>

#include <frit/elementwise.hpp>
#include <frit/products.hpp>
#include <frit/views.hpp>

#include "engine/core/shape.hpp"
#include "engine/elementwise/complex.hpp"
#include "engine/products/contraction.hpp"
#include "ir/error.hpp"
#include "ir/graph.hpp"

namespace frit {
namespace {

using namespace engine;

void require_equal_extents(std::string_view function, const Tensor& a, int a_axis, const Tensor& b,
                           int b_axis) {
  if (a.shape(a_axis) != b.shape(b_axis)) {
    fail("{}: the shapes {} and {} do not match: {} elements would be summed against {}", function,
         to_string(a.shape()), to_string(b.shape()), a.shape(a_axis), b.shape(b_axis));
  }
}

Tensor sum_over_pairs(std::string_view function, Tensor a, Tensor b, const Dims& a_axes,
                      const Dims& b_axes) {
  const int summed = a_axes.size();
  if (b_axes.size() != summed) {
    fail("{}: the axes {} and {} differ in length", function, to_string(a_axes), to_string(b_axes));
  }
  const Dims a_summed = checked_axes(function, a_axes, a.ndim());
  const Dims b_summed = checked_axes(function, b_axes, b.ndim());
  for (int pair = 0; pair < summed; ++pair) {
    require_equal_extents(function, a, a_summed[pair], b, b_summed[pair]);
  }
  const int a_kept = a.ndim() - summed;
  const int b_kept = b.ndim() - summed;
  a = moveaxis(std::move(a), a_summed, axes_from(a_kept, summed));
  b = moveaxis(std::move(b), b_summed, axes_from(b_kept, summed));
  return contract(expand_dims(std::move(a), axes_from(a_kept, b_kept)), std::move(b), summed);
}

/// `dot` and `inner` multiply by a 0-d operand.
Tensor sum_over_pair(std::string_view function, Tensor a, Tensor b, int b_axis) {
  if (a.ndim() == 0 || b.ndim() == 0) {
    return std::move(a) * std::move(b);
  }
  if (b.ndim() == 1) {  // the axes are in place already
    require_equal_extents(function, a, -1, b, 0);
    return contract(std::move(a), std::move(b), 1);
  }
  return sum_over_pairs(function, std::move(a), std::move(b), -1, b_axis);
}

}  // namespace

Tensor matmul(Tensor a, Tensor b) {
  if (a.ndim() == 0 || b.ndim() == 0) {
    fail("matmul: a 0-d operand has no axis to sum over; scale with * instead");
  }
  if (a.ndim() == 1 || b.ndim() <= 2) {
    const int b_axis = std::max(b.ndim() - 2, 0);
    return sum_over_pair("matmul", std::move(a), std::move(b), b_axis);
  }
  require_equal_extents("matmul", a, -1, b, -2);
  const auto stack = [](const Tensor& x) {
    return ir::permute(x.shape(), axes_from(0, x.ndim() - 2));
  };
  if (!try_broadcast(stack(a), stack(b))) {
    fail("matmul: cannot broadcast the stacks of matrices {} and {} together", to_string(a.shape()),
         to_string(b.shape()));
  }
  return contract(expand_dims(std::move(a), -2), expand_dims(matrix_transpose(std::move(b)), -3),
                  1);
}

Tensor dot(Tensor a, Tensor b) {
  const int b_axis = std::max(b.ndim() - 2, 0);
  return sum_over_pair("dot", std::move(a), std::move(b), b_axis);
}

Tensor vdot(Tensor a, Tensor b) {
  return sum_over_pair("vdot", conjugated(reshape(std::move(a), -1)), reshape(std::move(b), -1), 0);
}

Tensor vecdot(Tensor a, Tensor b, int axis) {
  const int a_axis = checked_axis("vecdot", axis, a.ndim());
  const int b_axis = checked_axis("vecdot", axis, b.ndim());
  require_equal_extents("vecdot", a, a_axis, b, b_axis);
  return contract(conjugated(moveaxis(std::move(a), a_axis, -1)),
                  moveaxis(std::move(b), b_axis, -1), 1);
}

Tensor inner(Tensor a, Tensor b) {
  return sum_over_pair("inner", std::move(a), std::move(b), -1);
}

Tensor outer(Tensor a, Tensor b) {
  return reshape(std::move(a), -1)(ellipsis, newaxis) * reshape(std::move(b), -1);
}

Tensor kron(Tensor a, Tensor b) {
  // Each axis of the result is an axis of `a` outside an axis of `b`.
  Shape a_shape;
  Shape b_shape;
  Shape shape;
  for (int axis = -std::max(a.ndim(), b.ndim()); axis < 0; ++axis) {
    const auto extent = [&](const Tensor& x) { return -axis <= x.ndim() ? x.shape(axis) : 1; };
    a_shape = joined({a_shape, {extent(a), 1}});
    b_shape = joined({b_shape, {1, extent(b)}});
    shape.push_back(checked_size({extent(a), extent(b)}));
  }
  return reshape(reshape(std::move(a), a_shape) * reshape(std::move(b), b_shape), shape);
}

Tensor matrix_transpose(Tensor x) {
  if (x.ndim() < 2) {
    fail("matrix_transpose needs at least 2 axes, and the shape is {}", to_string(x.shape()));
  }
  return swapaxes(std::move(x), -1, -2);
}

Tensor tensordot(Tensor a, Tensor b, int count) {
  if (count < 0 || count > std::min(a.ndim(), b.ndim())) {
    fail("tensordot cannot sum over {} axes of the shapes {} and {}", count, to_string(a.shape()),
         to_string(b.shape()));
  }
  return tensordot(std::move(a), std::move(b), axes_from(-count, count), axes_from(0, count));
}

Tensor tensordot(Tensor a, Tensor b, const Dims& a_axes, const Dims& b_axes) {
  return sum_over_pairs("tensordot", std::move(a), std::move(b), a_axes, b_axes);
}

}  // namespace frit
