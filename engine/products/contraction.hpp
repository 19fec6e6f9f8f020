#pragma once

#include <initializer_list>

#include <frit/tensor.hpp>

namespace frit::engine {

/// `count` axes in a row.
Dims axes_from(int first, int count);
/// The lists end to end.
Dims joined(std::initializer_list<Dims> lists);

/// The sum of `x` over the axes in its own dtype, so that integers wrap and bools are or-ed.
Tensor sum_in_dtype(Tensor x, const Dims& axes);

/// The sum of `a * b` over its last `summed` axes. Every product is this one; it decides between a
/// fused loop and BLAS. The operands broadcast together.
Tensor contract(Tensor a, Tensor b, int summed);

}  // namespace frit::engine
