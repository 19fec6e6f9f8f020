#include <algorithm>
#include <limits>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/reductions.hpp>

#include "engine/build.hpp"
#include "engine/shape.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

/// The options beyond `keepdims` that a reduction has a use for.
enum class Takes : std::uint8_t { nothing, dtype, dtype_and_ddof };

/// One call of a reduction: its axes, checked against the tensor's shape.
class Reduction {
public:
  Reduction(std::string_view function, const Tensor& x, const Axes& axes,
            const ReduceOptions& options, Takes takes)
      : function_(function), shape_(x.shape()), axes_(checked_axes(function, axes, x.ndim())) {
    if ((options.dtype && takes == Takes::nothing) ||
        (options.ddof != 0 && takes != Takes::dtype_and_ddof)) {
      fail("{} takes no {}", function, options.ddof != 0 ? "ddof" : "dtype");
    }
    std::ranges::sort(axes_);
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if (!contains(axes_, axis)) {
        kept_.push_back(axis);
      }
    }
    if (options.keepdims) {
      restored_ = axes_;
    }
  }

  /// The elements that go into each result.
  std::int64_t count() const { return ir::permute(shape_, axes_).product(); }

  void require_elements() const {
    if (count() == 0) {
      fail("{} of an empty axis has no value: the shape is {}", function_, to_string(shape_));
    }
  }

  /// Each element's place among those that it is reduced with.
  Edge positions(DType dtype) const {
    Dims strides = Dims::filled(shape_.size(), 0);
    const Dims within = ir::c_order_strides(ir::permute(shape_, axes_));
    for (int position = 0; position < axes_.size(); ++position) {
      strides[axes_[position]] = within[position];
    }
    return edge_to_iota(dtype, strides);
  }

  /// The reducer's first operand is `x`. With nothing to reduce, the result is its start.
  Tensor apply(const ir::SharedReducer& reducer, Tensor x, std::optional<Edge> second = {}) const {
    const Shape kept_shape = ir::permute(shape_, kept_);
    if (shape_.product() == 0) {
      return expand_dims(full(kept_shape, reducer->monoid->start[0], reducer->dtype()), restored_);
    }
    const Dims kept_strides = ir::permute(x.strides(), kept_);
    const Dims layout = memory_order(kept_shape, std::array{&kept_strides});
    Dims order = ir::permute(kept_, layout);
    std::ranges::copy(axes_, std::back_inserter(order));

    std::vector<Edge> operands = edges(edge_to(std::move(x), shape_));
    if (second) {
      operands.push_back(std::move(*second));
    }
    ir::Definition definition{.primitive = ir::Primitive::reduce,
                              .dtype = reducer->dtype(),
                              .reduced_axes = axes_.size(),
                              .shape = shape_,
                              .reducer = reducer};
    reorder_axes(definition, operands, order);
    Tensor result = Handle::whole(make_pending(std::move(definition), std::move(operands)),
                                  ir::permute(kept_shape, layout));
    return expand_dims(transpose(std::move(result), inverse(layout)), restored_);
  }

private:
  std::string_view function_;
  Shape shape_;
  Dims axes_;
  Dims kept_;
  Dims restored_;
};

DType accumulating_dtype(DType dtype) {
  return is_narrow_float(dtype) ? float32 : dtype;
}

Tensor finish(Tensor result, DType dtype) {
  return Handle::as_result(with_dtype(std::move(result), dtype));
}

/// The elements, cast to `dtype`, combined by `op`, in the accumulating dtype.
Tensor fold(const Reduction& reduction, Op op, Tensor x, DType dtype) {
  const DType working = accumulating_dtype(dtype);
  return reduction.apply(ir::fold_with(op, working),
                         with_dtype(with_dtype(std::move(x), dtype), working));
}

Tensor total(std::string_view function, Op op, Tensor x, const Axes& axes,
             const ReduceOptions& options) {
  const Reduction reduction(function, x, axes, options, Takes::dtype);
  const DType dtype = options.dtype.value_or(is_float(x.dtype())      ? x.dtype()
                                             : is_unsigned(x.dtype()) ? uint64
                                                                      : int64);
  return finish(fold(reduction, op, std::move(x), dtype), dtype);
}

