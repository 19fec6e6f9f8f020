#pragma once

#include <cstdint>
#include <optional>

#include <frit/reductions.hpp>
#include <frit/tensor.hpp>
#include <frit/views.hpp>

// Sorting, and what rests on it. NaN sorts last. An axis of `_` means all the elements, flattened.

namespace frit {

struct SortOptions {
  bool descending = false;
};

Tensor sort(Tensor x, std::optional<int> axis = -1, const SortOptions& options = {});
/// The positions that would sort `x`. Equal elements keep their order.
Tensor argsort(Tensor x, std::optional<int> axis = -1, const SortOptions& options = {});
/// The positions that would sort by several keys, stacked along the first axis. The last key counts
/// most.
Tensor lexsort(Tensor keys, int axis = -1);

/// `x` reordered so that each of the places holds what a sort would put there, with nothing greater
/// before it and nothing less after it.
Tensor partition(Tensor x, const Dims& places, std::optional<int> axis = -1);
Tensor argpartition(Tensor x, const Dims& places, std::optional<int> axis = -1);

struct UniqueOptions {
  std::optional<int> axis;  ///< compare whole slices along it, such as rows for 0
  bool equal_nan = true;    ///< count all NaNs as one value
};

struct UniqueCounts {
  Tensor values;
  Tensor counts;
};

struct Unique {
  Tensor values;
  Tensor indices;          ///< where each value first occurs
  Tensor inverse_indices;  ///< each element's place among the values
  Tensor counts;
};

// The distinct values in rising order. Their number depends on the data, so `x` is evaluated.
Tensor unique(Tensor x, const UniqueOptions& options = {});
UniqueCounts unique_counts(Tensor x, const UniqueOptions& options = {.equal_nan = false});
Unique unique_all(Tensor x, const UniqueOptions& options = {.equal_nan = false});

/// What a quantile is when it falls between two elements.
enum class Between : std::uint8_t { linear, lower, higher, nearest, midpoint };

struct QuantileOptions {
  bool keepdims = false;
  Between method = Between::linear;
};

// A NaN among the elements gives NaN, except in the forms that skip it. The axes of `q`, which is
// read at once, come first in the result.
Tensor median(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor nanmedian(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor quantile(Tensor x, Operand q, const Axes& axes = {}, const QuantileOptions& options = {});
Tensor nanquantile(Tensor x, Operand q, const Axes& axes = {}, const QuantileOptions& options = {});
Tensor percentile(Tensor x, Operand q, const Axes& axes = {}, const QuantileOptions& options = {});
Tensor nanpercentile(Tensor x, Operand q, const Axes& axes = {},
                     const QuantileOptions& options = {});

}  // namespace frit
