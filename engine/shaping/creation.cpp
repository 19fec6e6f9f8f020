#include <algorithm>
#include <cmath>

#include <frit/creation.hpp>

#include "engine/core/build.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/promotion.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

/// Makes a tensor whose axes lie in memory in the same order as those of `model`.
template <class Make>
Tensor laid_out_like(const Tensor& model, const Make& make) {
  const Dims order = memory_order(model.shape(), std::array{&model.strides()});
  return transpose(make(ir::permute(model.shape(), order), order), inverse(order));
}

}  // namespace

Tensor empty(const Shape& shape, DType dtype) {
  if (is_complex(dtype)) {
    return from_pairs(empty(pairs_shape(shape), real_dtype(dtype)));
  }
  return Handle::whole(make_stored(dtype, checked_size(shape)), shape);
}

Tensor zeros(const Shape& shape, DType dtype) {
  return full(shape, 0, dtype);
}

Tensor ones(const Shape& shape, DType dtype) {
  return full(shape, 1, dtype);
}

Tensor full(const Shape& shape, Operand value, std::optional<DType> dtype) {
  if (Tensor* tensor = value.tensor()) {
    const DType result = dtype.value_or(tensor->dtype());
    return copy_of(broadcast_to(std::move(*tensor), shape), result);
  }
  if (dtype && is_complex(*dtype)) {
    return with_dtype(full(shape, std::move(value), real_dtype(*dtype)), *dtype);
  }
  const Scalar number = checked_cast(value.number(), dtype.value_or(default_dtype(value.number())));
  return make_map({.dtype = number.dtype()}, shape, edges(edge_to(number, shape)));
}

Tensor empty_like(const Tensor& x, std::optional<DType> dtype) {
  return laid_out_like(
      x, [&](const Shape& shape, const Dims&) { return empty(shape, dtype.value_or(x.dtype())); });
}

Tensor zeros_like(const Tensor& x, std::optional<DType> dtype) {
  return full_like(x, 0, dtype);
}

Tensor ones_like(const Tensor& x, std::optional<DType> dtype) {
  return full_like(x, 1, dtype);
}

Tensor full_like(const Tensor& x, Operand value, std::optional<DType> dtype) {
  return laid_out_like(x, [&](const Shape& shape, const Dims& order) {
    if (Tensor* tensor = value.tensor()) {
      *tensor = transpose(broadcast_to(std::move(*tensor), x.shape()), order);
    }
    return full(shape, std::move(value), dtype.value_or(x.dtype()));
  });
}

Tensor scalar(Scalar value) {
  return Handle::of_number(value);
}

Tensor scalar(const Tensor& x) {
  if (x.size() == 1 && x.is_evaluated() && !is_complex(x.dtype())) {
    return scalar(Scalar::read(x.dtype(), Handle::address(x)));
  }
  return Handle::as_result(reshape(x, {}).copy());
}

Tensor asarray(Operand value, std::optional<DType> dtype) {
  if (Tensor* tensor = value.tensor()) {
    const DType result = dtype.value_or(tensor->dtype());
    return tensor->is_scalar() ? copy_of(std::move(*tensor), result)
                               : with_dtype(std::move(*tensor), result);
  }
  Tensor result = empty({}, dtype.value_or(default_dtype(value.number())));
  const Scalar number = checked_cast(value.number(), real_dtype(result.dtype()));
  std::fill_n(Handle::address(result), result.nbytes(), std::byte{0});  // for an imaginary part
  number.write(Handle::address(result));
  return result;
}

Tensor view(Borrowed memory) {
  if (checked_size(memory.shape) == 0) {
    return empty(memory.shape, memory.dtype);
  }
  const Dims strides = memory.strides.value_or(ir::c_order_strides(memory.shape));
  if (strides.size() != memory.shape.size()) {
    fail("view: the strides {} do not match the shape {}", to_string(strides),
         to_string(memory.shape));
  }
  // This leaves room to count bytes without overflow, and is more than any address space holds.
  constexpr double farthest_reach = 0x1p56;
  double reach = 0;
  for (int axis = 0; axis < strides.size(); ++axis) {
    reach += std::abs(static_cast<double>(strides[axis])) *
             std::max<std::int64_t>(memory.shape[axis] - 1, 1);
  }
  if (reach > farthest_reach) {
    fail("view: the strides {} are too large for the shape {}", to_string(strides),
         to_string(memory.shape));
  }
  if (memory.first == nullptr) {
    fail("view: the pointer is null");
  }
  auto cell = make_cell(real_dtype(memory.dtype));
  cell->data = static_cast<std::byte*>(const_cast<void*>(memory.first));
  cell->elements = ir::span_of(memory.shape, strides, 0);
  if (is_complex(memory.dtype)) {
    cell->elements = {2 * cell->elements.low, 2 * cell->elements.high + 1};
  }
  cell->held_bytes = cell->bytes();
  cell->owner = std::move(memory.owner);
  cell->is_exposed = true;
  Tensor result = Handle::restride(
      Handle::recount(Handle::whole(std::move(cell), {}), memory.dtype, 0), memory.shape, strides);
  return memory.writable && !may_overlap_itself(memory.shape, strides) ? result
                                                                       : Handle::read_only(result);
}

}  // namespace frit
