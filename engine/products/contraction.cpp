#include "engine/products/contraction.hpp"

#include <algorithm>

#include <frit/complex.hpp>
#include <frit/elementwise.hpp>
#include <frit/reductions.hpp>

#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "engine/products/tiled.hpp"
#include "engine/reductions/reducing.hpp"

namespace frit::engine {
namespace {

/// A contraction seen as a stack of matrix products: the part that each axis plays.
struct Roles {
  Shape shape;
  Dims stack;    ///< both operands vary along these
  Dims rows;     ///< only the first does
  Dims columns;  ///< only the second does
  Dims depth;    ///< summed

  Roles(const Tensor& a, const Tensor& b, int summed)
      : shape(broadcast_shapes(a.shape(), b.shape())) {
    for (int axis = 0; axis < shape.size(); ++axis) {
      const int from_end = axis - shape.size();
      const auto varies = [&](const Tensor& x) {
        return -from_end <= x.ndim() && x.shape(from_end) != 1;
      };
      (-from_end <= summed ? depth
       : !varies(b)        ? rows
       : !varies(a)        ? columns
                           : stack)
          .push_back(axis);
    }
  }

  std::int64_t extent(const Dims& axes) const { return ir::permute(shape, axes).product(); }

  /// BLAS pays where each element that it packs is used many times. Any other product is bound by
  /// memory or tiny, and gains more from fusing with its neighbours.
  bool suits_blas() const {
    const auto [thinnest, thickest] = std::minmax({extent(rows), extent(columns)});
    return checked_size(shape) > 0 && thinnest > 1 && extent(depth) > 4 &&
           thinnest * thickest * extent(depth) >= 256;
  }

  /// An operand as a stack of matrices. It does not vary along the `absent` axes.
  Tensor as_matrices(Tensor x, const Dims& down, const Dims& across, const Dims& absent) const {
    Shape own = shape;
    for (const std::int64_t axis : absent) {
      own[axis] = 1;
    }
    Shape matrices = ir::permute(shape, stack);
    matrices.push_back(extent(down));
    matrices.push_back(extent(across));
    return reshape(
        transpose(broadcast_to(std::move(x), own), joined({stack, down, across, absent})),
        matrices);
  }

  Tensor from_matrices(Tensor product) const {
    const Dims order = joined({stack, rows, columns});
    return transpose(reshape(std::move(product), ir::permute(shape, order)), inverse(order));
  }
};

/// A small result of a long sum has too few tiles for threads, so the sum is cut into blocks.
Tensor matrix_product(Tensor a, Tensor b) {
  constexpr std::int64_t block = 2048;
  constexpr std::int64_t small_result = 1 << 14;
  const std::int64_t blocks = a.shape(-1) / block - 1;  // the rest is one more, and a little longer
  if (blocks < 8 || a.shape(-2) * b.shape(-1) > small_result) {
    return tiled_product(std::move(a), std::move(b));
  }
  b = swapaxes(std::move(b), -1, -2);
  const auto rest = [&](const Tensor& x) { return x(ellipsis, slice(blocks * block, _)); };
  const auto in_blocks = [&](const Tensor& x) {
    Shape shape = x.shape();
    shape.back() = blocks;
    shape.push_back(block);
    return swapaxes(reshape(x(ellipsis, slice(_, blocks * block)), shape), -2, -3);
  };
  return sum(tiled_product(in_blocks(a), swapaxes(in_blocks(b), -1, -2)), -3) +
         tiled_product(rest(a), swapaxes(rest(b), -1, -2));
}

Tensor contract_by_parts(Tensor a, Tensor b, int summed) {
  const auto of = [&](Tensor x, Tensor y) { return contract(std::move(x), std::move(y), summed); };
  if (!is_complex(b.dtype())) {
    return make_complex(of(real(a), b), of(imag(a), b));
  }
  if (!is_complex(a.dtype())) {
    return make_complex(of(a, real(b)), of(a, imag(b)));
  }
  return make_complex(of(real(a), real(b)) - of(imag(a), imag(b)),
                      of(real(a), imag(b)) + of(imag(a), real(b)));
}

}  // namespace

Dims axes_from(int first, int count) {
  Dims axes;
  while (axes.size() < count) {
    axes.push_back(first + axes.size());
  }
  return axes;
}

Dims joined(std::initializer_list<Dims> lists) {
  Dims result;
  for (const Dims& list : lists) {
    std::ranges::copy(list, std::back_inserter(result));
  }
  return result;
}

Tensor sum_in_dtype(Tensor x, const Dims& axes) {
  const DType dtype = x.dtype();
  if (axes.empty()) {
    return x;
  }
  return dtype == bool_ ? any(std::move(x), axes) : sum(std::move(x), axes, {.dtype = dtype});
}

Tensor contract(Tensor a, Tensor b, int summed) {
  const DType dtype = promote_types(a.dtype(), b.dtype());
  if (is_complex(dtype)) {
    return Handle::as_result(contract_by_parts(std::move(a), std::move(b), summed));
  }
  const Roles roles(a, b, summed);
  a = with_dtype(std::move(a), accumulating_dtype(dtype));
  b = with_dtype(std::move(b), accumulating_dtype(dtype));
  Tensor result =
      is_float(dtype) && roles.suits_blas()
          ? roles.from_matrices(matrix_product(
                roles.as_matrices(std::move(a), roles.rows, roles.depth, roles.columns),
                roles.as_matrices(std::move(b), roles.depth, roles.columns, roles.rows)))
          : sum_in_dtype(std::move(a) * std::move(b), roles.depth);
  return Handle::as_result(with_dtype(std::move(result), dtype));
}

}  // namespace frit::engine
