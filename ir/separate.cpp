#include "ir/separate.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace frit::ir {
namespace {

constexpr std::int64_t least_saved_steps = 10;  // to repay storing and loading the first results
constexpr std::int64_t least_results = 1024;

/// The reduction's operation, if a reduction of such reductions gives the same as one over all
/// their elements.
std::optional<Op> nesting_op(const Node& node) {
  for (const Op op :
       {Op::add, Op::multiply, Op::minimum, Op::maximum, Op::bitwise_and, Op::bitwise_or}) {
    if ((!is_float(node.dtype) || (op != Op::bitwise_and && op != Op::bitwise_or)) &&
        node.reducer == fold_with(op, node.dtype)) {
      return op;
    }
  }
  return std::nullopt;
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

/// Of a long window as rows of equal length and a remainder, the length that takes fewest steps.
std::int64_t best_row_length(std::int64_t extent) {
  const auto steps = [&](std::int64_t length) {
    return length + extent / length + extent % length;
  };
  std::int64_t best = 1;
  for (std::int64_t length = 2; length * length <= extent; ++length) {
    best = steps(length) < steps(best) ? length : best;
  }
  return best;
}

/// The same reduction with its one axis as rows of this length, and without what is left over.
Node in_rows(Node node, std::int64_t length) {
  Dims& strides = node.operands[0].strides;
  node.shape.back() /= length;
  node.shape.push_back(length);
  strides.push_back(strides.back());
  strides[strides.size() - 2] *= length;
  ++node.reduced_axes;
  return node;
}

/// Has the node read its operand through the cast, if there is one.
void restore_cast(Node& node, std::optional<Node> cast, Graph& graph) {
  if (cast) {
    cast->shape = node.shape;
    cast->operands = std::exchange(node.operands, {{graph.size(), 0, c_order_strides(node.shape)}});
    graph.nodes.push_back(std::move(*cast));
  }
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

  restore_cast(first, std::move(cast), graph);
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

/// The node that combines `rows`, a reduction of all but the last elements of each window, with
/// those.
Node with_remainder(Node rows, Node windows, std::int64_t left, const std::optional<Node>& cast,
                    Graph& graph) {
  Node whole;
  whole.primitive = Primitive::map;
  whole.dtype = windows.dtype;
  whole.op = *nesting_op(windows);
  whole.materialize = windows.materialize;
  whole.shape = windows.kept_shape();

  Access& access = windows.operands[0];
  access.offset += (windows.shape.back() - left) * access.strides.back();
  windows.shape.back() = left;
  restore_cast(windows, cast, graph);
  for (Node* part : {&rows, &windows}) {
    part->materialize = false;
    whole.operands.push_back({graph.size(), 0, c_order_strides(whole.shape)});
    graph.nodes.push_back(std::move(*part));
  }
  return whole;
}

/// Recurses once for each factor of a window's extents, and no deeper.
Node separate(Node node, Graph& graph) {
  if (node.primitive != Primitive::reduce || node.reduced_axes == 0 ||
      node.size() < least_results) {
    return node;
  }
  Node windows = node;
  const std::optional<Node> cast = skip_cast(windows, graph);
  if (!sliding_axis(windows, windows.shape.size() - 1) || !nesting_op(windows)) {
    return node;
  }
  const bool is_line = windows.reduced_axes == 1;
  const std::int64_t length = is_line ? best_row_length(windows.shape.back()) : 1;
  std::optional<Node> rest = peel(is_line ? in_rows(windows, length) : windows, cast, graph);
  if (!rest) {
    return node;
  }
  Node rows = separate(std::move(*rest), graph);
  const std::int64_t left = windows.shape.back() % length;
  return left == 0 ? rows : with_remainder(std::move(rows), std::move(windows), left, cast, graph);
}

/// Whether a reduction that cannot be separated, such as a variance, goes through the same windows.
bool is_walked_anyway(const Node& node, const Graph& graph) {
  return node.primitive == Primitive::reduce &&
         std::ranges::any_of(graph.nodes, [&](const Node& other) {
           return other.primitive == Primitive::reduce && other.reducer != node.reducer &&
                  other.shape == node.shape && other.operands[0] == node.operands[0] &&
                  !nesting_op(other);
         });
}

}  // namespace

Graph separate_windows(const Graph& graph) {
  return rewrite_nodes(graph, [&](const Node& original, Node node, Graph& separated) {
    return is_walked_anyway(original, graph) ? node : separate(std::move(node), separated);
  });
}

}  // namespace frit::ir
