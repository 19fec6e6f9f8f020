#include "ir/placement.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace frit::ir {
namespace {

// Costs are in vector instructions for each element, as in the op table.
constexpr double round_trip_cost = 6;  // storing an element and loading it again
constexpr double gather_cost = 16;
constexpr double worth_a_kernel = 2048;  // work that would otherwise be repeated by every task
constexpr double merge_cost = 4096;      // not by the number of chunks, which grows with the input

// These bound the size of one kernel's code.
constexpr std::size_t most_instances = 64;
constexpr std::size_t most_boxes = 27;  // the inside of a volume, and its faces, edges and corners
constexpr std::size_t most_copied_boxes = 96;  // padding each axis triples them
constexpr double most_cost_of_boxes = 2000;
constexpr int most_root_variables = max_variables / 4;

/// The shape whose axes split those of both, if the two have one size and there is such a shape.
std::optional<Shape> common_refinement(const Shape& a, const Shape& b) {
  std::set<std::int64_t, std::greater<>> strides{a.product()};
  for (const Dims& each : {c_order_strides(a), c_order_strides(b)}) {
    strides.insert(each.begin(), each.end());
  }
  Shape shape;
  for (auto outer = strides.begin(), inner = std::next(outer); inner != strides.end();
       outer = inner++) {
    shape.push_back(*outer / *inner);
  }
  const bool is_exact = a.product() == b.product() && shape.product() == a.product();
  return is_exact ? std::optional(shape) : std::nullopt;
}

}  // namespace

std::string_view describe(Reason reason) {
  switch (reason) {
    case Reason::inlined: return "inlined";
    case Reason::output: return "an output";
    case Reason::shared: return "costly, and used by several kernels";
    case Reason::partial: return "each task's share of a long reduction";
    case Reason::requested: return "materialized on request";
    case Reason::staged: return "must be complete before the destination changes";
    case Reason::recomputed: return "inlining it would compute each element many times";
    case Reason::reshaped: return "read in a shape that its operands cannot follow";
    case Reason::routine: return "a routine's operand or result";
    case Reason::gathered: return "read at computed indices";
    case Reason::joined: return "read across the boundary between its pieces";
    case Reason::scanned: return "a scan that is not read in order";
    case Reason::too_large: break;
  }
  return "inlining it would make the kernel's code too large";
}

Placer::Placer(const Graph& graph, Specialization specialization, bool stage_writes)
    : graph_(graph),
      specialization_(specialization),
      reasons_(graph.nodes.size()),
      costs_(graph.nodes.size()),
      reduces_(graph.nodes.size()) {
  mark_required(stage_writes);
  for (NodeId id = 0; id < graph.size(); ++id) {
    estimate(id);
  }
}

double Placer::estimate(NodeId id) {
  const Node& node = graph_.nodes[id];
  const auto points = static_cast<double>(node.shape.product());
  double cost = node.primitive == Primitive::map ? info(node.op).cost : 0;
  if (node.primitive == Primitive::gather) {
    cost = gather_cost;
  } else if (node.reducer) {
    cost = 2;
    reduces_[id] = !node.merges;
  }
  for (const Access& access : node.reads()) {
    const Node& operand = graph_.nodes[access.node];
    const bool repeats = &access != node.reads().data() && access == node.reads().front();
    if (operand.is_computed() && reasons_[access.node] <= Reason::output && !repeats) {
      cost += costs_[access.node] * std::min(1.0, static_cast<double>(operand.size()) / points);
      reduces_[id] = reduces_[id] || reduces_[access.node];
    }
  }
  return costs_[id] = node.merges ? merge_cost : cost * points / static_cast<double>(node.size());
}

void Placer::place_roots() {
  for (NodeId id = graph_.size() - 1; id >= 0; --id) {
    if (reasons_[id] != Reason::inlined && !placements_.contains(id)) {
      std::vector<Placement> boxes = place_boxes(id, most_boxes);
      double repeated = 0;
      for (const Placement& box : std::span(boxes).subspan(1)) {
        repeated += box.code_size;
      }
      placements_.emplace(id,
                          repeated <= most_cost_of_boxes ? std::move(boxes) : place_boxes(id, 1));
    }
  }
}

