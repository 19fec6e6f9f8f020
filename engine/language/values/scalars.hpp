#pragma once

#include <optional>
#include <span>

#include <frit/op.hpp>

#include "engine/language/values/value.hpp"

// Loops over single elements, without a tensor for each. See
// engine/elementwise/single_elements.hpp: what these decline is done with tensors, to the same
// effect.
namespace frit::language {

/// An elementwise function of NumPy's scalars and Python's numbers.
std::optional<Scalar> apply_to_scalars(Op op, std::span<const Value> operands);
std::optional<Scalar> apply_to_scalars(Op op, const Value& a, const Value& b);

/// `x[parts]` and `x[parts] = value`, for an integer on each axis.
std::optional<Scalar> get_element(const Tensor& x, std::span<const Value> parts);
bool set_element(const Tensor& x, std::span<const Value> parts, const Value& value);

}  // namespace frit::language
