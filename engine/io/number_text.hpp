#pragma once

#include <span>
#include <string>
#include <vector>

#include <frit/scalar.hpp>

namespace frit::io {

/// What `print` shows for a NumPy scalar, and for a Python number of the same value.
std::string number_text(Scalar number);

/// The same for a complex number: `(1+2j)`, or `2j`.
std::string complex_text(Scalar real, Scalar imaginary);

/// NumPy uses exponents for elements whose sizes differ by more than this factor.
inline constexpr double widest_positional_ratio = 1000;

/// How NumPy shows these elements of one array: all in one notation, and all as wide.
std::vector<std::string> aligned_texts(std::span<const Scalar> numbers,
                                       double widest_ratio = widest_positional_ratio);
std::vector<std::string> aligned_complex_texts(std::span<const Scalar> reals,
                                               std::span<const Scalar> imaginaries);

}  // namespace frit::io
