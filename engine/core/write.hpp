#pragma once

#include "engine/core/cell.hpp"

namespace frit::engine {

/// Throws unless the target can take the values.
void require_assignable(const Tensor& target, const Tensor& values);

/// Carries out a write node, whose last operand is the evaluated target or a part of it.
void carry_out(const Tensor& target, const ir::Definition& definition, Edges operands);

/// As NumPy does, a value may have more leading axes than its destination if they have extent 1.
Tensor fit_to(Tensor value, const Shape& shape);

/// Refuses a result of `op` that an in-place update could not store in its target.
void check_in_place(Op op, const Tensor& result, const Tensor& target);

}  // namespace frit::engine
