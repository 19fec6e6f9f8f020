#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "ir/index.hpp"

namespace frit::ir {

/// What code may be specialized on.
struct Specialization {
  /// Trailing axes with up to this many elements between them are unrolled.
  std::int64_t unrolled = 1;
  /// Inner extents and strides up to this are constants in the code.
  std::int64_t constant = 1;
  /// The nest fills a thin edge, whose code is better short than fast.
  bool is_edge = false;

  /// Whether the work repays code that is made to suit it.
  bool is_large() const { return constant > 1; }
  bool is_constant(const Variable& variable) const {
    return variable.extent <= constant && variable.around.any() &&
           variable.role == Variable::Role::elements;
  }
};

/// A box of the elements of a node that is computed into memory, and the loops over it.
struct Root {
  NodeId node = 0;
  Shape shape;  ///< the node's result, perhaps with an axis split in two
  Dims order;   ///< of the axes, outermost first
  Dims origin = Dims::filled(shape.size(), 0);
  Shape extents = shape;

  /// The axes along which the box has more than one element, outermost first.
  Dims long_axes() const;
};

/// One node at one element, given in terms of loop variables.
struct Instance {
  NodeId node = 0;
  Affine element;
  int accumulator = 0;
  /// The instances that it reads: for a reduction, one set after another for each unrolled step.
  /// None if it is read from memory.
  std::vector<int> operands;
  /// Outermost first. A scan has the loop that it follows, and perhaps one over earlier chunks.
  std::vector<VariableId> reduced_loops;
};

/// What computing a node inside its readers would come to.
struct Demand {
  /// Why it cannot be done at all.
  enum class Obstacle : std::uint8_t {
    none,
    division,  ///< its operands cannot be addressed without one
    boundary,  ///< a loop runs across the boundary of a join
    order,     ///< no loop runs along a scan's axis from its start, inside those over its others
  };

  Obstacle obstacle = Obstacle::none;
  std::size_t instances = 0;
  double evaluations = 0;
  VariableSet used;     ///< the variables that its elements depend on
  VariableSet outside;  ///< those that had best be outermost
  /// An axis of the root, and the places in the box where cutting it would remove a boundary.
  std::optional<std::pair<int, std::set<std::int64_t>>> cuts;
};

/// Everything that goes into the elements of one root.
struct Expansion {
  std::vector<VariableId> loops;  ///< around each store, outermost first
  std::vector<Instance> instances;
  /// If a scan runs along the outermost loop, its chunk: 0 if that loop cannot be shared out.
  std::optional<std::int64_t> scan_chunk;
  std::vector<int> stored;    ///< the root's own instances, one for each unrolled element
  std::vector<int> in_order;  ///< every instance, each after those that it reads
};

/// Whether a computed node is to be read from memory, not inlined.
using IsLoaded = std::function<bool(NodeId, const Demand&)>;

/// Follows a root's operands down to memory, composing their accesses. `is_loaded` is asked once
/// about each node, the root too, after all of its readers. It must say yes if there is an
/// obstacle.
Expansion expand(const Graph& graph, const Root& root, Specialization specialization,
                 Variables& variables, const IsLoaded& is_loaded);

}  // namespace frit::ir
