#include "ir/split.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "ir/costs.hpp"
#include "ir/index.hpp"
#include "ir/simplify.hpp"

namespace frit::ir {
namespace {

// A reduction is left whole, and so can fuse with what follows it, if it has:
constexpr std::int64_t enough_rows = 32;        // this many rows to share out,
constexpr std::int64_t short_column = 512;      // columns this short,
constexpr std::int64_t short_row = 4096;        // rows this short,
constexpr std::int64_t cached_row = 1 << 16;    // or, where rows are read again, this short
constexpr std::int64_t enough_cached_rows = 4;  // or this many.

// A scan in chunks reads its input twice, which only this much work repays.
constexpr std::int64_t long_scan = 1 << 18;

constexpr std::int64_t least_chunk_elements = 8192;
// With this many steps to a chunk, the partial results are small beside the input.
constexpr std::int64_t least_chunk_steps = 128;
// Work stops only between tasks. So a chunk has about this many elements at most, unless the
// partial results would be more than this many, and a row this long is always split.
constexpr double most_chunk_elements = 1 << 22;
constexpr std::int64_t most_partial_results = 1 << 20;
constexpr std::int64_t endless_row = 1 << 27;

// A reduction's last axis is a short run up to this many elements. One that is too long to unroll
// goes around the other reduced axes, if those have this many steps.
constexpr std::int64_t short_run = 64;
constexpr std::int64_t least_runs = 8;

/// By node, whether it is a reduction or depends on one.
std::vector<bool> reductions_behind(const Graph& graph) {
  std::vector<bool> behind;
  for (const Node& node : graph.nodes) {
    const bool follows = std::ranges::any_of(
        node.reads(), [&](const Access& access) { return behind[access.node]; });
    behind.push_back(node.reduces() || follows);
  }
  return behind;
}

/// Whether the result of some reduction is spread out again, as a mean is when it is subtracted.
bool rereads_rows(const Graph& graph, const std::vector<bool>& has_reduction) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    return std::ranges::any_of(node.reads(), [&](const Access& access) {
      return has_reduction[access.node] && graph.nodes[access.node].size() < node.shape.product();
    });
  });
}

/// For each extent that a reduction begins with, the most elements behind one step along it: a mean
/// of row sums has a row behind each. Siblings are judged alike, so that they can share a pass.
std::map<std::int64_t, std::int64_t> elements_behind_steps(const Graph& graph) {
  constexpr double plenty = 1 << 30;
  std::map<std::int64_t, std::int64_t> behind_step;
  std::vector<double> behind_point(graph.nodes.size(), 1);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph.nodes[id];
    const auto points = static_cast<double>(node.shape.product());
    for (const Access& access : node.reads()) {
      const Node& operand = graph.nodes[access.node];
      const auto shared_by = std::max(points, static_cast<double>(operand.size()));
      if (operand.is_computed() && operand.routine == nullptr && operand.size() > 1) {
        behind_point[id] = std::max(
            behind_point[id],
            behind_point[access.node] * static_cast<double>(operand.shape.product()) / shared_by);
      }
    }
    behind_point[id] = std::min(behind_point[id], plenty);
    if (node.primitive == Primitive::reduce && node.reduced_axes > 0) {
      std::int64_t& most = behind_step[node.shape[node.kept_axes()]];
      most = std::max(most, static_cast<std::int64_t>(behind_point[id]));
    }
  }
  return behind_step;
}

/// The number of results, if those that are side by side as columns count as one.
std::int64_t count_rows(const Node& node) {
  const Dims& strides = node.operands[0].strides;
  std::int64_t rows = 1;
  for (int axis = 0; axis < node.kept_axes(); ++axis) {
    if (strides[axis] == 0 || std::abs(strides[axis]) >= std::abs(strides.back())) {
      rows *= node.shape[axis];
    }
  }
  return rows;
}

bool should_split(const Node& node, std::int64_t weight, bool rows_are_reread) {
  const std::int64_t rows = count_rows(node);
  const std::int64_t length = node.shape.product() / node.size();
  if (length > endless_row) {
    return true;
  }
  if (rows >= enough_rows) {
    return false;
  }
  if (rows < node.size()) {
    return length > short_column && node.shape.product() > short_row / weight;
  }
  return rows_are_reread ? length > cached_row / weight && rows < enough_cached_rows
                         : length > short_row / weight;
}

std::int64_t choose_chunk(const Node& node, std::int64_t weight) {
  const std::int64_t extent = node.shape[node.kept_axes()];
  const std::int64_t step_elements = node.shape.product() / extent;
  const std::int64_t least =
      std::max(divide_up(least_chunk_elements, step_elements * weight),
               divide_up(least_chunk_steps * node.size(), step_elements * weight));
  const auto short_chunks = static_cast<std::int64_t>(
      std::min<double>(static_cast<double>(node.shape.product()) * weight / most_chunk_elements,
                       divide_up(most_partial_results, chunk_stride(node))));
  const std::int64_t most_chunks = std::max<std::int64_t>(
      node.shape.product() > (std::int64_t{1} << 27) ? 256 : 64, short_chunks);
  const std::int64_t chunk = std::max(least, divide_up(extent, most_chunks));
  // Whole vectors, unless the steps are so few that this would leave threads idle.
  return chunk >= block_steps
             ? round_up(chunk, chunk >= least_chunk_steps ? least_chunk_steps : block_steps)
             : chunk;
}

