#pragma once

#include <optional>
#include <span>

#include <frit/op.hpp>
#include <frit/tensor.hpp>

// NumPy 2's rules for dtypes.

namespace frit::engine {

/// What a bare number becomes on its own.
DType default_dtype(Scalar number);

/// The common dtype of operands. Bare numbers are weak: they count only if they are of a higher
/// kind than every tensor.
class Promotion {
public:
  void add_strong(DType dtype) { strong_ = strong_ ? promote_types(*strong_, dtype) : dtype; }
  /// Takes the dtype that the number has on its own.
  void add_weak(DType alone);
  DType dtype() const;

private:
  std::optional<DType> strong_;
  DType weak_ = bool_;
};

DType common_dtype(std::span<const Operand> operands);

/// The dtype that `op` computes in. Throws if it has no meaning for the common one.
DType computing_dtype(Op op, DType common);

/// False only for an integer that is outside an integer dtype's range.
bool fits(Scalar number, DType dtype);
/// Throws unless it fits.
Scalar checked_cast(Scalar number, DType dtype);

}  // namespace frit::engine
