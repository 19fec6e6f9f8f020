#pragma once

#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include <frit/folds.hpp>
#include <frit/op.hpp>
#include <frit/reductions.hpp>

#include "engine/core/cell.hpp"

// What reductions, scans and statistics have in common.

namespace frit::engine {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The options beyond `keepdims` that a reduction has a use for.
struct Takes {
  bool dtype = false;
  bool ddof = false;
  bool where = false;
  bool initial = false;
};

/// One call of a reduction: its axes and options, checked against the operands' shape.
class Reduction {
public:
  Reduction(std::string_view function, const Shape& shape, const Axes& axes,
            const ReduceOptions& options, Takes takes = {});

  /// In increasing order.
  const Dims& axes() const { return axes_; }
  const Dims& kept_axes() const { return kept_; }
  Shape result_shape() const;
  /// The elements that go into each result, if `where` leaves them all.
  std::int64_t count() const { return ir::permute(shape_, axes_).product(); }
  /// The narrower of int32 and int64 that holds the count.
  DType counting_dtype() const;
  void require_elements() const;

  /// Each element's place among those that it is reduced with.
  Edge edge_to_positions(DType dtype) const;
  Tensor positions(DType dtype) const;

  /// The operands have the whole shape. With nothing to reduce, the result is the reducer's start.
  Tensor apply(const ir::SharedReducer& reducer, Edges operands) const;
  /// The elements that `where` selects, and `initial`, cast to `dtype` and combined by `op`. The
  /// result has the accumulating dtype.
  Tensor fold(Op op, Tensor x, DType dtype) const;
  /// The number of elements that `where` selects for each result, as an operand for the dtype.
  Operand selected_count(DType dtype) const;

private:
  Tensor fold_selected(Op op, Tensor x) const;
  /// Strides through the numbers of the positions.
  Dims position_strides() const;

  std::string_view function_;
  Shape shape_;
  Dims axes_;
  Dims kept_;
  const ReduceOptions& options_;
};

/// The dtype in which many elements of the given one are combined: 16-bit floats are widened.
DType accumulating_dtype(DType dtype);
/// The dtype of a sum or a product: small integers are widened.
DType total_dtype(DType dtype);
/// The dtype of a mean: integers give float64.
DType averaging_dtype(DType dtype);

/// `x` rounded to `dtype`, in the accumulating dtype.
Tensor to_accumulate(Tensor x, DType dtype);
/// `x` as a mean of it would accumulate. Complex numbers are refused.
Tensor as_real_float(Tensor x);
/// The cast of a function's result, which is a scalar if it has no axes.
Tensor result_as(Tensor result, DType dtype);

/// How a binary function of the op table is folded over elements of one dtype.
struct Folding {
  DType dtype;  ///< of the result
  /// The operation that `ir::fold_with` takes, unless the elements must be taken one at a time.
  std::optional<Op> associative;
};
Folding folding_of(Op op, DType element, std::optional<DType> wanted);

/// The product of complex numbers, whose accumulators are the two parts.
const Fold& complex_product();

}  // namespace frit::engine
