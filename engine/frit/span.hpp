#pragma once

#include <cstddef>
#include <span>

#include <frit/tensor.hpp>

namespace frit {

/// Evaluates a C-ordered tensor, and gives its elements without a copy. As with `data`, a `T` that
/// is not const counts as a write. They last for as long as some tensor shares their memory.
template <Element T>
std::span<T> as_span(const Tensor& x) {
  if (!x.is_contiguous()) {
    throw Error("as_span: the elements are not contiguous; use ascontiguousarray, or elements");
  }
  return {x.data<T>(), static_cast<std::size_t>(x.size())};
}

/// The span could outlive the memory: give the tensor a name first.
template <Element T>
std::span<T> as_span(const Tensor&&) = delete;

}  // namespace frit
