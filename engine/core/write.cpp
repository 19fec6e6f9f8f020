#include "engine/core/write.hpp"

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>

#include "engine/core/build.hpp"
#include "engine/core/evaluate.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/protect.hpp"
#include "engine/core/shape.hpp"
#include "engine/core/traced_write.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

bool is_same_view(const Tensor& a, const Tensor& b) {
  return Handle::cell(a) == Handle::cell(b) && Handle::offset(a) == Handle::offset(b) &&
         a.shape() == b.shape() && a.strides() == b.strides();
}

}  // namespace

Tensor fit_to(Tensor value, const Shape& shape) {
  const Shape original = value.shape();
  while (value.ndim() > shape.size() && value.shape()[0] == 1) {
    value = std::move(value)(0);
  }
  if (!broadcasts_to(value.shape(), shape)) {
    fail("cannot assign a value of shape {} to a destination of shape {}", to_string(original),
         to_string(shape));
  }
  return value;
}

void check_in_place(Op op, const Tensor& result, const Tensor& target) {
  if (kind(result.dtype()) > kind(target.dtype())) {
    fail("{}: cannot store the {} result in place in {}", info(op).name, name(result.dtype()),
         name(target.dtype()));
  }
  if (result.shape() != target.shape()) {
    fail("{}: cannot store a result of shape {} in place in shape {}", info(op).name,
         to_string(result.shape()), to_string(target.shape()));
  }
}

void require_assignable(const Tensor& target, const Tensor& values) {
  if (is_complex(values.dtype()) && !is_complex(target.dtype())) {
    fail("cannot assign complex numbers to {}; take their real part first", name(target.dtype()));
  }
  if (!target.is_writable()) {
    fail("cannot assign to {}", target.is_scalar() ? "a scalar" : "a read-only tensor");
  }
}

void carry_out(const Tensor& target, const ir::Definition& definition, Edges operands) {
  const auto write = make_cell(definition, std::move(operands));
  write->connect();
  protect_readers(target, write.get());
  evaluate_write(*write, target);
}

}  // namespace frit::engine

namespace frit {

using namespace engine;

void Tensor::assign(Operand value) const {
  Tensor source = fit_to(
      value.tensor() != nullptr ? std::move(*value.tensor()) : asarray(std::move(value), dtype_),
      shape_);
  require_assignable(*this, source);
  if (is_complex(dtype_)) {
    as_pairs(*this).assign(as_pairs(with_dtype(std::move(source), dtype_)));
    return;
  }
  if (size() == 0 || is_same_view(source, *this)) {
    return;
  }
  if (cell_->is_traced || source.cell_->is_traced) {
    assign_traced(*this, std::move(source));
    return;
  }
  eval(*this);
  if (size() == 1 && source.is_evaluated()) {
    const Scalar element = source.item().cast(dtype_);
    protect_readers(*this);
    element.write(Handle::address(*this));
    return;
  }

  // The cast is also what goes to a buffer if the write must be staged.
  Edge staged = edge_to(astype(std::move(source), dtype_), shape_);
  Edges operands = edges(std::move(staged), edge_to(*this, shape_));
  ir::Definition definition{.primitive = ir::Primitive::write, .dtype = dtype_, .shape = shape_};
  reorder_axes(definition, operands, memory_order(shape_, std::array{&strides_}));
  carry_out(*this, definition, std::move(operands));
}

void Tensor::operator=(Operand value) && {
  assign(std::move(value));
}

void update(Tensor& target, Op op, Operand value) {
  Tensor result = apply(op, target, std::move(value));
  if (target.is_scalar()) {
    if (!Handle::cell(result)->is_traced) {
      eval(result);
    }
    target = std::move(result);
    return;
  }
  check_in_place(op, result, target);
  target.assign(std::move(result));
}

}  // namespace frit
