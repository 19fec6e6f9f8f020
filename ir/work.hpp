#pragma once

#include "ir/graph.hpp"

namespace frit::ir {

/// What a graph asks for, however it is scheduled. Only elements that an output needs count.
struct Work {
  /// A function of an element, or a step of a reduction, is one; a cast is none.
  double operations = 0;
  /// The same, each weighted by its dtype's size: vectors hold fewer wide elements.
  double operation_bytes = 0;
  double bytes_read = 0;
  double bytes_written = 0;

  void add(const Graph& graph);
};

}  // namespace frit::ir
