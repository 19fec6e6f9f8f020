#pragma once

#include <span>
#include <string_view>

#include <frit/tensor.hpp>

// Questions about dtypes, and one dtype's bytes seen as another's.

namespace frit {

/// The dtype that the operands are promoted to. Bare numbers are weak.
DType result_type(std::span<const Operand> operands);

enum class Casting : std::uint8_t {
  no,         ///< only to the same dtype
  safe,       ///< to one that promotion would give
  same_kind,  ///< also within a kind, as from float64 to float32
  unsafe,
};
bool can_cast(DType from, DType to, Casting casting = Casting::safe);

/// `category` is "bool", "signed integer", "unsigned integer", "integral", "real floating",
/// "complex floating" or "numeric".
bool isdtype(DType dtype, std::string_view category);

struct IntegerLimits {
  int bits;
  std::int64_t min;
  std::uint64_t max;
};
IntegerLimits iinfo(DType dtype);

struct FloatLimits {
  int bits;
  double eps;  ///< the gap between 1 and the next number
  double min;
  double max;
  double smallest_normal;
  double smallest_subnormal;
};
/// For a complex dtype, the limits of its parts.
FloatLimits finfo(DType dtype);

/// NumPy's `x.view(dtype)`: the same memory as elements of another dtype. If their size differs,
/// the last axis must be contiguous, and its extent changes.
Tensor view(Tensor x, DType dtype);

}  // namespace frit
