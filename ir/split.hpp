#pragma once

#include "ir/graph.hpp"

namespace frit::ir {

/// Turns each long reduction whose outputs cannot keep threads busy, or lie across memory, into a
/// `partial` and the `reduce` that merges it. Chunks depend on shapes alone, so a result has the
/// same bits at any thread count.
Graph split_reductions(const Graph& graph);

std::int64_t chunk_count(const Node& partial);
/// The elements from one chunk's accumulators to the next's: threads do not share cache lines.
std::int64_t chunk_stride(const Node& partial);

}  // namespace frit::ir
