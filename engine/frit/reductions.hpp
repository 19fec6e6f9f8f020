#pragma once

#include <optional>

#include <frit/tensor.hpp>
#include <frit/views.hpp>

namespace frit {

/// NumPy's keywords: `var(x, 1, {.ddof = 1})`. A reduction refuses those that it has no use for.
struct ReduceOptions {
  bool keepdims = false;
  std::optional<DType> dtype;  ///< of the result: sum, prod, mean, var and std
  double ddof = 0;             ///< var and std divide by the count less this
};

inline constexpr ReduceOptions keepdims{.keepdims = true};

Tensor sum(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor prod(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor mean(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor var(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
/// Call it as `frit::std(x)`, since the bare name is also a namespace.
Tensor std(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor min(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor max(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
/// The first position of the least element; over several axes, counted in their C order.
Tensor argmin(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor argmax(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor any(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor count_nonzero(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});

/// Both the reduction `all(x)` and the whole-axis slice in `x(all, 0)`.
struct All {
  Tensor operator()(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {}) const;
};
inline constexpr All all;

inline Index to_index(All /*whole axis*/) {
  return Slice{};
}

}  // namespace frit
