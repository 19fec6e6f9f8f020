#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <frit/tensor.hpp>

namespace frit::engine {

/// The label of each axis in an einsum. A letter is its character code, and the axes under an
/// ellipsis count up to -1, so that they line up from the right and sort before the letters.
struct Subscripts {
  std::vector<Dims> operands;
  Dims result;
};

/// Checks the text against the operands' ranks, and works out the result if it is left implicit.
Subscripts parse_subscripts(std::string_view text, std::span<const Tensor> operands);

}  // namespace frit::engine