/// Each result takes in `run` of the partial's.
Node merge_of(const Node& partial, NodeId partial_id, std::int64_t run) {
  Node merge = partial;
  merge.primitive = Primitive::reduce;
  merge.reducer = merger_of(*partial.reducer);
  merge.merges = true;
  merge.reordered |= run > 1;
  merge.chunk = 0;
  merge.shape = {partial.size() / run};
  Dims strides{run};
  if (run > 1) {
    merge.shape.push_back(run);
    strides.push_back(1);
  }
  merge.shape.push_back(chunk_count(partial));
  strides.push_back(chunk_stride(partial));
  merge.reduced_axes = merge.shape.size() - 1;
  merge.operands.clear();
  for (int accumulator = 0; accumulator < std::ssize(partial.reducer->monoid->start);
       ++accumulator) {
    merge.operands.push_back({partial_id, 0, strides, accumulator});
  }
  return merge;
}

bool is_long_scan(const Node& node) {
  return node.primitive == Primitive::scan && node.shape.size() == 1 &&
         node.shape[0] >= long_scan && !node.reducer->monoid->is_recurrence;
}

/// Adds the partial that `node` amounts to, and returns the node that merges it.
Node add_partial(Node node, std::int64_t weight, Graph& graph, std::int64_t run = 1) {
  node.primitive = Primitive::partial;
  node.chunk = choose_chunk(node, weight);
  graph.nodes.push_back(node);
  return merge_of(node, graph.size() - 1, run);
}

/// Whether each result's elements come in short runs that are best added to each other: those of a
/// channel in a batch of small images, of one tile of a large one, or of blocks that each have a
/// scale. A reduction behind the operand may be of those very runs, and so want them one by one.
bool is_in_short_runs(const Node& node, bool follows_reduction) {
  const Dims& strides = node.operands[0].strides;
  if (node.reduced_axes < 2 || !node.reducer->monoid->commutative || strides.back() != 1) {
    return false;
  }
  const std::int64_t run = node.shape.back();
  const auto kept = std::span(strides).first(node.kept_axes());
  const bool slides = std::ranges::any_of(kept, [&](auto step) { return std::abs(step) < run; });
  const bool has_others_between = std::ranges::count(kept, run) > 0;
  return run <= short_run && !slides &&
         (has_others_between || (run > widest_shuffled_stride && !follows_reduction));
}

/// The reduction of each place in a run apart from the others, as one more kept axis.
Node by_columns(Node node) {
  const auto move_last_axis = [first = node.kept_axes()](Dims& values) {
    std::rotate(values.begin() + first, values.end() - 1, values.end());
  };
  move_last_axis(node.shape);
  for (Access& access : node.operands) {
    move_last_axis(access.strides);
  }
  --node.reduced_axes;
  return node;
}

/// Short runs are added to each other as vectors, and their lanes are merged only at the end.
Node reduce_runs(const Node& node, std::int64_t weight, bool rows_are_reread, Graph& graph) {
  const std::int64_t run = node.shape.back();
  Node columns = by_columns(node);
  if (should_split(node, weight, rows_are_reread) ||
      (count_rows(columns) < enough_cached_rows &&
       should_split(columns, weight, rows_are_reread))) {
    merge_axes(graph, columns);
    return add_partial(std::move(columns), weight, graph, run);
  }
  if (run <= widest_shuffled_stride || columns.shape.product() < least_runs * columns.size()) {
    return node;
  }
  ++columns.reduced_axes;
  columns.reordered = true;
  return columns;
}

}  // namespace

std::int64_t chunk_count(const Node& partial) {
  return divide_up(partial.shape[partial.kept_axes()], partial.chunk);
}

std::int64_t chunk_stride(const Node& partial) {
  return round_up(partial.size(), 16);
}

Graph split_reductions(const Graph& graph) {
  const std::vector<bool> has_reduction = reductions_behind(graph);
  const bool rows_are_reread = rereads_rows(graph, has_reduction);
  const auto weights = elements_behind_steps(graph);
  // By node, the length of a scan that it would inline. One cannot start in the middle of its axis.
  std::vector<std::int64_t> scanned;
  return rewrite_nodes(graph, [&](const Node& original, Node node, Graph& split) {
    std::int64_t behind =
        node.primitive == Primitive::scan && !is_long_scan(node) ? node.shape[node.axis] : 0;
    for (const Access& access : node.operands) {
      behind = std::max(behind, scanned[access.node]);
    }
    const bool passes_on =
        (node.primitive == Primitive::scan || node.primitive == Primitive::map) &&
        !node.materialize;
    const std::int64_t extent = node.primitive == Primitive::reduce && node.reduced_axes > 0
                                    ? node.shape[node.kept_axes()]
                                    : 0;
    if (extent > 0 && behind == 0 &&
        is_in_short_runs(node, has_reduction[original.operands[0].node])) {
      node = reduce_runs(node, weights.at(extent), rows_are_reread, split);
    } else if (extent > 0 && extent != behind &&
               should_split(node, weights.at(extent), rows_are_reread)) {
      node = add_partial(node, weights.at(extent), split);
    } else if (is_long_scan(node) && behind == 0) {
      Node totals = node;
      totals.reduced_axes = 1;
      for (Access accumulator : add_partial(totals, 1, split).operands) {
        accumulator.strides = {accumulator.strides.back()};
        node.operands.push_back(accumulator);
      }
      node.chunk = split.nodes.back().chunk;
    }
    scanned.resize(split.size());
    scanned.push_back(passes_on ? behind : 0);
    return node;
  });
}

}  // namespace frit::ir
