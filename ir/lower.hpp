#pragma once

#include <vector>

#include "ir/fuse.hpp"
#include "ir/launch.hpp"

namespace frit::ir {

/// Memory that carries a node from one launch to later ones.
struct Temporary {
  int slot = 0;
  DType dtype = float64;
  std::int64_t elements = 0;
  Reason reason = Reason::inlined;
  int first_launch = 0;
  int last_launch = 0;

  std::int64_t bytes() const { return elements * itemsize(dtype); }
};

/// A graph as loop nests to run in turn.
struct Program {
  std::vector<Launch> launches;
  std::vector<Temporary> temporaries;
  int frame_size = 0;  ///< the graph's frame, and the temporaries' slots after it

  int kernel_count() const;
};

Program lower(const Graph& graph, const Machine& machine);

}  // namespace frit::ir
