#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <frit/dims.hpp>
#include <frit/dtype.hpp>
#include <frit/error.hpp>
#include <frit/index.hpp>
#include <frit/scalar.hpp>

namespace frit {

namespace engine {
struct Cell;
struct Handle;
}  // namespace engine

class Operand;
class Selection;
class Tensor;

/// An index that picks elements by a tensor of integers or a mask.
template <class T>
concept IndexTensor = std::derived_from<T, Tensor> || std::same_as<T, Selection>;

/// Typed access to evaluated elements at the speed of a pointer: `pixels(row, column)`. Indices are
/// not checked. It keeps the memory alive.
template <Element T, int Rank>
class Elements {
public:
  Elements(T* first, const Dims& strides, std::shared_ptr<const void> owner)
      : first_(first), owner_(std::move(owner)) {
    for (int axis = 0; axis < Rank; ++axis) {
      strides_[axis] = strides[axis];
    }
  }

  template <std::integral... Integers>
    requires(sizeof...(Integers) == Rank)
  T& operator()(Integers... indices) const {
    [[maybe_unused]] int axis = 0;
    std::int64_t offset = 0;
    ((offset += static_cast<std::int64_t>(indices) * strides_[axis++]), ...);
    return first_[offset];
  }

private:
  T* first_;
  std::array<std::int64_t, Rank> strides_{};
  std::shared_ptr<const void> owner_;
};

/// A handle on an array that may not have been computed yet. Copies and basic slices share its
/// memory, as names do in NumPy. A tensor that was moved from may only be assigned or destroyed.
class Tensor {
public:
  /// An empty float64 vector.
  Tensor();
  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) noexcept = default;
  ~Tensor() = default;

  /// `a = b` rebinds the handle.
  Tensor& operator=(const Tensor&) & = default;
  Tensor& operator=(Tensor&&) & noexcept = default;
  /// `a(slice(1, _)) = b` writes through.
  void operator=(Operand value) &&;

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  /// The extent of one axis; a negative one counts from the end.
  std::int64_t shape(int axis) const;
  /// In elements, not bytes.
  const Dims& strides() const { return strides_; }
  int ndim() const { return shape_.size(); }
  std::int64_t size() const { return shape_.product(); }
  std::int64_t nbytes() const { return size() * itemsize(dtype_); }
  bool is_evaluated() const;
  /// Whether the elements lie in C order, without gaps.
  bool is_contiguous() const;
  bool is_writable() const { return writable_; }
  /// Whether NumPy would hold this as an immutable scalar: a 0-d result of a function.
  bool is_scalar() const;

  /// `x(1, slice(2, _), newaxis)` is NumPy's `x[1, 2:, None]`, a view. If an index is a tensor,
  /// the result is a `Selection`: see <frit/indexing.hpp>.
  template <class... Indices>
  auto operator()(Indices... indices) const& {
    return Tensor(*this)(std::move(indices)...);
  }
  template <class... Indices>
  auto operator()(Indices... indices) && {
    if constexpr ((IndexTensor<Indices> || ...)) {
      return make_selection(std::move(*this), std::move(indices)...);
    } else {
      const std::array<Index, sizeof...(Indices)> list{to_index(indices)...};
      return index(std::move(*this), list);
    }
  }

  /// Writes `value`, broadcast and cast, into this tensor's memory, at once.
  void assign(Operand value) const;

  /// An evaluated copy with C-ordered memory of its own.
  Tensor copy() const;

  /// The only element. A complex one must be asked for as a `std::complex`.
  Scalar item() const;
  template <Element T>
  T item() const {
    if constexpr (ComplexElement<T>) {
      const auto [real, imaginary] = item_parts();
      return T(real, imaginary);
    } else {
      return item().as<T>();
    }
  }
  /// Whether the only element is non-zero.
  explicit operator bool() const;

  /// Evaluates, and returns the address of the element whose indices are all zero.
  const void* raw_data() const;
  /// The same for writing: expressions that read this memory keep the values that they saw.
  void* mutable_raw_data() const;

  /// `raw_data` for a const `T` and `mutable_raw_data` otherwise, once `T` is checked to be the
  /// dtype.
  template <Element T>
  T* data() const {
    require_dtype(dtype_of<T>);
    if constexpr (std::is_const_v<T>) {
      return static_cast<T*>(raw_data());
    } else {
      return static_cast<T*>(mutable_raw_data());
    }
  }

  template <Element T, int Rank>
  Elements<T, Rank> elements() const {
    require_rank(Rank);
    return {data<T>(), strides_, cell_};
  }

  /// The elements in C order, cast to `T`.
  template <Element T>
  std::vector<T> to_vector() const {
    const Tensor dense = dense_as(dtype_of<T>);
    const T* first = dense.data<const T>();
    return std::vector<T>(first, first + size());  // with braces, two pointers would be two bools
  }

  friend Tensor index(Tensor x, std::span<const Index> indices);

private:
  friend struct engine::Handle;

  /// The whole of a cell, in C order.
  Tensor(std::shared_ptr<engine::Cell> cell, const Shape& shape);
  void require_dtype(DType wanted) const;
  void require_rank(int wanted) const;
  Tensor dense_as(DType wanted) const;
  std::pair<double, double> item_parts() const;

  std::shared_ptr<engine::Cell> cell_;
  Shape shape_;
  Dims strides_;
  std::int64_t offset_ = 0;
  DType dtype_ = float64;
  bool writable_ = true;
};

/// `x(...)` for indices that are known only at run time.
Tensor index(Tensor x, std::span<const Index> indices);

/// A tensor or a bare number. A bare number is weak: `x * 2.5` keeps a float32 `x` in float32.
class Operand {
public:
  Operand(const Tensor& tensor) : value_(tensor) {}
  Operand(Tensor&& tensor) : value_(std::move(tensor)) {}
  Operand(Scalar number) : value_(number) {}
  template <RealElement T>
  Operand(T number) : value_(Scalar(number)) {}
  template <ComplexElement T>
  Operand(T number) : Operand(weak_complex(number.real(), number.imag())) {}

  /// A bare complex number. It is held as a 0-d complex128 tensor, and is weak all the same.
  static Operand weak_complex(double real, double imaginary);

  bool is_weak() const { return tensor() == nullptr || is_weak_complex_; }
  /// Null for a bare real number.
  Tensor* tensor() { return std::get_if<Tensor>(&value_); }
  const Tensor* tensor() const { return std::get_if<Tensor>(&value_); }
  Scalar number() const { return std::get<Scalar>(value_); }

private:
  std::variant<Scalar, Tensor> value_;
  bool is_weak_complex_ = false;
};

}  // namespace frit
