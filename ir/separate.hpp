#pragma once

#include "ir/graph.hpp"

namespace frit::ir {

/// Reduces a large sliding window one axis at a time, so that overlapping windows share their work:
/// 7 x 7 takes 14 steps for each result, and a window of 100 takes 20, as 10 x 10.
Graph separate_windows(const Graph& graph);

}  // namespace frit::ir
