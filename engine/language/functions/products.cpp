#include <frit/products.hpp>

#include "engine/language/library.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

Tensor tensordot_over(Tensor a, Tensor b, Value axes) {
  if (is_single_number(axes)) {
    return tensordot(std::move(a), std::move(b), to<int>(std::move(axes)));
  }
  const auto pair = to<Values>(std::move(axes));
  if (pair.size() != 2) {
    fail("tensordot: axes is a count, or the axes of a and those of b");
  }
  return tensordot(std::move(a), std::move(b), to<Dims>(pair[0]), to<Dims>(pair[1]));
}

// `optimize` chooses only the order of the work, which frit always does.
Tensor einsum_of(const std::string& subscripts, std::vector<Tensor> operands,
                 const Value& /*optimize*/) {
  return einsum(subscripts, std::move(operands));
}

}  // namespace

void add_products(Library& library) {
  using enum Role;
  library.add({
      {"matmul", "x1, x2, out=None", "x1 @ x2: the product of matrices, or of stacks of them",
       matmul},
      {"dot", "a, b, out=None", "the sum of products over a's last axis and b's last but one", dot,
       also_method},
      {"vdot", "a, b", "the dot product of the flattened arrays, with a conjugated", vdot},
      {"vecdot", "x1, x2, out=None, *, axis=-1", "dot products along an axis, with x1 conjugated",
       vecdot},
      {"inner", "a, b", "the sum of products over the last axis of both", inner},
      {"outer", "a, b, out=None", "every element of a times every element of b, as a matrix",
       outer},
      {"kron", "a, b", "the Kronecker product", kron},
      {"matrix_transpose", "x", "the last two axes exchanged", matrix_transpose},
      {"ndarray.mT", "x", "the last two axes exchanged", matrix_transpose, attribute},
      {"tensordot", "a, b, axes=2", "the sum of products over pairs of axes", tensordot_over},
      {"einsum", "subscripts, *operands, out=None, optimize=False",
       "Einstein's summation, two operands at a time whatever optimize says", einsum_of},
  });
}

}  // namespace frit::language
