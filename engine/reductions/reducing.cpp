#include "engine/reductions/reducing.hpp"

#include <algorithm>

#include <frit/complex.hpp>
#include <frit/creation.hpp>
#include <frit/elementwise.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/promotion.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

void check_options(std::string_view function, const Shape& shape, const ReduceOptions& options,
                   Takes takes) {
  const auto refuse_if = [&](bool is_unwanted, std::string_view option) {
    if (is_unwanted) {
      fail("{} takes no {}", function, option);
    }
  };
  refuse_if(options.dtype && !takes.dtype, "dtype");
  refuse_if(options.ddof != 0 && !takes.ddof, "ddof");
  refuse_if(options.where && !takes.where, "where");
  refuse_if(options.initial && !takes.initial, "initial");
  if (options.where && options.where->dtype() != bool_) {
    fail("{}: where must hold bools, not {}", function, name(options.where->dtype()));
  }
  if (options.where && !broadcasts_to(options.where->shape(), shape)) {
    fail("{}: where has the shape {}, which does not broadcast to {}", function,
         to_string(options.where->shape()), to_string(shape));
  }
  if (const Tensor* initial = options.initial ? options.initial->tensor() : nullptr;
      initial != nullptr && initial->ndim() != 0) {
    fail("{}: initial must be one number, not of shape {}", function, to_string(initial->shape()));
  }
}

}  // namespace

Reduction::Reduction(std::string_view function, const Shape& shape, const Axes& axes,
                     const ReduceOptions& options, Takes takes)
    : function_(function),
      shape_(shape),
      axes_(checked_axes(function, axes, shape.size())),
      options_(options) {
  check_options(function, shape, options, takes);
  std::ranges::sort(axes_);
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (!contains(axes_, axis)) {
      kept_.push_back(axis);
    }
  }
}

Shape Reduction::result_shape() const {
  if (!options_.keepdims) {
    return ir::permute(shape_, kept_);
  }
  Shape shape = shape_;
  for (const std::int64_t axis : axes_) {
    shape[axis] = 1;
  }
  return shape;
}

DType Reduction::counting_dtype() const {
  return position_dtype(count());
}

void Reduction::require_elements() const {
  if (options_.initial) {
    return;
  }
  if (options_.where) {
    fail("{} with where needs initial, since where may select nothing", function_);
  }
  if (count() == 0) {
    fail("{} of an empty axis has no value: the shape is {}", function_, to_string(shape_));
  }
}

Dims Reduction::position_strides() const {
  Dims strides = Dims::filled(shape_.size(), 0);
  const Dims within = ir::c_order_strides(ir::permute(shape_, axes_));
  for (int position = 0; position < axes_.size(); ++position) {
    strides[axes_[position]] = within[position];
  }
  return strides;
}

Edge Reduction::edge_to_positions(DType dtype) const {
  return edge_to_iota(dtype, position_strides());
}

Tensor Reduction::positions(DType dtype) const {
  Tensor numbers = engine::positions(count(), dtype);
  return Handle::read_only(Handle::restride(std::move(numbers), shape_, position_strides()));
}

Tensor Reduction::apply(const ir::SharedReducer& reducer, Edges operands) const {
  if (shape_.product() == 0) {
    return full(result_shape(), reducer->monoid->start[0], reducer->dtype());
  }
  ir::Definition definition{.primitive = ir::Primitive::reduce,
                            .dtype = reducer->dtype(),
                            .reduced_axes = axes_.size(),
                            .shape = shape_,
                            .reducer = reducer};
  const Dims kept_strides = ir::permute(operands[0].strides, kept_);
  const bool is_in_order =
      kept_.empty() || (kept_.back() == kept_.size() - 1 && is_in_c_order(kept_strides));
  if (is_in_order) {
    return Handle::whole(make_pending(definition, std::move(operands)), result_shape());
  }
  const Shape kept_shape = ir::permute(shape_, kept_);
  const Dims layout = memory_order(kept_shape, std::array{&kept_strides});
  Dims order = ir::permute(kept_, layout);
  std::ranges::copy(axes_, std::back_inserter(order));
  reorder_axes(definition, operands, order);
  Tensor result =
      Handle::whole(make_pending(definition, std::move(operands)), ir::permute(kept_shape, layout));
  result = transpose(std::move(result), inverse(layout));
  return options_.keepdims ? expand_dims(std::move(result), axes_) : std::move(result);
}