Tensor extremum(std::string_view function, Op op, Tensor x, const Axes& axes,
                const ReduceOptions& options) {
  const Reduction reduction(function, x, axes, options, Takes::nothing);
  reduction.require_elements();
  const DType dtype = x.dtype();
  return finish(fold(reduction, op, std::move(x), dtype), dtype);
}

Tensor truth(std::string_view function, Op op, Tensor x, const Axes& axes,
             const ReduceOptions& options) {
  const Reduction reduction(function, x, axes, options, Takes::nothing);
  return finish(fold(reduction, op, std::move(x), bool_), bool_);
}

Tensor position_of_best(std::string_view function, Op beats, Tensor x, const Axes& axes,
                        const ReduceOptions& options) {
  const Reduction reduction(function, x, axes, options, Takes::nothing);
  reduction.require_elements();
  const DType working = accumulating_dtype(x.dtype());
  // Positions as wide as the values fill their vectors alike.
  const bool is_narrow =
      itemsize(working) <= 4 && reduction.count() <= std::numeric_limits<std::int32_t>::max();
  const DType position = is_narrow ? int32 : int64;
  return finish(reduction.apply(ir::position_of_best(beats, working, position),
                                with_dtype(std::move(x), working), reduction.positions(position)),
                int64);
}

DType averaging_dtype(const Tensor& x, const ReduceOptions& options) {
  return options.dtype.value_or(is_float(x.dtype()) ? x.dtype() : float64);
}

/// In the accumulating dtype.
Tensor variance(std::string_view function, Tensor x, const Axes& axes,
                const ReduceOptions& options) {
  const Reduction reduction(function, x, axes, options, Takes::dtype_and_ddof);
  const DType working = accumulating_dtype(averaging_dtype(x, options));
  if (!is_float(working)) {
    fail("{} needs a float dtype, not {}", function, name(working));
  }
  return reduction.apply(ir::squared_deviations(working), with_dtype(std::move(x), working)) /
         std::max(static_cast<double>(reduction.count()) - options.ddof, 0.0);
}

}  // namespace

Tensor sum(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return total("sum", Op::add, std::move(x), axes, options);
}

Tensor prod(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return total("prod", Op::multiply, std::move(x), axes, options);
}

Tensor mean(Tensor x, const Axes& axes, const ReduceOptions& options) {
  const Reduction reduction("mean", x, axes, options, Takes::dtype);
  const DType dtype = averaging_dtype(x, options);
  return finish(fold(reduction, Op::add, std::move(x), dtype) / reduction.count(), dtype);
}

Tensor var(Tensor x, const Axes& axes, const ReduceOptions& options) {
  const DType dtype = averaging_dtype(x, options);
  return finish(variance("var", std::move(x), axes, options), dtype);
}

Tensor std(Tensor x, const Axes& axes, const ReduceOptions& options) {
  const DType dtype = averaging_dtype(x, options);
  return finish(sqrt(variance("std", std::move(x), axes, options)), dtype);
}

Tensor min(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return extremum("min", Op::minimum, std::move(x), axes, options);
}

Tensor max(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return extremum("max", Op::maximum, std::move(x), axes, options);
}

Tensor argmin(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return position_of_best("argmin", Op::less, std::move(x), axes, options);
}

Tensor argmax(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return position_of_best("argmax", Op::greater, std::move(x), axes, options);
}

Tensor any(Tensor x, const Axes& axes, const ReduceOptions& options) {
  return truth("any", Op::bitwise_or, std::move(x), axes, options);
}

Tensor All::operator()(Tensor x, const Axes& axes, const ReduceOptions& options) const {
  return truth("all", Op::bitwise_and, std::move(x), axes, options);
}

Tensor count_nonzero(Tensor x, const Axes& axes, const ReduceOptions& options) {
  const Reduction reduction("count_nonzero", x, axes, options, Takes::nothing);
  return finish(fold(reduction, Op::add, with_dtype(std::move(x), bool_), int64), int64);
}

}  // namespace frit
