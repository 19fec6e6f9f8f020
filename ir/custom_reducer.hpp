#pragma once

#include <vector>

#include "ir/reducer.hpp"

// Monoids made at run time, from functions that a user wrote.

namespace frit::ir {

/// The monoid of an associative `combine` that has no known identity, and that may take parameters:
/// (left..., right..., parameters...) to `accumulators` results. Its accumulators are those, the
/// parameters, and last a bool that is true unless they stand for no element at all.
Monoid with_identity(const Function& combine, std::size_t accumulators, bool commutative);

/// Whether `combine` gives the values when they are both of its operands.
bool is_idempotent(const Function& combine, const std::vector<Scalar>& values);

/// One reducer for each of the monoid's first `results` accumulators, all of them sharing it. Their
/// operands are the right operands of `combine`, with the first and number `leader` exchanged.
std::vector<SharedReducer> projections_of(Monoid monoid, std::size_t results, std::size_t leader);

/// All that a monoid does, as words: two that are spelled alike can stand in for each other.
std::vector<std::uint64_t> spell(const Monoid& monoid);

}  // namespace frit::ir
