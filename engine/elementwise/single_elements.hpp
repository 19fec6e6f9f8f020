#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <frit/op.hpp>
#include <frit/tensor.hpp>

// Work on single elements that takes less time to do than to put off. Each function declines what
// is not plain, errors of range included, and leaves that to tensors.

namespace frit::engine {

/// A bare number, which is weak, or the value of one of NumPy's scalars.
struct Number {
  Scalar value;
  bool is_weak = false;
};

/// What `apply` would give, if the operation is exact.
std::optional<Scalar> apply_at_once(Op op, std::span<const Number> operands);

/// `x[positions]`, if that is one real element in memory.
std::optional<Scalar> read_at_once(const Tensor& x, std::span<const std::int64_t> positions);

/// `x[positions] = number`, if no pending expression reads `x`. Returns whether it was done.
bool write_at_once(const Tensor& x, std::span<const std::int64_t> positions, Number number);

}  // namespace frit::engine
