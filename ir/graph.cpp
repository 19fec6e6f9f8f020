#include "ir/graph.hpp"

#include <algorithm>
#include <numeric>

namespace frit::ir {

std::int64_t Definition::size() const {
  return std::accumulate(shape.begin(), shape.begin() + kept_axes(), std::int64_t{1},
                         std::multiplies());
}

Shape Definition::operand_shape(std::size_t position) const {
  Shape points = shape;
  if (primitive == Primitive::join) {
    points[axis] = position == 0 ? boundary : shape[axis] - boundary;
  }
  return points;
}

Graph rewrite_nodes(const Graph& graph, const NodeRule& replace) {
  Graph rewritten{{}, graph.outputs, graph.frame_size, graph.destination_is_aliased};
  std::vector<NodeId> renamed;
  for (const Node& original : graph.nodes) {
    Node node = original;
    for (Access& access : node.operands) {
      access.node = renamed[access.node];
    }
    Node replacement = replace(original, std::move(node), rewritten);
    renamed.push_back(rewritten.size());
    rewritten.nodes.push_back(std::move(replacement));
  }
  for (NodeId& output : rewritten.outputs) {
    output = renamed[output];
  }
  return rewritten;
}

Dims c_order_strides(const Shape& shape) {
  Dims strides = shape;
  std::int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

Dims permute(const Dims& values, const Dims& order) {
  Dims permuted;
  for (const std::int64_t axis : order) {
    permuted.push_back(values[axis]);
  }
  return permuted;
}

Dims first_axes(int count) {
  Dims axes;
  for (int axis = 0; axis < count; ++axis) {
    axes.push_back(axis);
  }
  return axes;
}

Span span_of(const Shape& shape, const Dims& strides, std::int64_t offset) {
  Span span{offset, offset};
  for (int axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? span.low : span.high) += strides[axis] * (shape[axis] - 1);
  }
  return span;
}

Span hull(Span a, Span b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

}  // namespace frit::ir
