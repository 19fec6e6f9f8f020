#pragma once

#include "engine/reductions/reducing.hpp"

// argmin and argmax of long lanes in memory. A kernel carries a 32-bit position beside every value,
// which for narrow values is most of its work. This finds the best of each block alone, and then
// looks for its position in the one block that won.

namespace frit::engine {

/// Whether `x` is narrow numbers in memory, in contiguous lanes that are long enough to gain.
bool can_search_best(const Tensor& x, const Reduction& reduction);

/// The position of the first greatest, or least, element of each lane, found at once. A NaN beats
/// every number.
Tensor search_best(const Tensor& x, const Reduction& reduction, bool is_least);

}  // namespace frit::engine
