#pragma once

// Not part of <frit/frit.hpp>, since it needs Eigen 3.4.

#include <Eigen/Core>

#include <concepts>
#include <type_traits>

#include <frit/creation.hpp>

namespace frit {

/// A matrix, array, map, block or transpose whose elements lie in memory that outlives it, or that
/// has a name.
template <class Object, class Type = std::remove_cvref_t<Object>>
concept EigenMemory =
    (Type::Flags & Eigen::DirectAccessBit) != 0 &&
    (std::is_lvalue_reference_v<Object> || !std::derived_from<Type, Eigen::PlainObjectBase<Type>>);

/// Borrows the elements, as `view` does. What is a vector by its type has one axis, and the rest
/// two.
template <EigenMemory Object>
Tensor from_eigen(Object&& object) {
  if constexpr (std::remove_cvref_t<Object>::IsVectorAtCompileTime) {
    return view(object.data(), {object.size()}, Dims{object.innerStride()});
  } else {
    return view(object.data(), {object.rows(), object.cols()},
                Dims{object.rowStride(), object.colStride()});
  }
}

template <class T, class Matrix = Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic,
                                                Eigen::Dynamic, Eigen::RowMajor>>
using EigenMap = Eigen::Map<std::conditional_t<std::is_const_v<T>, const Matrix, Matrix>,
                            Eigen::Unaligned, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

/// Evaluates a matrix, or a vector as one column, and maps its elements without a copy. As with
/// `data`, a `T` that is not const counts as a write.
template <Element T>
EigenMap<T> to_eigen(const Tensor& x) {
  if (x.ndim() != 1 && x.ndim() != 2) {
    throw Error("to_eigen: a tensor of shape " + to_string(x.shape()) +
                " is neither a vector nor a matrix");
  }
  const bool is_matrix = x.ndim() == 2;
  return {x.data<T>(),
          x.shape(0),
          is_matrix ? x.shape(1) : 1,
          {x.strides()[0], is_matrix ? x.strides()[1] : 1}};
}

/// The map could outlive the memory: give the tensor a name first.
template <Element T>
EigenMap<T> to_eigen(const Tensor&&) = delete;

}  // namespace frit
