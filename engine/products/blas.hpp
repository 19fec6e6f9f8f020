#pragma once

#include <cstdint>
#include <limits>

namespace frit::engine::blas {

/// The most that an extent or a stride may be.
inline constexpr std::int64_t largest = std::numeric_limits<int>::max();

/// A matrix whose rows, or if it is transposed its columns, are contiguous and `stride` apart.
template <class T>
struct Matrix {
  T* first;
  std::int64_t stride;
  bool is_transposed = false;

  /// The part that starts at this element.
  Matrix from(std::int64_t row, std::int64_t column) const {
    const std::int64_t offset = is_transposed ? column * stride + row : row * stride + column;
    return {first + offset, stride, is_transposed};
  }
};

struct Extents {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
};

/// `product = a @ b` for float or double, on the calling thread. Any thread may call it.
template <class T>
void multiply(Extents extents, Matrix<const T> a, Matrix<const T> b, Matrix<T> product);

/// The same for `a @ a.T`, in half the time. It writes only at and below the diagonal.
template <class T>
void multiply_by_transpose(Extents extents, Matrix<const T> a, Matrix<T> product);

}  // namespace frit::engine::blas
