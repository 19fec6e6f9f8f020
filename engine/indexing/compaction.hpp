#pragma once

#include <frit/tensor.hpp>

// Results whose size depends on the data. They are computed at once.

namespace frit::engine {

/// The positions of a mask's true elements, counted in C order.
Tensor true_positions(Tensor mask);

/// The elements of `x` at which a mask of the same shape is true, in C order.
Tensor compact(Tensor x, Tensor mask);

/// Each position in a vector of counts, as many times as its count says.
Tensor repeated_positions(Tensor counts);

}  // namespace frit::engine
