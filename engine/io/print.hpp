#pragma once

#include <cstdint>
#include <string>

#include <frit/tensor.hpp>

namespace frit::io {

/// Which of an array's shape and dtype are spelled out.
enum class Facts : std::uint8_t { unless_evident, all };

/// The text that NumPy's `repr` gives: `array([1., 2.], dtype=float32)`.
std::string repr(const Tensor& x, Facts wanted = Facts::unless_evident);

}  // namespace frit::io
