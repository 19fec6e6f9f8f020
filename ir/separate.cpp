#include "ir/separate.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace frit::ir {
namespace {

constexpr std::int64_t least_saved_steps = 10;  // to repay storing and loading the first results
constexpr std::int64_t least_results = 1024;

/// Whether a reduction of such reductions gives the same as one over all their elements.
bool can_nest(const Node& node) {
  constexpr std::array ops{Op::add,     Op::multiply,    Op::minimum,
                           Op::maximum, Op::bitwise_and, Op::bitwise_or};
  return std::ranges::any_of(ops, [&](Op op) {
    return (!is_float(node.dtype) || (op != Op::bitwise_and && op != Op::bitwise_or)) &&
           node.reducer == fold_with(op, node.dtype);
  });
}

/// If the reduction reads a cast axis for axis, has it read what the cast does, and returns the
/// cast.
std::optional<Node> skip_cast(Node& node, const Graph& graph) {
  const Access& access = node.operands[0];
  const Node& operand = graph.nodes[access.node];
  if (operand.primitive != Primitive::map || operand.op != Op::cast || operand.materialize ||
      access.offset != 0) {
    return std::nullopt;
  }
  const Dims own = c_order_strides(operand.shape);
  Access through{operand.operands[0].node, operand.operands[0].offset};
  Dims unmatched = operand.shape;
  for (int axis = 0; axis < node.shape.size(); ++axis) {
    int same = 0;
    while (same < own.size() &&
           (own[same] != access.strides[axis] || unmatched[same] != node.shape[axis])) {
      ++same;
    }
    if (same == own.size()) {
      return std::nullopt;
    }
    unmatched[same] = 0;
    through.strides.push_back(operand.operands[0].strides[same]);
  }
  node.operands[0] = std::move(through);
  return operand;
}

/// The same reduction with its one axis as two, of extents as near each other as they can be.
Node in_two_axes(Node node) {
  const std::int64_t extent = node.shape.back();
  std::int64_t inner = 1;
  for (std::int64_t factor = 2; factor * factor <= extent; ++factor) {
    inner = extent % factor == 0 ? factor : inner;
  }
  Dims& strides = node.operands[0].strides;
  node.shape.back() = extent / inner;
  node.shape.push_back(inner);
  strides.push_back(strides.back());
  strides[strides.size() - 2] *= inner;
  ++node.reduced_axes;
  return node;
}

/// The kept axis along which a window's axis slides.
std::optional<int> sliding_axis(const Node& node, int reduced) {
  const Dims& strides = node.operands[0].strides;
  std::optional<int> found;
  for (int axis = 0; axis < node.kept_axes(); ++axis) {
    const bool overlaps = strides[axis] > 0 && strides[reduced] > 0 &&
                          strides[reduced] % strides[axis] == 0 &&
                          strides[reduced] / strides[axis] < node.shape[axis];
    found = overlaps && (!found || strides[axis] > strides[*found]) ? axis : found;
  }
  return found;
}

Node separate(Node node, Graph& graph);

/// Adds a node that reduces the first axis of the windows, after any cast, and returns the one that
/// does the rest.
std::optional<Node> peel(const Node& node, std::optional<Node> cast, Graph& graph) {
  const int kept = node.kept_axes();
  const Dims& strides = node.operands[0].strides;
  Node first = node;
  first.materialize = false;
  first.reduced_axes = 1;
  first.shape = std::span(node.shape.begin(), kept + 1);
  first.operands[0].strides = std::span(strides.begin(), kept + 1);
  std::vector<std::pair<int, std::int64_t>> slides;  // the axis, and how far each step goes on it
  for (int reduced = kept + 1; reduced < node.shape.size(); ++reduced) {
    const std::optional<int> axis = sliding_axis(node, reduced);
    if (!axis) {
      return std::nullopt;
    }
    slides.emplace_back(*axis, strides[reduced] / strides[*axis]);
    first.shape[*axis] += (node.shape[reduced] - 1) * slides.back().second;
  }
  const std::int64_t steps = node.shape.product();
  if (steps - first.shape.product() - steps / node.shape[kept] < least_saved_steps * node.size()) {
    return std::nullopt;
  }

  if (cast) {
    cast->shape = first.shape;
    cast->operands =
        std::exchange(first.operands, {{graph.size(), 0, c_order_strides(first.shape)}});
    graph.nodes.push_back(std::move(*cast));
  }
  const Dims first_strides = c_order_strides(first.kept_shape());
  first = separate(std::move(first), graph);
  Node rest = node;
  --rest.reduced_axes;
  rest.shape = node.kept_shape();
  Access& access = rest.operands[0] = {graph.size(), 0, first_strides};
  for (const auto& [axis, distance] : slides) {
    rest.shape.push_back(node.shape[rest.shape.size() + 1]);
    access.strides.push_back(access.strides[axis] * distance);
  }
  graph.nodes.push_back(std::move(first));
  return rest;
}

/// Recurses once for each factor of a window's extents, and no deeper.
Node separate(Node node, Graph& graph) {
  if (node.primitive != Primitive::reduce || node.reduced_axes == 0 ||
      node.size() < least_results) {
    return node;
  }
  Node windows = node;
  const std::optional<Node> cast = skip_cast(windows, graph);
  if (!sliding_axis(windows, windows.shape.size() - 1) || !can_nest(windows)) {
    return node;
  }
  std::optional<Node> rest =
      peel(windows.reduced_axes == 1 ? in_two_axes(windows) : windows, cast, graph);
  return rest ? separate(std::move(*rest), graph) : node;
}

/// Whether a reduction that cannot be separated, such as a variance, goes through the same windows.
bool is_walked_anyway(const Node& node, const Graph& graph) {
  return node.primitive == Primitive::reduce &&
         std::ranges::any_of(graph.nodes, [&](const Node& other) {
           return other.primitive == Primitive::reduce && other.reducer != node.reducer &&
                  other.shape == node.shape && other.operands[0] == node.operands[0] &&
                  !can_nest(other);
         });
}

}  // namespace

Graph separate_windows(const Graph& graph) {
  auto original = graph.nodes.begin();
  return rewrite_nodes(graph, [&](Node node, Graph& separated) {
    return is_walked_anyway(*original++, graph) ? node : separate(std::move(node), separated);
  });
}

}  // namespace frit::ir
