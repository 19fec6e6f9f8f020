#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <frit/dims.hpp>
#include <frit/dtype.hpp>

namespace frit::ir {

/// Work that is not loops of frit's own: a sort, or a call of BLAS. Plans tell routines apart by
/// their addresses, so each lives in static storage.
struct Routine {
  struct Operand {
    const std::byte* data;  ///< at the first point of the shape
    DType dtype;
    Dims strides;  ///< in elements, along each axis of the shape; a number's are all 0
  };

  std::string_view name;
  /// Fills the result, which is in C order over the axes of the shape that are not reduced.
  void (*run)(const Shape& shape, std::span<const Operand> operands, std::byte* result);
};

}  // namespace frit::ir
