#include "ir/translate.hpp"

#include <algorithm>

#include "ir/ranges.hpp"
#include "ir/reduction.hpp"
#include "ir/split.hpp"

namespace frit::ir {
namespace {

class RootTranslator {
public:
  RootTranslator(const Graph& graph, const Root& root, Specialization specialization,
                 const Machine& machine, const Memory& memory, Dataflow& flow)
      : graph_(graph),
        specialization_(specialization),
        machine_(machine),
        memory_(memory),
        flow_(flow),
        expansion_(expand(graph, root, specialization, flow.variables,
                          [&](NodeId id, const Demand&) { return memory.is_filled[id]; })),
        values_(expansion_.instances.size()) {}

  void run() {
    for (const int id : expansion_.in_order) {
      const Instance& instance = expansion_.instances[id];
      if (graph_.nodes[instance.node].primitive == Primitive::partial &&
          !instance.operands.empty()) {
        store_partial(instance);
      } else {
        values_[id] = instance.operands.empty() ? read(instance) : compute(instance);
      }
    }
    for (const int id : expansion_.stored) {
      const Instance& instance = expansion_.instances[id];
      if (graph_.nodes[instance.node].primitive != Primitive::partial) {
        store(destination(instance), values_[id]);
      }
    }
  }

private:
  Location location(NodeId id, const Affine& element, int accumulator = 0) const {
    const Node& node = graph_.nodes[id];
    const DType dtype = node.primitive == Primitive::partial
                            ? node.reducer->monoid->start[accumulator].dtype()
                            : node.dtype;
    return {memory_.slots[id] + accumulator, dtype, element};
  }

  Location destination(const Instance& instance) const {
    const Node& node = graph_.nodes[instance.node];
    if (node.primitive != Primitive::write) {
      return location(instance.node, instance.element);
    }
    const Access& access = node.operands.back();
    const Point point = *unravel(instance.element, node.shape, flow_.variables);
    return location(access.node, ravel(point, access.strides, access.offset));
  }

  void store(const Location& where, ExpressionId value) {
    flow_.stores.push_back({flow_.locate(where), value, expansion_.loops});
  }

  ExpressionId read(const Instance& instance) {
    const Node& node = graph_.nodes[instance.node];
    switch (node.primitive) {
      case Primitive::constant: return flow_.constant(node.value);
      case Primitive::parameter:
        return flow_.read(Expression::Kind::parameter, location(instance.node, {}));
      case Primitive::iota: return read_iota(instance);
      default:
        return flow_.read(Expression::Kind::load,
                          location(instance.node, instance.element, instance.accumulator));
    }
  }

  ExpressionId read_iota(const Instance& instance) {
    const DType dtype = graph_.nodes[instance.node].dtype;
    const Affine& element = instance.element;
    if (specialization_.is_large() && element.terms.empty() &&
        element.offset < specialization_.unrolled) {
      return flow_.constant(Scalar(element.offset).cast(dtype));
    }
    // Counting in 32 bits lets masks such as `arange(n) <= row` be made in as many lanes.
    const Span span = element.span(flow_.variables);
    const bool is_narrow = dtype == int64 && Range{span.low, span.high}.fits(int32);
    const Location numbers{memory_.slots[instance.node], is_narrow ? int32 : dtype, element};
    return flow_.apply(Op::cast, dtype, {flow_.read(Expression::Kind::index, numbers)});
  }

  /// The operands for each unrolled step.
  std::vector<Expressions> steps(const Instance& instance) const {
    const std::size_t arity = graph_.nodes[instance.node].reads().size();
    std::vector<Expressions> result(instance.operands.size() / arity);
    for (std::size_t position = 0; position < instance.operands.size(); ++position) {
      result[position / arity].push_back(values_[instance.operands[position]]);
    }
    return result;
  }

