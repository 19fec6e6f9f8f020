#include "engine/order/keys.hpp"

#include <frit/dtypes.hpp>
#include <frit/elementwise.hpp>

#include "engine/core/build.hpp"

namespace frit::engine {
namespace {

std::int64_t greatest(DType key) {
  return static_cast<std::int64_t>(iinfo(key).max);
}

/// Turns the bits of `dtype` into keys, and keys back into those bits.
Tensor turned(Tensor bits, DType dtype) {
  const DType key = bits.dtype();
  if (is_float(dtype)) {  // negative floats count backwards
    return bits ^ ((bits >> (8 * itemsize(key) - 1)) & greatest(key));
  }
  return is_unsigned(dtype) ? std::move(bits) ^ iinfo(key).min : std::move(bits);
}

Tensor bitcast(Tensor x, DType dtype) {
  if (!is_float(x.dtype()) && !is_float(dtype)) {
    return with_dtype(std::move(x), dtype);
  }
  const Shape shape = x.shape();
  return make_map({.dtype = dtype, .op = Op::bitcast}, shape, edges(edge_to(std::move(x), shape)));
}

}  // namespace

Tensor to_keys(Tensor values, bool descending) {
  const DType dtype = values.dtype();
  if (is_complex(dtype)) {
    refuse_complex(dtype);
  }
  const DType key = *find_dtype(Kind::signed_integer, std::max(itemsize(dtype), 2));
  Tensor keys = turned(bitcast(values, key), dtype);
  if (descending) {
    keys = ~std::move(keys);
  }
  return is_float(dtype) ? where(isnan(std::move(values)), greatest(key), std::move(keys)) : keys;
}

Tensor from_keys(Tensor keys, DType dtype, bool descending) {
  return bitcast(turned(descending ? ~std::move(keys) : std::move(keys), dtype), dtype);
}

}  // namespace frit::engine
