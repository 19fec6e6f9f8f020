#include "ir/fuse.hpp"

#include <algorithm>
#include <utility>

#include "ir/stage.hpp"

namespace frit::ir {
namespace {

// In instructions for each element: about what a round trip to main memory takes.
constexpr double worth_sharing = 48;

// These bound the size of one nest's code.
constexpr std::size_t most_roots = 32;
constexpr std::ptrdiff_t most_boxes_together = 9;

/// Where a box lies on the axes that tasks may divide. Boxes in different places are kept apart:
/// the top and bottom edges are too far from each other for a window, and loops beside the rows'
/// loop would leave only a few channels to share out.
Dims place_of(const Root& root, Specialization specialization) {
  const bool has_layers = specialization.is_large() && root.shape.size() > 2 &&
                          root.shape[0] < enough_steps && root.extents[1] < root.shape[1];
  if (has_layers) {
    return {root.origin[0], root.origin[1], root.extents[1]};
  }
  return {root.origin.empty() ? 0 : root.origin[0]};
}

/// Roots share a loop nest if they wait for the same barriers and their outermost loops agree.
std::vector<std::vector<Root>> group_roots(const Graph& graph, Specialization specialization,
                                           const Placer& placer) {
  struct Group {
    int level;
    std::int64_t extent;
    Dims place;
    std::optional<std::pair<std::int64_t, bool>> chunking;  // and whether there are columns
    int variables = 0;
    std::vector<Root> roots;
  };
  std::vector<Group> groups;
  std::vector<int> levels(graph.nodes.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph.nodes[id];
    for (const Access& access : node.reads()) {
      const int wait = is_barrier(placer.reasons()[access.node]) ? 1 : 0;
      levels[id] = std::max(levels[id], levels[access.node] + wait);
    }
    if (placer.reasons()[id] == Reason::inlined) {
      continue;
    }

    for (const Placement& placement : placer.boxes(id)) {
      const Root& root = placement.root;
      const Dims axes = root.long_axes();
      Group wanted{levels[id], axes.empty() ? 1 : root.extents[axes[0]],
                   place_of(root, specialization)};
      if (node.primitive == Primitive::partial) {
        wanted.extent = node.shape[node.kept_axes()];
        wanted.chunking = {node.chunk, node.size() > specialization.unrolled};
      } else if (node.primitive == Primitive::call) {
        wanted.extent = -id;  // which nothing else has
      } else if (placement.scan_chunk) {
        wanted.chunking = {*placement.scan_chunk, false};
      }
      auto group = std::ranges::find_if(groups, [&](const Group& known) {
        return known.level == wanted.level && known.extent == wanted.extent &&
               known.place == wanted.place &&
               (!known.chunking || !wanted.chunking || known.chunking == wanted.chunking) &&
               known.roots.size() < most_roots &&
               std::ranges::count(known.roots, id, &Root::node) < most_boxes_together &&
               known.variables + placement.variables < max_variables / 2;
      });
      if (group == groups.end()) {
        group = groups.insert(group, wanted);
      }
      group->chunking = wanted.chunking ? wanted.chunking : group->chunking;
      group->variables += placement.variables;
      group->roots.push_back(root);
    }
  }

  std::ranges::stable_sort(groups, {}, &Group::level);
  std::vector<std::vector<Root>> roots;
  roots.reserve(groups.size());
  for (Group& group : groups) {
    roots.push_back(std::move(group.roots));
  }
  return roots;
}

/// Gives a buffer to costly nodes that several groups would compute. Returns whether any are.
bool share_between(const Graph& graph, Placer& placer,
                   const std::vector<std::vector<Root>>& groups) {
  using Users = std::pair<int, int>;  // the first and last group
  std::vector<Users> users(graph.nodes.size(), {std::ssize(groups), -1});
  for (int group = 0; group < std::ssize(groups); ++group) {
    for (const Root& root : groups[group]) {
      users[root.node] = {group, group};
    }
  }
  std::vector<bool> forks(graph.nodes.size());
  std::int64_t largest_stored = 0;
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    const Node& node = graph.nodes[id];
    largest_stored =
        std::max(largest_stored, placer.reasons()[id] == Reason::inlined ? 0 : node.size());
    for (const Access& access : node.reads()) {
      Users& operand = users[access.node];
      if (graph.nodes[access.node].primitive == Primitive::input) {
        const Span span = span_of(node.shape, access.strides, access.offset);
        largest_stored = std::max(largest_stored, span.size());
      } else if (placer.reasons()[access.node] == Reason::inlined) {
        forks[access.node] = forks[access.node] || (operand.second >= 0 && operand != users[id]);
        operand = {std::min(operand.first, users[id].first),
                   std::max(operand.second, users[id].second)};
      }
    }
  }

  bool found = false;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const double cost = placer.estimate(id);
    const Node& node = graph.nodes[id];
    // A pairwise intermediate is computed again rather than stored.
    if (forks[id] && node.is_computed() && cost >= worth_sharing && node.size() <= largest_stored) {
      placer.share(id);
      found = true;
    }
  }
  return found;
}

}  // namespace

Fusion fuse(const Graph& graph, Specialization specialization, bool stage_writes) {
  Placer placer(graph, specialization, stage_writes);
  placer.place_roots();
  if (share_between(graph, placer, group_roots(graph, specialization, placer))) {
    placer.place_roots();
  }
  return {placer.reasons(), group_roots(graph, specialization, placer)};
}

}  // namespace frit::ir
