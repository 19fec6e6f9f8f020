#include "ir/expansion.hpp"

#include <algorithm>

namespace frit::ir {
namespace {

class Expander {
public:
  Expander(const Graph& graph, Specialization specialization, Variables& variables)
      : graph_(graph), specialization_(specialization), variables_(variables) {}

  Expansion run(const Root& root, const IsLoaded& is_loaded) {
    open(root);
    while (!waiting_.empty()) {
      const auto last = waiting_.extract(std::prev(waiting_.end()));
      visit(last.key(), last.mapped(), last.key() == root.node ? nullptr : is_loaded);
    }
    std::ranges::reverse(result_.in_order);
    return std::move(result_);
  }

private:
  using Instances = std::map<std::pair<Affine, int>, int>;

  int demand(NodeId node, const Affine& element, int accumulator = 0) {
    const auto [entry, is_new] =
        waiting_[node].try_emplace({element, accumulator}, std::ssize(result_.instances));
    if (is_new) {
      result_.instances.push_back({node, element, accumulator});
    }
    return entry->second;
  }

  /// Where the unrolled axes at the end of `shape` begin; never before `earliest`.
  int first_unrolled(const Shape& shape, int earliest) const {
    int first = shape.size();
    for (std::int64_t elements = 1; first > earliest; --first) {
      elements *= shape[first - 1];
      if (elements > specialization_.unrolled) {
        break;
      }
    }
    return first;
  }

  /// Calls `visit_point` with each value of the axes of `point` from `first` on.
  template <class Visit>
  static void unroll(Point point, const Shape& shape, int first, const Visit& visit_point) {
    point.resize(shape.size());
    int axis = 0;
    do {
      visit_point(point);
      for (axis = shape.size() - 1; axis >= first && ++point[axis].offset == shape[axis]; --axis) {
        point[axis].offset = 0;
      }
    } while (axis >= first);
  }

  VariableId nest(VariableSet& around, Variable variable) {
    variable.around = around;
    const VariableId id = variables_.find_or_add(variable);
    around.set(id);
    return id;
  }

  void open(const Root& root) {
    const Node& node = graph_.nodes[root.node];
    const bool is_partial = node.primitive == Primitive::partial;
    const Shape shape = permute(root.shape, root.order);
    const int looped = first_unrolled(shape, is_partial ? 0 : 1);
    VariableSet around;

    // A partial walks its chunk in the outermost loop, so that memory is read in order.
    const bool is_blocked =
        is_partial && first_unrolled(node.shape, node.kept_axes() + 1) == node.kept_axes() + 1;
    if (is_partial) {
      swept_ = variables_.find_or_add({node.shape[node.kept_axes()]});
      result_.loops.push_back(is_blocked ? variables_.blocks_of(swept_) : swept_);
      around.set(result_.loops.back());
    }
    Point point;
    for (int axis = 0; axis < looped; ++axis) {
      result_.loops.push_back(nest(around, {shape[axis]}));
      point.push_back(Affine::of(result_.loops.back()));
    }
    if (is_blocked && looped > 0) {
      swept_ = nest(around, {.extent = variables_[swept_].extent,
                             .role = Variable::Role::block_of_rows,
                             .block = result_.loops.front()});
    }

    const Dims strides = permute(c_order_strides(root.shape), root.order);
    unroll(point, shape, looped, [&](const Point& element) {
      result_.stored.push_back(demand(root.node, ravel(element, strides)));
    });
  }

  void visit(NodeId id, const Instances& instances, const IsLoaded& is_loaded) {
    const Node& node = graph_.nodes[id];
    for (auto entry = instances.rbegin(); entry != instances.rend(); ++entry) {
      result_.in_order.push_back(entry->second);
    }
    if (!node.is_computed() || (is_loaded && node.primitive == Primitive::partial)) {
      return;
    }

    Demand asked{.instances = instances.size()};
    std::vector<Point> points;
    for (const auto& [key, instance] : instances) {
      std::optional<Point> point = unravel(key.first, node.kept_shape(), variables_);
      asked.is_indexable = asked.is_indexable && point;
      asked.used |= key.first.variables();
      asked.evaluations += variables_.trips(variables_.enclosing(key.first.variables()));
      points.push_back(std::move(point).value_or(Point{}));
    }
    if (is_loaded && is_loaded(id, asked)) {
      return;
    }
    auto point = points.begin();
    for (const auto& [key, instance] : instances) {
      add_operands(node, instance, std::move(*point++));
    }
  }

  void add_operands(const Node& node, int instance, Point point) {
    const bool is_partial = node.primitive == Primitive::partial;
    const int looped = node.merges
                           ? node.shape.size()
                           : first_unrolled(node.shape, node.kept_axes() + (is_partial ? 1 : 0));
    VariableSet around = variables_.enclosing(result_.instances[instance].element.variables());
    std::vector<VariableId> loops;
    if (is_partial) {
      point.push_back(Affine::of(swept_));
      around = variables_.enclosing(around.set(swept_));
      if (swept_ != result_.loops.front()) {
        loops.push_back(swept_);
      }
    }
    while (std::ssize(point) < looped) {
      loops.push_back(
          nest(around, {.extent = node.shape[std::ssize(point)],
                        .role = node.merges ? Variable::Role::chunks : Variable::Role::elements}));
      point.push_back(Affine::of(loops.back()));
    }

    std::vector<int> operands;
    unroll(std::move(point), node.shape, looped, [&](const Point& step) {
      for (const Access& access : node.reads()) {
        operands.push_back(
            demand(access.node, ravel(step, access.strides, access.offset), access.accumulator));
      }
    });
    result_.instances[instance].operands = std::move(operands);
    result_.instances[instance].reduced_loops = std::move(loops);
  }

  const Graph& graph_;
  Specialization specialization_;
  Variables& variables_;
  VariableId swept_ = 0;  // a partial root's first reduced axis
  std::map<NodeId, Instances> waiting_;
  Expansion result_;
};

}  // namespace

Expansion expand(const Graph& graph, const Root& root, Specialization specialization,
                 Variables& variables, const IsLoaded& is_loaded) {
  return Expander(graph, specialization, variables).run(root, is_loaded);
}

}  // namespace frit::ir