void Placer::mark_required(bool stage_writes) {
  for (const NodeId output : graph_.outputs) {
    reasons_[output] = Reason::output;
  }
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const Node& node = graph_.nodes[id];
    const auto store = [&](std::span<const Access> operands, Reason reason) {
      for (const Access& access : operands) {
        if (graph_.nodes[access.node].is_computed()) {
          reasons_[access.node] = reason;
        }
      }
    };
    if (node.materialize) {
      reasons_[id] = Reason::requested;
    }
    if (node.primitive == Primitive::partial) {
      reasons_[id] = Reason::partial;
    } else if (node.primitive == Primitive::write && stage_writes) {
      store(node.reads(), Reason::staged);
    } else if (node.primitive == Primitive::gather) {
      store(node.reads().last(1), Reason::gathered);
    } else if (node.primitive == Primitive::call) {
      store(node.reads(), Reason::routine);
      reasons_[id] = Reason::routine;
    }
  }
}

Shape Placer::loop_shape(const Node& node) const {
  Shape shape;
  for (const std::int64_t extent : node.kept_shape()) {
    if (extent > 1) {
      shape.push_back(extent);
    }
  }
  // Splitting would only add to the boxes that a join needs.
  if (node.reducer || shape.empty() ||
      std::ranges::count(graph_.nodes, Primitive::join, &Node::primitive) > 0) {
    return shape;
  }
  for (const Node& other : graph_.nodes) {
    if (!other.reduces() || other.shape.empty() || other.shape.product() != node.size()) {
      continue;
    }
    const std::int64_t rows =
        other.shape[other.primitive == Primitive::partial ? other.kept_axes() : 0];
    if (rows > 1 && rows < shape[0] && shape[0] % rows == 0) {
      Shape split{rows, shape[0] / rows};
      std::for_each(shape.begin() + 1, shape.end(), [&](auto extent) { split.push_back(extent); });
      return split;
    }
  }
  return shape;
}

Reason Placer::judge(NodeId id, const Demand& demand, const Root& root,
                     const Variables& variables) const {
  const Node& root_node = graph_.nodes[root.node];
  // Each box is judged by its share, or the edges of a chain of stencils would inline all of it.
  const double share =
      static_cast<double>(root.extents.product()) / static_cast<double>(root.shape.product());
  const double size = share * static_cast<double>(graph_.nodes[id].size());
  switch (demand.obstacle) {
    case Demand::Obstacle::division: return Reason::reshaped;
    case Demand::Obstacle::boundary: return Reason::joined;
    case Demand::Obstacle::order: return Reason::scanned;
    case Demand::Obstacle::none: break;
  }
  if (demand.instances > most_instances || variables.size() > most_root_variables) {
    return Reason::too_large;
  }
  // What no loop encloses runs again in every task, or else keeps the kernel on one thread.
  const bool has_tasks = root_node.primitive == Primitive::partial ||
                         static_cast<double>(root_node.shape.product()) > costs_[id] ||
                         (!reduces_[id] && root_node.size() > 1);
  if (demand.used.none() && costs_[id] >= worth_a_kernel && has_tasks &&
      root.extents == root.shape) {
    return Reason::recomputed;
  }
  // A join or a copy computes nothing, so the question is left to what it reads.
  const Node& node = graph_.nodes[id];
  const bool only_moves = node.primitive == Primitive::join ||
                          (node.primitive == Primitive::map && node.op == Op::cast &&
                           graph_.nodes[node.operands[0].node].dtype == node.dtype);
  const double extra = std::floor(demand.evaluations - size);
  const bool is_wasteful =
      !only_moves && extra * costs_[id] > size * round_trip_cost + 2 * demand.evaluations;
  return is_wasteful ? Reason::recomputed : Reason::inlined;
}

Dims Placer::order_around(const Root& root, const Expansion& expansion,
                          const VariableSet& outside) {
  Dims order = root.order;
  std::stable_partition(order.begin(), order.begin() + std::ssize(expansion.loops),
                        [&](std::int64_t axis) { return outside[expansion.loops[axis]]; });
  return order;
}

