#include "ir/work.hpp"

#include <algorithm>
#include <optional>

namespace frit::ir {
namespace {

int operations_at_each_point(const Node& node) {
  switch (node.primitive) {
    case Primitive::map:
      if (node.op == Op::fma || node.op == Op::multiply_add) {
        return 2;
      }
      return node.op == Op::cast || node.op == Op::check || info(node.op).cost == 0 ? 0 : 1;
    case Primitive::reduce:
    case Primitive::scan: return 1;
    case Primitive::call: return node.reduced_axes > 0 ? 2 : 1;  // a product multiplies and adds
    case Primitive::write: return node.op == Op::cast ? 0 : 1;
    default: return 0;
  }
}

/// How many different elements an operand reads, if the whole node is computed.
double elements_read(const Node& node, std::size_t position) {
  const Shape shape = node.operand_shape(position);
  if (node.primitive == Primitive::gather && position == 1) {
    return static_cast<double>(shape.product());
  }
  const Dims& strides = node.operands[position].strides;
  double points = 1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    points *= strides[axis] == 0 ? 1 : static_cast<double>(shape[axis]);
  }
  const Span span = span_of(shape, strides, 0);
  return std::min(points, static_cast<double>(span.size()));
}

}  // namespace

void Work::add(const Graph& graph) {
  std::vector<double> needed(graph.nodes.size());
  std::vector<std::optional<Span>> reached(graph.nodes.size());
  for (const NodeId output : graph.outputs) {
    const Node& node = graph.nodes[output];
    needed[output] = static_cast<double>(node.size());
    bytes_written += needed[output] * itemsize(node.dtype);
  }
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    const Node& node = graph.nodes[id];
    if (node.primitive == Primitive::input && reached[id]) {
      const auto extent = static_cast<double>(reached[id]->size());
      bytes_read += std::min(needed[id], extent) * itemsize(node.dtype);
    }
    if (!node.is_computed()) {
      continue;
    }
    const double share = std::min(1.0, needed[id] / static_cast<double>(node.size()));
    const double count =
        share * static_cast<double>(node.shape.product()) * operations_at_each_point(node);
    operations += count;
    operation_bytes +=
        count * std::min(itemsize(node.dtype), itemsize(graph.nodes[node.operands[0].node].dtype));
    for (std::size_t position = 0; position < node.reads().size(); ++position) {
      const Access& access = node.operands[position];
      const double elements = elements_read(node, position);
      needed[access.node] += share * elements;
      Span span = span_of(node.operand_shape(position), access.strides, access.offset);
      span.high = std::max(span.high, span.low + static_cast<std::int64_t>(elements) - 1);
      reached[access.node] = hull(reached[access.node].value_or(span), span);
    }
  }
}

}  // namespace frit::ir
