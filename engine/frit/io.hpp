#pragma once

#include <iosfwd>
#include <string>

#include <frit/tensor.hpp>

namespace frit {

/// The text that NumPy's `print` gives. Of a large tensor, only the corners shown are computed.
std::string to_string(const Tensor& x);
std::ostream& operator<<(std::ostream& stream, const Tensor& x);

/// Reads or writes a file in the format that its extension names.
Tensor load(const std::string& path);
void save(const std::string& path, const Tensor& x);

}  // namespace frit
