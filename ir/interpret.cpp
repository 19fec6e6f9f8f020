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
      if (node.primitive == Primitive::scan) {
        values_[id] = scan(node);
      } else if (node.primitive == Primitive::call) {
        values_[id] = call_routine(node);
      }
      while (node.is_computed() && std::ssize(values_[id]) < node.size()) {
        values_[id].push_back(compute(node, std::ssize(values_[id])));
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

  Scalars scan(const Node& node) const {
    const std::int64_t stride = c_order_strides(node.shape)[node.axis];
    std::vector<Scalars> states;
    Scalars results;
    for (std::int64_t element = 0; element < node.size(); ++element) {
      const bool is_first = element / stride % node.shape[node.axis] == 0;
      Scalars both = is_first ? node.reducer->monoid->start : states[element - stride];
      const Scalars next = call(node.reducer->map, operands_at(node, element));
      both.insert(both.end(), next.begin(), next.end());
      states.push_back(call(node.reducer->monoid->combine, both));
      results.push_back(call(node.reducer->finish, states.back())[0]);
    }
    return results;
  }

  Scalars call_routine(const Node& node) const {
    std::vector<std::vector<std::byte>> copies;
    std::vector<Routine::Operand> operands;
    for (const Access& access : node.operands) {
      const DType dtype = graph_.nodes[access.node].dtype;
      const Span span = span_of(node.shape, access.strides, access.offset);
      std::byte* copy = copies.emplace_back(span.size() * itemsize(dtype)).data();
      for (std::int64_t element = span.low; element <= span.high; ++element) {
        read(access.node, element).write(copy + (element - span.low) * itemsize(dtype));
      }
      operands.push_back(
          {copy + (access.offset - span.low) * itemsize(dtype), dtype, access.strides});
    }
    std::vector<std::byte> bytes(node.size() * itemsize(node.dtype));
    node.routine->run(node.shape, operands, bytes.data());
    Scalars results;
    for (std::int64_t element = 0; element < node.size(); ++element) {
      results.push_back(Scalar::read(node.dtype, &bytes[element * itemsize(node.dtype)]));
    }
    return results;
  }

  Scalar joined(const Node& node, std::int64_t element) const {
    const std::int64_t along =
        element / c_order_strides(node.shape)[node.axis] % node.shape[node.axis];
    const bool is_second = along >= node.boundary;
    const Access& piece = node.operands[is_second ? 1 : 0];
    return read(piece.node, locate(piece, node.shape, element) -
                                (is_second ? node.boundary * piece.strides[node.axis] : 0));
  }

  std::int64_t offset_at(const Node& node, const Access& offsets, std::int64_t point) const {
    return read(offsets.node, locate(offsets, node.shape, point)).as<std::int64_t>();
  }

  Scalar compute(const Node& node, std::int64_t element) {
    if (node.primitive == Primitive::join) {
      return joined(node, element);
    }
    if (node.primitive == Primitive::gather) {
      const Access& source = node.operands[1];
      return read(source.node,
                  locate(source, node.shape, element) + offset_at(node, node.operands[0], element));
    }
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
      frame_[1] = operands[0].as<std::uint64_t>();
      frame_[2] = operands[2].as<std::uint64_t>();
    }
    return evaluate(node.op, node.dtype, operands);
  }

  void store(NodeId id, int slot) const {
    const Node& node = graph_.nodes[id];
    std::vector<std::byte*> addresses;
    for (std::int64_t point = 0; point < node.size(); ++point) {
      if (node.primitive != Primitive::write) {
        addresses.push_back(address(slot, node.dtype, point));
        continue;
      }
      const Access& destination = node.operands.back();
      const std::int64_t further = node.scatters() ? offset_at(node, node.operands[1], point) : 0;
      addresses.push_back(address(graph_.nodes[destination.node].slot, node.dtype,
                                  locate(destination, node.shape, point) + further));
    }
    for (std::int64_t point = 0; point < node.size(); ++point) {
      const std::array both{Scalar::read(node.dtype, addresses[point]), values_[id][point]};
      (node.scatters() && node.op != Op::cast ? evaluate(node.op, node.dtype, both) : both[1])
          .write(addresses[point]);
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