  ExpressionId compute(const Instance& instance) {
    const Node& node = graph_.nodes[instance.node];
    if (node.primitive == Primitive::reduce) {
      return flow_.call(
          node.reducer->finish,
          accumulate(flow_, node, steps(instance), instance.reduced_loops, specialization_))[0];
    }
    if (node.primitive == Primitive::scan) {
      return scan(node, instance);
    }
    if (node.primitive == Primitive::join) {
      return values_[instance.operands[0]];
    }
    const Expressions operands = steps(instance)[0];
    if (node.primitive == Primitive::gather) {
      const Instance& source = expansion_.instances[instance.operands[1]];
      const bool is_held =
          specialization_.is_large() && machine_.holds_table(node.boundary, itemsize(node.dtype));
      return flow_.gather(location(source.node, source.element), operands[0],
                          is_held ? static_cast<int>(node.boundary) : 0);
    }
    return node.scatters()
               ? flow_.scatter(destination(instance), node.op, operands, expansion_.loops)
               : flow_.apply(node.op, node.dtype, operands, node.fault);
  }

  ExpressionId scan(const Node& node, const Instance& instance) {
    const Reducer& reducer = *node.reducer;
    Fold fold{.monoid = reducer.monoid, .step = {reducer.monoid, &reducer.monoid->combine}};
    Expressions accumulators;
    for (const Scalar& start : reducer.monoid->start) {
      accumulators.push_back(flow_.constant(start));
    }
    for (Expressions operands : steps(instance)) {
      if (node.chunk != 0) {
        flow_.chunk = node.chunk;
        const auto totals = operands.end() - std::ssize(accumulators);
        accumulators = combine_earlier_chunks(fold, instance.reduced_loops[1],
                                              {totals, operands.end()}, accumulators);
        operands.erase(totals, operands.end());
      }
      fold.values = flow_.call(reducer.map, operands);
      if (instance.reduced_loops.empty()) {
        accumulators = flow_.call(*fold.step, join(accumulators, fold.values));
      } else {
        fold.variable = instance.reduced_loops[0];
        fold.initial = accumulators;
        accumulators = flow_.scan(fold);
      }
    }
    return flow_.call(reducer.finish, accumulators)[0];
  }

  Expressions combine_earlier_chunks(Fold fold, VariableId chunk, const Expressions& totals,
                                     const Expressions& start) {
    const auto number = [&](VariableId variable) {
      return flow_.read(Expression::Kind::index, {0, int64, Affine::of(variable)});
    };
    const ExpressionId is_earlier =
        flow_.apply(Op::less, bool_, {number(chunk), number(Variables::task)});
    fold.variable = chunk;
    for (std::size_t which = 0; which < totals.size(); ++which) {
      fold.values.push_back(flow_.apply(Op::where, fold.monoid->start[which].dtype(),
                                        {is_earlier, totals[which], start[which]}));
    }
    return flow_.fold(fold);
  }

  /// The accumulators live in memory: each step of the outermost loop adds to the task's own.
  void store_partial(const Instance& instance) {
    const Node& node = graph_.nodes[instance.node];
    const VariableId outermost = expansion_.loops.front();
    flow_.chunk = node.chunk;
    const Expressions fresh = accumulate(flow_, node, steps(instance), instance.reduced_loops,
                                         specialization_, outermost);

    Affine element = instance.element;
    element.add(Affine::of(Variables::task), chunk_stride(node));
    const ExpressionId is_first = flow_.ask_loop(Expression::Kind::is_first, bool_, outermost);
    Expressions earlier;
    for (int which = 0; which < std::ssize(fresh); ++which) {
      earlier.push_back(
          flow_.read(Expression::Kind::load, location(instance.node, element, which), {is_first}));
    }
    const Expressions combined = flow_.call(*step_of(node), join(earlier, fresh));
    for (int which = 0; which < std::ssize(fresh); ++which) {
      const Location where = location(instance.node, element, which);
      store(where, flow_.apply(Op::where, where.dtype, {is_first, fresh[which], combined[which]}));
    }
  }

  const Graph& graph_;
  Specialization specialization_;
  const Machine& machine_;
  const Memory& memory_;
  Dataflow& flow_;
  Expansion expansion_;
  Expressions values_;  // by instance
};

}  // namespace

Dataflow translate(const Graph& graph, std::span<const Root> roots, Specialization specialization,
                   const Machine& machine, const Memory& memory) {
  Dataflow flow;
  for (const Root& root : roots) {
    RootTranslator(graph, root, specialization, machine, memory, flow).run();
  }
  return flow;
}

}  // namespace frit::ir
