#pragma once

#include <string_view>
#include <vector>

#include <frit/tensor.hpp>

#include "ir/function.hpp"

// From an expression on stand-ins for single elements to the IR's straight-line code.

namespace frit::engine {

/// A traced 0-d tensor.
Tensor make_placeholder(DType dtype);

struct ElementFunction {
  /// Its arguments are the placeholders, and then the parameters.
  ir::Function code;
  /// The numbers and 0-d tensors that it takes from its surroundings. They are not part of the
  /// code, so that other values need no other kernel.
  std::vector<Tensor> parameters;
};

/// Fails, naming the `part` of a fold, unless the results are elementwise in the placeholders.
ElementFunction element_function(std::string_view part, const std::vector<Tensor>& placeholders,
                                 const std::vector<Tensor>& results);

/// Whether it is 0, 1, -1, an infinity or NaN. These are few, and are rarely a parameter's value,
/// so each may have kernels of its own.
bool is_structural(Scalar number);

}  // namespace frit::engine