Tensor Reduction::fold_selected(Op op, Tensor x) const {
  if (is_complex(x.dtype()) && op == Op::add) {
    return make_complex(fold_selected(op, real(x)), fold_selected(op, imag(x)));
  }
  if (is_complex(x.dtype())) {
    x = options_.where ? where(*options_.where, std::move(x), 1) : std::move(x);
    auto [re, im] =
        reduce<2>(complex_product(), {real(x), imag(x)}, axes_, {.keepdims = options_.keepdims});
    return make_complex(std::move(re), std::move(im));
  }
  const ir::SharedReducer& reducer = ir::fold_with(op, x.dtype());
  if (options_.where) {
    x = where(*options_.where, std::move(x), reducer->monoid->start[0]);
  }
  return apply(reducer, edges(edge_to(std::move(x), shape_)));
}

Tensor Reduction::fold(Op op, Tensor x, DType dtype) const {
  Tensor result = fold_selected(op, to_accumulate(std::move(x), dtype));
  if (!options_.initial) {
    return result;
  }
  return frit::apply(op, asarray(*options_.initial, dtype), std::move(result));
}

Operand Reduction::selected_count(DType dtype) const {
  if (!options_.where) {
    return static_cast<double>(count());
  }
  Tensor ones = astype(*options_.where, counting_dtype());
  return astype(
      apply(ir::fold_with(Op::add, counting_dtype()), edges(edge_to(std::move(ones), shape_))),
      dtype);
}

DType accumulating_dtype(DType dtype) {
  return is_narrow_float(dtype) ? float32 : dtype;
}

DType total_dtype(DType dtype) {
  return is_unsigned(dtype) ? uint64 : is_signed(dtype) || dtype == bool_ ? int64 : dtype;
}

DType averaging_dtype(DType dtype) {
  return is_inexact(dtype) ? dtype : float64;
}

Tensor to_accumulate(Tensor x, DType dtype) {
  return with_dtype(with_dtype(std::move(x), dtype), accumulating_dtype(dtype));
}

Tensor as_real_float(Tensor x) {
  const DType dtype = accumulating_dtype(real_dtype(averaging_dtype(x.dtype())));
  return with_dtype(std::move(x), dtype);
}

Tensor result_as(Tensor result, DType dtype) {
  return Handle::as_result(with_dtype(std::move(result), dtype));
}

Folding folding_of(Op op, DType element, std::optional<DType> wanted) {
  const OpInfo& row = info(op);
  if (row.arity != 2) {
    fail("{} cannot be folded, since it does not take two operands", row.name);
  }
  const bool is_total = op == Op::add || op == Op::multiply;
  const DType given = wanted.value_or(is_total ? total_dtype(element) : element);
  if (is_complex(given) && !is_total && row.rule != TypeRule::logical) {
    refuse_complex(given);
  }
  const DType dtype = is_total ? given : computing_dtype(op, given);
  if (ir::result_dtype(op, dtype) != dtype || wanted.value_or(dtype) != dtype) {
    fail("{} cannot be folded over {}, since it returns {}", row.name, name(given),
         name(ir::result_dtype(op, dtype)));
  }
  switch (op) {
    case Op::add:
    case Op::multiply:
    case Op::minimum:
    case Op::maximum:
    case Op::bitwise_and:
    case Op::bitwise_or:
    case Op::bitwise_xor: return {dtype, op};
    case Op::fmin: return {dtype, is_float(dtype) ? op : Op::minimum};
    case Op::fmax: return {dtype, is_float(dtype) ? op : Op::maximum};
    case Op::logical_and: return {dtype, Op::bitwise_and};
    case Op::logical_or: return {dtype, Op::bitwise_or};
    case Op::logical_xor: return {dtype, Op::bitwise_xor};
    default: return {dtype, std::nullopt};
  }
}

const Fold& complex_product() {
  const auto multiply = [](const Tensor& a, const Tensor& b, const Tensor& c, const Tensor& d) {
    return std::pair{a * c - b * d, a * d + b * c};
  };
  static const auto* const product =
      new Fold{.start = {1, 0}, .combine = multiply, .commutative = true};
  return *product;
}

}  // namespace frit::engine
