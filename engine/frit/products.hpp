#pragma once

#include <concepts>
#include <string_view>
#include <vector>

#include <frit/tensor.hpp>

// Sums of products. Large ones of floats run on BLAS; the rest fuse with their neighbours.

namespace frit {

/// NumPy's `a @ b`: the product of matrices, of stacks of them, or with a vector on either side.
Tensor matmul(Tensor a, Tensor b);
/// Sums over the last axis of `a` and the last but one of `b`, or its only one.
Tensor dot(Tensor a, Tensor b);
/// The dot product of the flattened tensors, with `a` conjugated.
Tensor vdot(Tensor a, Tensor b);
/// Dot products along an axis, with `a` conjugated. The other axes broadcast.
Tensor vecdot(Tensor a, Tensor b, int axis = -1);
/// Sums over the last axis of both.
Tensor inner(Tensor a, Tensor b);
/// Every element of `a` times every element of `b`, as a matrix.
Tensor outer(Tensor a, Tensor b);
/// The Kronecker product: a copy of `b` for each element of `a`, scaled by it.
Tensor kron(Tensor a, Tensor b);
/// A view with the last two axes exchanged.
Tensor matrix_transpose(Tensor x);

/// Sums over the last `count` axes of `a` and the first `count` of `b`.
Tensor tensordot(Tensor a, Tensor b, int count = 2);
/// Sums over the listed axes, in pairs.
Tensor tensordot(Tensor a, Tensor b, const Dims& a_axes, const Dims& b_axes);

/// Einstein's summation, as in `einsum("bij,bjk->bik", a, b)`.
Tensor einsum(std::string_view subscripts, std::vector<Tensor> operands);

template <std::same_as<Tensor>... Tensors>
Tensor einsum(std::string_view subscripts, Tensors... operands) {
  std::vector<Tensor> list;
  (list.push_back(std::move(operands)), ...);
  return einsum(subscripts, std::move(list));
}

}  // namespace frit
