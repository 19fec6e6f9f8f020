#include <cstring>

#include <frit/creation.hpp>
#include <frit/evaluation.hpp>
#include <frit/tensor.hpp>

#include "engine/core/build.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/protect.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"
#include "runtime/ledger.hpp"

namespace frit {

using namespace engine;

namespace {
// Up to this size, a plain copy is done before threads could help or a kernel be compiled.
constexpr std::int64_t longest_plain_copy = 1 << 19;
}  // namespace

Tensor::Tensor() : Tensor(empty({0})) {}

Tensor::Tensor(std::shared_ptr<Cell> cell, const Shape& shape)
    : cell_(std::move(cell)),
      shape_(shape),
      strides_(ir::c_order_strides(shape)),
      dtype_(cell_->dtype()) {}

std::int64_t Tensor::shape(int axis) const {
  return shape_[checked_axis("shape", axis, ndim())];
}

bool Tensor::is_evaluated() const {
  return cell_->is_stored();
}

bool Tensor::is_contiguous() const {
  std::int64_t expected = 1;
  for (int axis = ndim() - 1; axis >= 0; --axis) {
    if (shape_[axis] != 1 && strides_[axis] != expected) {
      return size() == 0;
    }
    expected *= shape_[axis];
  }
  return true;
}

bool Tensor::is_scalar() const {
  return ndim() == 0 && cell_->is_scalar;
}

Tensor Tensor::copy() const {
  if (is_evaluated() && is_contiguous() && nbytes() <= longest_plain_copy) {
    Tensor result = empty(shape_, dtype_);
    std::memcpy(Handle::address(result), Handle::address(*this), nbytes());
    return result;
  }
  Tensor result = copy_of(*this, dtype_);
  if (!cell_->is_traced) {
    eval(result);
  }
  return result;
}

Scalar Tensor::item() const {
  if (size() != 1) {
    fail("only a tensor of one element has a single value, and this one has shape {}",
         to_string(shape_));
  }
  if (!is_evaluated() && !cell_->is_traced && cell_->definition.size() > 1) {
    return copy().item();
  }
  eval({this, 1});
  return Scalar::read(dtype_, Handle::address(*this));
}

std::pair<double, double> Tensor::item_parts() const {
  if (!is_complex(dtype_) || size() != 1) {
    return {item<double>(), 0};
  }
  const std::vector<double> parts = as_pairs(*this).to_vector<double>();
  return {parts[0], parts[1]};
}

Tensor::operator bool() const {
  const ir::StandardFloats standard;
  const auto [real, imaginary] = item_parts();
  return real != 0 || imaginary != 0;
}

const void* Tensor::raw_data() const {
  eval({this, 1});
  cell_->expose();
  return Handle::address(*this);
}

void* Tensor::mutable_raw_data() const {
  if (!writable_) {
    fail("the tensor is read-only: ask for const elements");
  }
  raw_data();
  protect_readers(*this);
  return Handle::address(*this);
}

void Tensor::require_dtype(DType wanted) const {
  if (wanted != dtype_) {
    fail("the elements are {}, not {}", name(dtype_), name(wanted));
  }
}

void Tensor::require_rank(int wanted) const {
  if (wanted != ndim()) {
    fail("a tensor of shape {} does not take {} indices", to_string(shape_), wanted);
  }
}

Tensor Tensor::dense_as(DType wanted) const {
  runtime::Ledger::require_room(size() * itemsize(wanted));  // for the vector that is made of it
  const bool is_whole = is_evaluated() || nbytes() == cell_->bytes();
  return wanted == dtype_ && is_contiguous() && is_whole ? *this : copy_of(*this, wanted);
}

Operand Operand::weak_complex(double real, double imaginary) {
  Tensor number = empty({}, complex128);
  const std::array parts{real, imaginary};
  std::memcpy(Handle::address(number), parts.data(), sizeof parts);
  Operand operand(std::move(number));
  operand.is_weak_complex_ = true;
  return operand;
}

}  // namespace frit
