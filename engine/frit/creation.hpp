#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <span>

#include <frit/tensor.hpp>
#include <frit/views.hpp>

namespace frit {

/// C-ordered memory whose contents are not set.
Tensor empty(const Shape& shape, DType dtype = float64);
Tensor zeros(const Shape& shape, DType dtype = float64);
Tensor ones(const Shape& shape, DType dtype = float64);
/// Without a dtype, a bare number gives bool, int64 or float64.
Tensor full(const Shape& shape, Operand value, std::optional<DType> dtype = {});

Tensor empty_like(const Tensor& x, std::optional<DType> dtype = {});
Tensor zeros_like(const Tensor& x, std::optional<DType> dtype = {});
Tensor ones_like(const Tensor& x, std::optional<DType> dtype = {});
Tensor full_like(const Tensor& x, Operand value, std::optional<DType> dtype = {});

Tensor arange(Scalar stop, std::optional<DType> dtype = {});
Tensor arange(Scalar start, Scalar stop, Scalar step = 1, std::optional<DType> dtype = {});
/// The ends broadcast together, and the samples run along a new first axis.
Tensor linspace(Operand start, Operand stop, std::int64_t count = 50, bool endpoint = true,
                std::optional<DType> dtype = {});

/// An immutable 0-d tensor of the number's own dtype, like NumPy's `float32(0.1)`. It is not weak.
Tensor scalar(Scalar value);
/// The same of a tensor's only element, which is computed now.
Tensor scalar(const Tensor& x);

/// A tensor as it is, cast if its dtype differs; a bare number as a 0-d array. An integer that the
/// dtype cannot hold is an error.
Tensor asarray(Operand value, std::optional<DType> dtype = {});

/// Memory that someone else owns. `first` is the element whose indices are all zero.
struct Borrowed {
  const void* first = nullptr;
  DType dtype = float64;
  Shape shape;
  std::optional<Dims> strides;  ///< in elements; C order if absent
  bool writable = false;
  std::shared_ptr<const void> owner;  ///< kept alive for as long as the memory is in use
};

/// Borrows memory without copying it. It is read when an expression is evaluated.
Tensor view(Borrowed memory);

template <Element T>
Tensor view(T* first, Shape shape, std::optional<Dims> strides = {}) {
  return view({first, dtype_of<T>, std::move(shape), std::move(strides), !std::is_const_v<T>, {}});
}

/// A vector, array or span whose elements outlive the expression that names it.
template <class Range>
concept Borrowable = std::ranges::contiguous_range<Range> && std::ranges::borrowed_range<Range>;

template <Borrowable Range>
Tensor view(Range&& range) {
  return view(std::ranges::data(range), {std::ranges::size(range)});
}

template <Borrowable Range>
Tensor view(Range&& range, const Shape& shape) {
  return reshape(view(range), shape);
}

/// A copy of the values.
template <std::ranges::contiguous_range Range>
Tensor array(const Range& values) {
  Tensor result = empty({std::ranges::size(values)}, dtype_of<std::ranges::range_value_t<Range>>);
  auto* next = result.data<std::ranges::range_value_t<Range>>();
  for (const auto value : values) {
    *next++ = value;
  }
  return result;
}

template <Element T>
Tensor array(std::initializer_list<T> values) {
  return array(std::span(values));
}

}  // namespace frit
