#pragma once

#include <optional>

#include <frit/op.hpp>
#include <frit/tensor.hpp>
#include <frit/views.hpp>

namespace frit {

/// NumPy's keywords: `var(x, 1, {.ddof = 1})`. A reduction refuses those that it has no use for.
struct ReduceOptions {
  bool keepdims = false;
  std::optional<DType> dtype = {};  ///< of the result: sum, prod, mean, var and std
  double ddof = 0;                  ///< var and std divide by the count less this
  /// Bools that select the elements to reduce. min and max then need `initial`.
  std::optional<Tensor> where = {};
  /// One more element for each result: sum, prod, min and max.
  std::optional<Operand> initial = {};
};

inline const ReduceOptions keepdims{.keepdims = true};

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

// The same, passing over NaN. nanargmin and nanargmax fail at evaluation if nothing else is there.
Tensor nansum(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor nanprod(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor nanmean(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor nanvar(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor nanstd(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor nanmin(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor nanmax(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor nanargmin(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor nanargmax(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});

/// The first position, counted as by argmax, where the condition is true; -1 if it never is.
Tensor first_index(Tensor condition, const Axes& axes = {}, const ReduceOptions& options = {});
Tensor last_index(Tensor condition, const Axes& axes = {}, const ReduceOptions& options = {});

/// NumPy's `ufunc.reduce`, but over every axis by default: `reduce(Op::bitwise_xor, x, 0)`. A
/// function that is not associative is applied from left to right, along one axis.
Tensor reduce(Op op, Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
/// NumPy's `ufunc.outer`: `op` of every element of `a` with every element of `b`.
Tensor outer(Op op, Tensor a, Tensor b);

/// Both the reduction `all(x)` and the whole-axis slice in `x(all, 0)`.
struct All {
  Tensor operator()(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {}) const;
};
inline constexpr All all;

inline Index to_index(All /*whole axis*/) {
  return Slice{};
}

}  // namespace frit
