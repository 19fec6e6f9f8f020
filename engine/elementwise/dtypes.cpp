#include <algorithm>
#include <cmath>

#include <frit/creation.hpp>
#include <frit/dtypes.hpp>
#include <frit/elementwise.hpp>

#include "engine/core/build.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/promotion.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"

namespace frit {
namespace {

using namespace engine;

/// The shape that the bytes of `x` have as elements of the dtype.
Shape viewed_shape(const Tensor& x, DType dtype) {
  Shape shape = x.shape();
  if (itemsize(dtype) == itemsize(x.dtype())) {
    return shape;
  }
  const int last = x.ndim() - 1;
  if (last < 0 || (shape[last] > 1 && x.size() > 0 && x.strides()[last] != 1)) {
    fail("view: {} and {} differ in size, so there must be a last axis, and a contiguous one",
         name(x.dtype()), name(dtype));
  }
  const std::int64_t bytes = shape[last] * itemsize(x.dtype());
  if (bytes % itemsize(dtype) != 0) {
    fail("view: the {} bytes of the last axis are not a whole number of {}", bytes, name(dtype));
  }
  shape[last] = bytes / itemsize(dtype);
  return shape;
}

/// Another cell over the memory of `x`, which is evaluated for it.
Tensor alias(const Tensor& x, DType dtype, const Shape& shape) {
  const void* first = x.raw_data();
  bool is_aligned = reinterpret_cast<std::uintptr_t>(first) % itemsize(real_dtype(dtype)) == 0;
  Dims strides = x.strides();
  if (itemsize(dtype) != itemsize(x.dtype())) {
    for (int axis = 0; axis < x.ndim() - 1; ++axis) {
      const std::int64_t bytes = strides[axis] * itemsize(x.dtype());
      is_aligned = is_aligned && (shape[axis] == 1 || bytes % itemsize(dtype) == 0);
      strides[axis] = bytes / itemsize(dtype);
    }
    strides[x.ndim() - 1] = 1;
  }
  if (!is_aligned) {
    fail("view: the elements would not be aligned for {}; make a copy first", name(dtype));
  }
  return view({first, dtype, shape, strides, x.is_writable(), Handle::cell(x)});
}

/// Whether nobody could tell a lazy copy of `x` from a view of it.
bool is_unshared(const Tensor& x) {
  const Cell& cell = *Handle::cell(x);
  return cell.is_traced || x.is_scalar() || (!cell.is_stored() && !cell.is_named(1));
}

}  // namespace

DType result_type(std::span<const Operand> operands) {
  if (operands.empty()) {
    fail("result_type needs at least one array, number or dtype");
  }
  return common_dtype(operands);
}

bool can_cast(DType from, DType to, Casting casting) {
  switch (casting) {
    case Casting::no: return from == to;
    case Casting::safe: return promote_types(from, to) == to;
    case Casting::same_kind: return kind(from) <= kind(to);
    case Casting::unsafe: break;
  }
  return true;
}

bool isdtype(DType dtype, std::string_view category) {
  const std::pair<std::string_view, bool> answers[] = {
      {"bool", dtype == bool_},
      {"signed integer", is_signed(dtype)},
      {"unsigned integer", is_unsigned(dtype)},
      {"integral", is_integer(dtype)},
      {"real floating", is_float(dtype)},
      {"complex floating", is_complex(dtype)},
      {"numeric", dtype != bool_},
  };
  for (const auto& [known, answer] : answers) {
    if (known == category) {
      return answer;
    }
  }
  fail("isdtype: '{}' is not a kind of dtype, as 'integral' and 'real floating' are", category);
}

IntegerLimits iinfo(DType dtype) {
  if (!is_integer(dtype)) {
    fail("iinfo needs an integer dtype, not {}", name(dtype));
  }
  const int bits = 8 * itemsize(dtype);
  const std::uint64_t greatest = ~std::uint64_t{0} >> (64 - bits + (is_signed(dtype) ? 1 : 0));
  return {bits, is_signed(dtype) ? static_cast<std::int64_t>(~greatest) : 0, greatest};
}

FloatLimits finfo(DType dtype) {
  const ir::StandardFloats standard;
  if (!is_inexact(dtype)) {
    fail("finfo needs a floating dtype, not {}", name(dtype));
  }
  const DType part = real_dtype(dtype);
  const double epsilon = std::ldexp(1, -fraction_bits(part));
  const double greatest = std::ldexp(2 - epsilon, exponent_bias(part));
  const double least_normal = std::ldexp(1, 1 - exponent_bias(part));
  return {8 * itemsize(part), epsilon, -greatest, greatest, least_normal, least_normal * epsilon};
}

Tensor view(Tensor x, DType dtype) {
  const DType from = x.dtype();
  const Shape shape = viewed_shape(x, dtype);
  if (dtype == from) {
    return x;
  }
  if (x.size() == 0) {
    return empty(shape, dtype);
  }
  if (dtype == bool_ || from == bool_) {
    // Kernels count on a bool being 0 or 1, so nothing may write other bytes to one.
    return Handle::read_only(dtype == bool_         ? view(std::move(x), uint8) != 0
                             : itemsize(dtype) == 1 ? astype(std::move(x), dtype)
                                                    : view(astype(std::move(x), uint8), dtype));
  }
  if (is_complex(from) && x.ndim() > 0 && itemsize(dtype) < itemsize(from)) {
    return reshape(view(as_pairs(std::move(x)), dtype), shape);
  }
  if (is_complex(dtype) && from == real_dtype(dtype)) {
    Tensor pairs = reshape(x, pairs_shape(shape));
    if (lies_as_complex(pairs)) {
      return from_pairs(std::move(pairs));
    }
  }
  if (itemsize(from) == itemsize(dtype) && !is_complex(from) && !is_complex(dtype) &&
      is_unshared(x)) {
    const bool is_scalar = x.is_scalar();
    Tensor result =
        make_map({.dtype = dtype, .op = Op::bitcast}, shape, edges(Handle::to_edge(std::move(x))));
    return is_scalar ? Handle::as_result(std::move(result)) : std::move(result);
  }
  return alias(x, dtype, shape);
}

}  // namespace frit
