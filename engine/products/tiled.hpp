#pragma once

#include <frit/tensor.hpp>

namespace frit::engine {

/// The lazy product of two stacks of matrices, on BLAS. They have one rank and one dtype, float32
/// or float64, and at least two rows and columns; their leading axes broadcast.
Tensor tiled_product(Tensor a, Tensor b);

}  // namespace frit::engine
