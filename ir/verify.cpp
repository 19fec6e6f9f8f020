#include "ir/verify.hpp"

#include <algorithm>

#include "ir/error.hpp"

namespace frit::ir {
namespace {

class Verifier {
public:
  Verifier(const Graph& graph, NodeId id) : graph_(graph), id_(id), node_(graph.nodes[id]) {}

  void verify() const {
    require(std::ranges::all_of(node_.shape, [](std::int64_t extent) { return extent > 0; }),
            "is empty");
    require(node_.reduces() || node_.primitive == Primitive::call ? node_.kept_axes() >= 0
                                                                  : node_.reduced_axes == 0,
            "has the wrong number of reduced axes");
    require(!node_.has_axis() ||
                (node_.axis >= 0 && node_.axis < node_.shape.size() && node_.shape[node_.axis] > 1),
            "works along an axis that it lacks");
    for (std::size_t position = 0; position < node_.operands.size(); ++position) {
      verify(node_.operands[position], node_.operand_shape(position));
    }
    switch (node_.primitive) {
      case Primitive::input:
      case Primitive::parameter:
        require(node_.slot >= Graph::output_slot(graph_.outputs.size()) &&
                    node_.slot < graph_.frame_size,
                "has a slot outside the frame");
        require_operands(0);
        break;
      case Primitive::constant:
        require(node_.value.dtype() == node_.dtype, "has a value of another dtype");
        require_operands(0);
        break;
      case Primitive::iota:
        require(is_integer(node_.dtype), "counts in a dtype that is no integer");
        require_operands(0);
        break;
      case Primitive::map: verify_map(); break;
      case Primitive::reduce:
      case Primitive::partial:
      case Primitive::scan: verify_reduction(); break;
      case Primitive::join:
        require_operands(2);
        require(node_.boundary > 0 && node_.boundary < node_.shape[node_.axis],
                "has an empty piece");
        require(operand_dtype(0) == node_.dtype && operand_dtype(1) == node_.dtype, "mixes dtypes");
        break;
      case Primitive::gather:
        require_operands(2);
        require(is_signed(operand_dtype(0)) && operand_dtype(1) == node_.dtype, "mixes dtypes");
        break;
      case Primitive::call: require(node_.routine != nullptr, "has no routine"); break;
      case Primitive::write: verify_write(); break;
    }
  }

private:
  void require(bool holds, std::string_view otherwise) const {
    if (!holds) {
      fail("invalid IR: node %{} {}", id_, otherwise);
    }
  }

  void require_operands(std::ptrdiff_t count) const {
    require(std::ssize(node_.operands) == count, "has the wrong number of operands");
  }

  const Node& operand(std::size_t position) const {
    return graph_.nodes[node_.operands[position].node];
  }

  DType operand_dtype(std::size_t position) const {
    const Node& source = operand(position);
    return source.primitive == Primitive::partial
               ? source.reducer->monoid->start[node_.operands[position].accumulator].dtype()
               : source.dtype;
  }

  void verify(const Access& access, const Shape& points) const {
    require(access.node >= 0 && access.node < id_, "reads a node that does not precede it");
    require(access.strides.size() == node_.shape.size(), "has strides of the wrong rank");
    const Node& source = graph_.nodes[access.node];
    require(source.primitive != Primitive::write, "reads a write");
    if (source.is_computed() && source.primitive != Primitive::partial) {
      const Span span = span_of(points, access.strides, access.offset);
      require(span.low >= 0 && span.high < source.size(), "reads outside its operand");
    }
  }

  void verify_map() const {
    const int arity = info(node_.op).arity;
    require_operands(arity);
    const DType last = operand_dtype(arity - 1);
    if (node_.op == Op::check) {
      require(operand_dtype(1) == bool_ && operand_dtype(0) == node_.dtype &&
                  node_.fault != Fault::none,
              "is a malformed check");
    } else if (node_.op == Op::bitcast) {
      require(itemsize(last) == itemsize(node_.dtype), "changes the size of an element");
    } else if (node_.op != Op::cast) {
      require(node_.dtype == result_dtype(node_.op, last), "has the wrong dtype");
      require(!is_narrow_float(last) || node_.op == Op::where || node_.op == Op::nextafter,
              "computes in a 16-bit float");
      for (int position = 0; position < arity; ++position) {
        const bool is_condition = node_.op == Op::where && position == 0;
        require(operand_dtype(position) == (is_condition ? bool_ : last), "mixes dtypes");
      }
    }
  }

  void verify_write() const {
    require_operands(node_.scatters() ? 3 : 2);
    const Node& destination = graph_.nodes[node_.operands.back().node];
    require(destination.primitive == Primitive::input, "writes to a node that is no input");
    require(operand_dtype(0) == destination.dtype, "writes a value of another dtype");
    require(!node_.scatters() || is_signed(operand_dtype(1)), "has offsets that are no integers");
  }

  void verify_reduction() const {
    require(node_.reducer != nullptr, "has no reducer");
    require(node_.primitive == Primitive::scan || !node_.reducer->monoid->is_recurrence,
            "reduces with a recurrence");
    require(node_.dtype == node_.reducer->dtype(), "has the wrong dtype");
    const auto& instructions = node_.reducer->map.instructions;
    require_operands(std::ranges::count(instructions, Function::Instruction::Kind::argument,
                                        &Function::Instruction::kind));
    for (std::size_t position = 0; position < node_.operands.size(); ++position) {
      require(operand_dtype(position) == instructions[position].dtype, "mixes dtypes");
    }
  }

  const Graph& graph_;
  NodeId id_;
  const Node& node_;
};

/// `folds` are those of the loop around the steps.
void verify_scope(const Nest& nest, const std::vector<Step>& steps, const std::vector<int>& folds,
                  std::vector<bool> is_ready) {
  const auto require = [&](const std::vector<ExpressionId>& ids) {
    if (!std::ranges::all_of(ids, [&](ExpressionId id) { return is_ready[id]; })) {
      fail("internal error: a loop nest uses a value before it is computed");
    }
  };
  for (const Step& step : steps) {
    const Expression& expression = nest.expressions[step.expression];
    if (step.kind == Step::Kind::loop) {
      verify_scope(nest, nest.loops[step.target].body, nest.loops[step.target].folds, is_ready);
    } else if (step.kind == Step::Kind::store || step.kind == Step::Kind::spill) {
      require({step.expression});
    } else {
      if (step.kind == Step::Kind::compute && expression.kind != Expression::Kind::accumulator) {
        require(expression.operands);
      }
      is_ready[step.expression] = true;
    }
  }
  for (const int fold : folds) {
    require(nest.folds[fold].values);
  }
}

}  // namespace

void verify(const Nest& nest) {
  verify_scope(nest, nest.body, {}, std::vector<bool>(nest.expressions.size()));
}

void verify(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    Verifier(graph, id).verify();
  }
  for (const NodeId output : graph.outputs) {
    if (output < 0 || output >= graph.size() || !graph.nodes[output].is_computed()) {
      fail("invalid IR: output %{} is not a computed node", output);
    }
  }
}

}  // namespace frit::ir