Placement Placer::place(const Root& root, Boxes boxes) const {
  const Node& node = graph_.nodes[root.node];
  Placement placement{root};
  Variables variables;
  VariableSet wanted_outside;
  const auto can_cut = [&](NodeId join, std::size_t cuts) {
    const std::size_t most = placement.code_size == 0 ? most_copied_boxes : boxes.most;
    return !node.scatters() && (join == root.node || boxes.made + cuts <= most);
  };
  const auto is_loaded = [&](NodeId id, const Demand& demand) {
    const Node& visited = graph_.nodes[id];
    if (placement.cuts || (id != root.node && is_barrier(reasons_[id]))) {
      return true;
    }
    if (demand.cuts && can_cut(id, demand.cuts->second.size())) {
      placement.cuts = demand.cuts;
      return true;
    }
    const Reason reason = id == root.node ? Reason::inlined : judge(id, demand, root, variables);
    if (reason == Reason::inlined) {
      const int cost = visited.reducer ? 2 : visited.op == Op::cast ? 0 : info(visited.op).cost;
      placement.code_size += static_cast<double>(cost * demand.instances);
      return false;
    }
    placement.barriers.emplace_back(id, reason);
    const double work = costs_[id] * static_cast<double>(visited.size());
    if (reduces_[id] && work >= static_cast<double>(node.size()) && wanted_outside.none()) {
      wanted_outside = demand.outside;
    }
    return true;
  };
  const Expansion expansion = expand(graph_, root, specialization_, variables, is_loaded);
  placement.variables = variables.size();
  placement.scan_chunk = expansion.scan_chunk;
  const bool is_free_to_reorder =
      node.primitive != Primitive::partial && node.primitive != Primitive::scan && !node.scatters();
  if (wanted_outside.any() && is_free_to_reorder && root.extents == root.shape &&
      std::ranges::is_sorted(root.order)) {
    placement.better_order = order_around(root, expansion, wanted_outside);
  }
  return placement;
}

std::optional<Placement> Placer::place_split(const Placement& whole, Boxes boxes) const {
  const auto reshaped =
      std::ranges::find(whole.barriers, Reason::reshaped, &std::pair<NodeId, Reason>::second);
  const Node& node = graph_.nodes[whole.root.node];
  if (reshaped == whole.barriers.end() || whole.cuts || node.reducer || node.scatters()) {
    return std::nullopt;
  }
  const auto shape =
      common_refinement(whole.root.shape, graph_.nodes[reshaped->first].kept_shape());
  if (!shape) {
    return std::nullopt;
  }
  Placement split = place({whole.root.node, *shape, first_axes(shape->size())}, boxes);
  const bool is_better = !split.cuts && split.barriers.size() < whole.barriers.size();
  return is_better ? std::optional(std::move(split)) : std::nullopt;
}

Placement Placer::place_whole(NodeId id, Boxes boxes) const {
  const Node& node = graph_.nodes[id];
  const Shape shape = loop_shape(node);
  Root root{id, shape, first_axes(shape.size())};
  if (node.primitive == Primitive::call) {
    return {root};
  }
  // A scan runs inside the loops over its other axes, unless those after it are unrolled.
  if (node.primitive == Primitive::scan &&
      c_order_strides(shape)[node.axis] > specialization_.unrolled) {
    std::rotate(root.order.begin() + node.axis, root.order.begin() + node.axis + 1,
                root.order.end());
  }
  Placement best = place(root, boxes);
  if (std::optional<Placement> split = place_split(best, boxes)) {
    return std::move(*split);
  }
  if (!std::ranges::is_sorted(best.better_order) && !best.cuts) {
    root.order = best.better_order;
    Placement reordered = place(root, boxes);
    if (reordered.barriers.size() < best.barriers.size()) {
      return reordered;
    }
  }
  return best;
}

std::vector<Placement> Placer::place_boxes(NodeId id, std::size_t most) {
  const auto elements = [](const Placement& box) { return box.root.extents.product(); };
  std::vector<Placement> placed;
  std::vector<Placement> waiting{place_whole(id, {1, most})};
  while (!waiting.empty()) {
    // The largest box finds the barriers, which may spare the others further cuts.
    std::iter_swap(std::ranges::max_element(waiting, {}, elements), std::prev(waiting.end()));
    Placement placement = std::move(waiting.back());
    waiting.pop_back();
    if (placement.cuts) {
      auto& [axis, ends] = *placement.cuts;
      ends.insert(placement.root.extents[axis]);
      const std::size_t boxes = placed.size() + waiting.size() + ends.size();
      std::int64_t begin = 0;
      for (const std::int64_t end : ends) {
        Root part = placement.root;
        part.origin[axis] += begin;
        part.extents[axis] = end - std::exchange(begin, end);
        waiting.push_back(place(part, {boxes, most}));
      }
      continue;
    }
    bool outdates_cuts = false;
    for (const auto& [barrier, reason] : placement.barriers) {
      outdates_cuts |=
          !is_barrier(reasons_[barrier]) && placement.root.extents != placement.root.shape;
      reasons_[barrier] = reason;
    }
    if (outdates_cuts) {
      placed.clear();
      waiting = {place_whole(id, {1, most})};
    } else {
      placed.push_back(std::move(placement));
    }
  }
  std::ranges::stable_sort(placed, std::greater(), elements);
  return placed;
}

}  // namespace frit::ir
