#pragma once

#include <frit/tensor.hpp>

#include "engine/io/file.hpp"

namespace frit::io {

/// Versions 1 to 3, in C or Fortran order and either byte order.
Tensor read_npy(InputFile& file);
void write_npy(OutputFile& file, const Tensor& x);

}  // namespace frit::io
