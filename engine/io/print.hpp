#pragma once

#include <string>

#include <frit/tensor.hpp>

namespace frit::io {

/// The text that NumPy's `repr` gives: `array([1., 2.], dtype=float32)`.
std::string repr(const Tensor& x);

}  // namespace frit::io
