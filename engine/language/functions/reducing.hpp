#pragma once

#include <optional>

#include "engine/language/library.hpp"

// What the tables of reductions and of scans share.
namespace frit::language {

/// The dtype to add up `a` in: the one given, or else one as precise as a float `out`.
std::optional<DType> dtype_for(const Value& out, const Tensor& a, std::optional<DType> given);

/// The operation behind a function whose `reduce`, `accumulate` or `outer` is called.
Op op_of(const Value& ufunc);

/// logaddexp or logaddexp2, if it is one of them, and otherwise null. They are associative, but are
/// made of several operations, so they are folded as a user's function is.
using LogSum = Tensor (*)(Operand, Operand);
LogSum log_sum_of(const Value& ufunc);

}  // namespace frit::language
