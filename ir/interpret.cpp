#include "ir/interpret.hpp"

#include <bit>

#include "ir/error.hpp"
#include "ir/evaluate.hpp"

namespace frit::ir {
namespace {

using Scalars = std::vector<Scalar>;

Scalars call(const Function& function, Scalars arguments) {
  return function.run(std::move(arguments), [](const auto& instruction, const Scalars& operands) {
    return instruction.kind == Function::Instruction::Kind::constant
               ? instruction.value
               : evaluate(instruction.op, instruction.dtype, operands);
  });
}

/// The element that an access reads at the reader's `point`th point in C order.
std::int64_t locate(const Access& access, const Shape& shape, std::int64_t point) {
  std::int64_t element = access.offset;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    element += point % shape[axis] * access.strides[axis];
    point /= shape[axis];
  }
  return element;
}

class Interpreter {
public:
  Interpreter(const Graph& graph, Frame frame)
      : graph_(graph), frame_(frame), values_(graph.nodes.size()) {}

  void run() {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_.nodes[id];
      for (std::int64_t element = 0; node.is_computed() && element < node.size(); ++element) {
        values_[id].push_back(compute(node, element));
      }
    }
    for (std::size_t output = 0; frame_[0] == 0 && output < graph_.outputs.size(); ++output) {
      store(graph_.outputs[output], Graph::output_slot(output));
    }
  }

private:
  std::byte* address(int slot, DType dtype, std::int64_t element) const {
    return std::bit_cast<std::byte*>(frame_[slot]) + element * itemsize(dtype);
  }

  Scalar read(NodeId id, std::int64_t element) const {
    const Node& node = graph_.nodes[id];
    switch (node.primitive) {
      case Primitive::input:
        return Scalar::read(node.dtype, address(node.slot, node.dtype, element));
      case Primitive::parameter: return Scalar::read(node.dtype, &frame_[node.slot]);
      case Primitive::constant: return node.value;
      case Primitive::iota: return Scalar(element).cast(node.dtype);
      default: return values_[id][element];
    }
  }

  Scalars operands_at(const Node& node, std::int64_t point) const {
    Scalars operands;
    for (const Access& access : node.reads()) {
      operands.push_back(read(access.node, locate(access, node.shape, point)));
    }
    return operands;
  }

  Scalars accumulate(const Node& node, std::int64_t first, std::int64_t count) const {
    if (count == 1) {
      return call(node.reducer->map, operands_at(node, first));
    }
    Scalars both = accumulate(node, first, count / 2);
    const Scalars right = accumulate(node, first + count / 2, count - count / 2);
    both.insert(both.end(), right.begin(), right.end());
    return call(node.reducer->monoid->combine, both);
  }

  Scalar compute(const Node& node, std::int64_t element) {
    if (node.primitive == Primitive::partial) {
      fail("the interpreter runs graphs as they are written, before reductions are split");
    }
    if (node.primitive == Primitive::reduce) {
      const std::int64_t count = node.shape.product() / node.size();
      return call(node.reducer->finish, accumulate(node, element * count, count))[0];
    }
    const Scalars operands = operands_at(node, element);
    if (node.primitive == Primitive::write) {
      return operands[0];
    }
    if (node.op == Op::check && operands[1].as<bool>()) {
      frame_[0] = static_cast<std::uint64_t>(node.fault);
    }
    return evaluate(node.op, node.dtype, operands);
  }

  void store(NodeId id, int slot) const {
    const Node& node = graph_.nodes[id];
    Access destination{.strides = {1}};
    Shape shape{node.size()};
    if (node.primitive == Primitive::write) {
      destination = node.operands[1];
      shape = node.shape;
      slot = graph_.nodes[destination.node].slot;
    }
    for (std::int64_t point = 0; point < node.size(); ++point) {
      values_[id][point].write(address(slot, node.dtype, locate(destination, shape, point)));
    }
  }

  const Graph& graph_;
  Frame frame_;
  std::vector<Scalars> values_;
};

}  // namespace

void interpret(const Graph& graph, Frame frame) {
  Interpreter(graph, frame).run();
}

}  // namespace frit::ir
