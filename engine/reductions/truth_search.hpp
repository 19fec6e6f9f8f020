#pragma once

#include <optional>

#include "engine/reductions/reducing.hpp"

// Reductions of bools that one element decides. Bools that are still pending are better reduced in
// the kernel that computes them; those in memory have nothing to fuse with, and can stop early.

namespace frit::engine {

/// What to look for in each lane, and what to answer. The answers are all bool or all int64.
struct TruthSearch {
  bool wanted = true;
  bool is_backward = false;
  Scalar if_absent = std::int64_t{-1};
  std::optional<Scalar> if_found;  ///< by default the position, as int64
};

/// Whether the lanes that are reduced lie end to end in memory, and may be read now.
bool has_stored_lanes(const Tensor& x, const Reduction& reduction);

/// Whether `x` is bools in memory, in contiguous lanes that are long enough to gain.
bool can_search(const Tensor& x, const Reduction& reduction);

/// Searches at once, and no further than it must.
Tensor search(const Tensor& x, const Reduction& reduction, const TruthSearch& sought);

}  // namespace frit::engine
