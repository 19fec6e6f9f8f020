#include "engine/core/pairs.hpp"

#include <array>

#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"

namespace frit::engine {

bool lies_as_complex(const Tensor& pairs) {
  const int last = pairs.ndim() - 1;
  for (int axis = 0; axis < last; ++axis) {
    if (pairs.shape()[axis] > 1 && pairs.strides()[axis] % 2 != 0) {
      return false;
    }
  }
  return pairs.strides()[last] == 1 && Handle::offset(pairs) % 2 == 0;
}

Shape pairs_shape(Shape shape) {
  if (shape.size() >= max_rank) {
    fail("a complex tensor can have at most {} axes", max_rank - 1);
  }
  shape.push_back(2);
  return shape;
}

Tensor as_pairs(Tensor z) {
  Shape shape = pairs_shape(z.shape());
  Dims strides;
  for (const std::int64_t stride : z.strides()) {
    strides.push_back(2 * stride);
  }
  strides.push_back(1);
  const DType dtype = real_dtype(z.dtype());
  const std::int64_t offset = 2 * Handle::offset(z);
  return Handle::restride(Handle::recount(std::move(z), dtype, offset), std::move(shape),
                          std::move(strides));
}

Tensor from_pairs(Tensor pairs) {
  const DType part = pairs.dtype();
  if (!lies_as_complex(pairs)) {
    pairs = copy_of(std::move(pairs), part);
  }
  Shape shape;
  Dims strides;
  for (int axis = 0; axis < pairs.ndim() - 1; ++axis) {
    shape.push_back(pairs.shape()[axis]);
    strides.push_back(pairs.strides()[axis] / 2);
  }
  const std::int64_t offset = Handle::offset(pairs) / 2;
  return Handle::restride(Handle::recount(std::move(pairs), promote_types(part, complex64), offset),
                          std::move(shape), std::move(strides));
}

Tensor from_parts(Tensor real, Tensor imaginary) {
  const Shape shape = broadcast_shapes(real.shape(), imaginary.shape());
  // As for any elementwise result, the axes lie in memory as those of the operands do.
  const std::array strides{broadcast_strides(real, shape), broadcast_strides(imaginary, shape)};
  const Dims order = memory_order(shape, std::array{&strides[0], &strides[1]});
  std::vector<Tensor> columns;
  for (Tensor* part : {&real, &imaginary}) {
    columns.push_back(transpose(broadcast_to(std::move(*part), shape), order)(ellipsis, newaxis));
  }
  return transpose(from_pairs(join(std::move(columns), shape.size())), inverse(order));
}

}  // namespace frit::engine
