#include "ir/simplify.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

namespace frit::ir {
namespace {

void keep_axes(Node& node, const Dims& axes) {
  const int kept = node.kept_axes();
  if (node.has_axis()) {
    node.axis = static_cast<int>(std::ranges::lower_bound(axes, node.axis) - axes.begin());
  }
  node.reduced_axes = static_cast<int>(
      std::ranges::count_if(axes, [&](std::int64_t axis) { return axis >= kept; }));
  node.shape = permute(node.shape, axes);
  for (Access& access : node.operands) {
    access.strides = permute(access.strides, axes);
  }
}

void drop_unit_axes(Node& node) {
  Dims axes;
  for (int axis = 0; axis < node.shape.size(); ++axis) {
    if (node.shape[axis] != 1) {
      axes.push_back(axis);
    }
  }
  keep_axes(node, axes);
}

void order_reduced_axes(Node& node) {
  if (node.reduced_axes < 2 || !node.reducer->monoid->commutative) {
    return;
  }
  const Dims& strides = node.operands[0].strides;
  Dims order = first_axes(node.shape.size());
  std::stable_sort(order.begin() + node.kept_axes(), order.end(),
                   [&](auto a, auto b) { return std::abs(strides[a]) > std::abs(strides[b]); });
  node.reordered = !std::ranges::is_sorted(order);
  keep_axes(node, order);
}

/// The largest of floats without a sign, NaN included, is the one with the largest bits. Integers
/// need no test for NaN.
void compare_magnitudes_as_bits(const Graph& graph, Node& node) {
  const auto make = [](DType real, DType bits) {
    const auto bitcast = [](DType from, DType to) {
      return Function{
          {{.dtype = from}, {Function::Instruction::Kind::operation, to, Op::bitcast, {}, {0}}},
          {1}};
    };
    return std::make_shared<const Reducer>(
        Reducer{fold_with(Op::maximum, bits)->monoid, bitcast(real, bits), bitcast(bits, real)});
  };
  static const auto* const reducers = new std::array{make(float32, int32), make(float64, int64)};
  if (node.primitive != Primitive::reduce || (node.dtype != float32 && node.dtype != float64)) {
    return;
  }
  const Node& operand = graph.nodes[node.operands[0].node];
  if (operand.primitive == Primitive::map && operand.op == Op::abs &&
      node.reducer == fold_with(Op::maximum, node.dtype)) {
    node.reducer = (*reducers)[node.dtype == float64 ? 1 : 0];
  }
}

/// Whether `axis` and the next can be walked as one by this access, and by all that lies behind it.
bool can_merge(const Graph& graph, const Node& node, const Access& access, int axis) {
  const std::int64_t inner = access.strides[axis + 1];
  if (access.strides[axis] != inner * node.shape[axis + 1]) {
    return false;
  }
  const Node& operand = graph.nodes[access.node];
  const std::int64_t reach = std::abs(access.strides[axis]) * node.shape[axis];
  return !operand.is_computed() ||
         std::ranges::none_of(c_order_strides(operand.kept_shape()), [&](std::int64_t seam) {
           return std::abs(inner) < seam && seam < reach;
         });
}

std::vector<bool> needed_nodes(const Graph& graph) {
  std::vector<bool> is_needed(graph.nodes.size());
  for (const NodeId output : graph.outputs) {
    is_needed[output] = true;
  }
  for (NodeId id = graph.size() - 1; id >= 0; --id) {
    for (const Access& access : graph.nodes[id].operands) {
      is_needed[access.node] = is_needed[access.node] || is_needed[id];
    }
  }
  return is_needed;
}

}  // namespace

void merge_axes(const Graph& graph, Node& node) {
  Dims axes;
  for (int axis = 0; axis < node.shape.size(); ++axis) {
    // A join can take in the axes after its own, which multiply its boundary.
    const bool is_apart =
        node.has_axis() &&
        (axis + 1 == node.axis || (axis == node.axis && node.primitive == Primitive::scan));
    const bool has_next = axis + 1 < node.shape.size() && axis + 1 != node.kept_axes() && !is_apart;
    if (has_next && std::ranges::all_of(node.operands, [&](const Access& access) {
          return can_merge(graph, node, access, axis);
        })) {
      if (node.has_axis() && axis == node.axis) {
        node.boundary *= node.shape[++node.axis];
      }
      node.shape[axis + 1] *= node.shape[axis];
    } else {
      axes.push_back(axis);
    }
  }
  keep_axes(node, axes);
}

Graph simplify(const Graph& graph) {
  Graph simple = graph;
  simple.nodes.clear();
  std::vector<bool> is_output(graph.nodes.size());
  for (const NodeId output : graph.outputs) {
    is_output[output] = true;
  }

  const std::vector<bool> is_needed = needed_nodes(graph);
  std::vector<NodeId> renamed;
  std::multimap<std::pair<NodeId, NodeId>, NodeId> by_operands;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!is_needed[id]) {
      renamed.push_back(0);
      continue;
    }
    Node node = graph.nodes[id];
    std::pair<NodeId, NodeId> key{-1, node.slot};
    for (Access& access : node.operands) {
      access.node = renamed[access.node];
      key = {key.second, access.node};
    }
    if (node.primitive != Primitive::call) {
      drop_unit_axes(node);
      order_reduced_axes(node);
      compare_magnitudes_as_bits(simple, node);
      merge_axes(simple, node);
    }

    const auto [first, last] = by_operands.equal_range(key);
    const auto twin = std::find_if(
        first, last, [&](const auto& entry) { return simple.nodes[entry.second] == node; });
    // Each output has a buffer of its own.
    if (twin != last && !is_output[id]) {
      renamed.push_back(twin->second);
    } else {
      renamed.push_back(simple.size());
      by_operands.emplace(key, simple.size());
      simple.nodes.push_back(std::move(node));
    }
  }
  for (NodeId& output : simple.outputs) {
    output = renamed[output];
  }
  return simple;
}

}  // namespace frit::ir
