#pragma once

#include "codegen/control.hpp"
#include "ir/reducer.hpp"

// The tuples of accumulators that reductions and scans carry, across lanes.

namespace frit::codegen {

Tuple start_of(Builder& builder, const ir::Monoid& monoid, Width width);

/// The function of both tuples' values, which share one width.
Tuple call(const ir::Function& function, Tuple left, const Tuple& right);

/// Combines the accumulators' parts, and then halves of their lanes, until `lanes` are left.
Tuple narrow(const ir::Monoid& monoid, Tuple accumulators, int lanes);

/// The combination of all the elements, from the first lane of the first part to the last.
Tuple combine_in_order(const ir::Monoid& monoid, Tuple elements);

/// For each element, the combination of `carry` and the elements up to it. `carry` is one part with
/// the same value in each lane, and is moved on past the last element.
Tuple scan_lanes(const ir::Monoid& monoid, const Tuple& elements, Tuple& carry);

/// Narrows each part to one element, just as `narrow` would, and gives them as one vector. Doing
/// them together takes a third of the instructions.
Tuple narrow_each(const ir::Monoid& monoid, Tuple accumulators);

}  // namespace frit::codegen
