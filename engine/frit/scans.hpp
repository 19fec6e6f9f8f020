#pragma once

#include <optional>

#include <frit/op.hpp>
#include <frit/tensor.hpp>

namespace frit {

struct ScanOptions {
  std::optional<DType> dtype;    ///< of the result
  bool include_initial = false;  ///< begin with 0 for a sum and 1 for a product
};

// Without an axis, these run through all the elements in C order and give a vector.
Tensor cumsum(Tensor x, std::optional<int> axis = {}, const ScanOptions& options = {});
Tensor cumprod(Tensor x, std::optional<int> axis = {}, const ScanOptions& options = {});
Tensor nancumsum(Tensor x, std::optional<int> axis = {}, const ScanOptions& options = {});
Tensor nancumprod(Tensor x, std::optional<int> axis = {}, const ScanOptions& options = {});

// The Array API's names, which need the axis if there are several.
Tensor cumulative_sum(Tensor x, std::optional<int> axis = {}, const ScanOptions& options = {});
Tensor cumulative_prod(Tensor x, std::optional<int> axis = {}, const ScanOptions& options = {});

/// NumPy's `ufunc.accumulate`: `accumulate(Op::maximum, x)` is the running maximum.
Tensor accumulate(Op op, Tensor x, int axis = 0, std::optional<DType> dtype = {});

}  // namespace frit
