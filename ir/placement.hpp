#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "ir/expansion.hpp"

namespace frit::ir {

/// Why a node has a buffer.
enum class Reason : std::uint8_t {
  inlined,  ///< it has none
  output,
  shared,
  // The rest are barriers: what reads them runs in a later kernel.
  partial,
  requested,
  staged,
  routine,
  gathered,
  recomputed,
  reshaped,
  joined,
  scanned,
  too_large,
};

std::string_view describe(Reason reason);

constexpr bool is_barrier(Reason reason) {
  return reason >= Reason::partial;
}

/// One way to compute a root, and the further barriers that it takes.
struct Placement {
  Root root;
  std::vector<std::pair<NodeId, Reason>> barriers;
  int variables = 0;
  double code_size = 0;         // in instructions
  Dims better_order;            // under which a costly node among the barriers could be inlined
  decltype(Demand::cuts) cuts;  // if there are any, each part of the box has to be placed instead
  std::optional<std::int64_t> scan_chunk;
};

/// Finds the nodes that cannot be inlined, and the boxes and order of loops for each that is
/// stored.
class Placer {
public:
  /// `stage_writes` has a write's operands finished before any of it is stored.
  Placer(const Graph& graph, Specialization specialization, bool stage_writes);

  /// Places each stored node that is not placed yet, and so each barrier that this turns up.
  void place_roots();
  /// Gives a buffer to a node that could be inlined.
  void share(NodeId id) { reasons_[id] = Reason::shared; }
  /// The instructions for one element, with all that is not stored behind it. It is worked out
  /// from the latest estimates for the node's operands.
  double estimate(NodeId id);

  const std::vector<Reason>& reasons() const { return reasons_; }
  const std::vector<Placement>& boxes(NodeId id) const { return placements_.at(id); }

private:
  /// How many a node has been cut into, and how many it may be where that repeats arithmetic.
  struct Boxes {
    std::size_t made = 1;
    std::size_t most = 1;
  };

  void mark_required(bool stage_writes);
  /// A map over the elements of a reduction is looped like it, so that the two can share a pass.
  Shape loop_shape(const Node& node) const;
  Reason judge(NodeId id, const Demand& demand, const Root& root, const Variables& variables) const;
  /// The root's axes, with those that these variables count through first.
  static Dims order_around(const Root& root, const Expansion& expansion,
                           const VariableSet& outside);

  Placement place(const Root& root, Boxes boxes) const;
  /// The same root with its loops split to follow a reshaped operand, if that spares a barrier.
  std::optional<Placement> place_split(const Placement& whole, Boxes boxes) const;
  Placement place_whole(NodeId id, Boxes boxes) const;
  /// Cuts the node into boxes, in each of which every join that is inlined is just one piece.
  std::vector<Placement> place_boxes(NodeId id, std::size_t most);

  const Graph& graph_;
  Specialization specialization_;
  std::vector<Reason> reasons_;
  std::vector<double> costs_;
  std::vector<bool> reduces_;  // whether inlining the node inlines a reduction
  std::map<NodeId, std::vector<Placement>> placements_;
};

}  // namespace frit::ir
