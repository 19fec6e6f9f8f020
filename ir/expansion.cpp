#include "ir/expansion.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <utility>

namespace frit::ir {
namespace {

class Expander {
public:
  Expander(const Graph& graph, const Root& root, Specialization specialization,
           Variables& variables)
      : graph_(graph), root_(root), specialization_(specialization), variables_(variables) {}

  Expansion run(const IsLoaded& is_loaded) {
    open();
    while (!waiting_.empty()) {
      const auto last = waiting_.extract(std::prev(waiting_.end()));
      visit(last.key(), last.mapped(), is_loaded);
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

  void open() {
    const Node& node = graph_.nodes[root_.node];
    const bool is_partial = node.primitive == Primitive::partial;
    const Dims axes = root_.long_axes();
    const Shape shape = ir::permute(root_.extents, axes);
    const int looped = node.scatters() ? shape.size() : first_unrolled(shape, is_partial ? 0 : 1);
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

    const Dims strides = c_order_strides(root_.shape);
    const std::int64_t first =
        std::inner_product(strides.begin(), strides.end(), root_.origin.begin(), std::int64_t{0});
    unroll(point, shape, looped, [&](const Point& element) {
      result_.stored.push_back(demand(root_.node, ravel(element, permute(strides, axes), first)));
    });
  }

  void check_join(const Node& node, const Affine& along, Demand& asked) const {
    const Span span = along.span(variables_);
    if (span.high < node.boundary || span.low >= node.boundary) {
      return;
    }
    asked.obstacle = std::max(asked.obstacle, Demand::Obstacle::boundary);
    const Affine::Term steepest = std::ranges::max(
        along.terms, {}, [](const Affine::Term& term) { return std::abs(term.coefficient); });
    const VariableId variable = steepest.variable;
    const std::int64_t step = steepest.coefficient;
    const auto loop = std::ranges::find(result_.loops, variable);
    if (loop == result_.loops.end() || (folded_ | scanned_)[variable] ||
        swept_ != Variables::task) {
      return;
    }
    // The steps at which the first and the last of the other variables' elements cross over. If a
    // step lies between the two, it becomes a box of its own, to be cut along another variable.
    Affine others = along;
    others.add(Affine::of(variable), -step);
    const auto crossing = [&](std::int64_t offset) {
      const std::int64_t distance = step > 0 ? node.boundary - offset : offset - node.boundary + 1;
      return std::clamp<std::int64_t>(divide_up(distance, std::abs(step)), 0,
                                      variables_[variable].extent);
    };
    const Span spread = others.span(variables_);
    const auto [first, last] = std::minmax({crossing(spread.low), crossing(spread.high)});
    const auto axis = static_cast<int>(root_.long_axes()[loop - result_.loops.begin()]);
    if (last - first <= 1 && (!asked.cuts || asked.cuts->first == axis)) {
      auto& places =
          (asked.cuts ? *asked.cuts : asked.cuts.emplace(axis, std::set<std::int64_t>())).second;
      places.insert({first, last});
      places.erase(0);
      places.erase(variables_[variable].extent);
    }
  }

  void check_scan(const Node& node, Point point, Demand& asked) const {
    const Affine along = std::exchange(point[node.axis], {});
    const VariableSet others = ravel(point, c_order_strides(node.shape)).variables();
    asked.outside = others;
    const VariableId variable = along.terms.empty() ? Variables::task : along.terms[0].variable;
    bool is_followed =
        along == Affine::of(variable) && (others & ~variables_[variable].around).none();
    if (node.chunk != 0) {
      // The loop must be the one that tasks share, and in the same chunks.
      const bool is_shared_out =
          swept_ == Variables::task
              ? !result_.loops.empty() && variable == result_.loops[0] && !folded_[variable]
              : variable == swept_ && graph_.nodes[root_.node].chunk == node.chunk;
      is_followed &= is_shared_out && variables_[variable].around.none() &&
                     variables_[variable].extent == node.shape[0];
    } else {
      is_followed = along.terms.empty() ? along.offset < specialization_.unrolled
                                        : is_followed && variable != swept_;
    }
    if (!is_followed || (variables_[variable].around.none() &&
                         result_.scan_chunk.value_or(node.chunk) != node.chunk)) {
      asked.obstacle = Demand::Obstacle::order;
    }
  }

  void visit(NodeId id, const Instances& instances, const IsLoaded& is_loaded) {
    const Node& node = graph_.nodes[id];
    for (auto entry = instances.rbegin(); entry != instances.rend(); ++entry) {
      result_.in_order.push_back(entry->second);
    }
    if (!node.is_computed() || (id != root_.node && node.primitive == Primitive::partial)) {
      return;
    }

    Demand asked{.instances = instances.size()};
    std::vector<Point> points;
    for (const auto& [key, instance] : instances) {
      const std::optional<Point> point = unravel(key.first, node.kept_shape(), variables_);
      asked.outside = asked.used |= key.first.variables();
      asked.evaluations += variables_.trips(variables_.enclosing(key.first.variables()));
      if (!point) {
        asked.obstacle = Demand::Obstacle::division;
        asked.cuts.reset();
        break;
      }
      if (node.primitive == Primitive::join) {
        check_join(node, (*point)[node.axis], asked);
      } else if (node.primitive == Primitive::scan) {
        check_scan(node, *point, asked);
      }
      points.push_back(*point);
    }
    if (is_loaded(id, asked)) {
      return;
    }
    auto point = points.begin();
    for (const auto& [key, instance] : instances) {
      if (node.primitive == Primitive::join) {
        add_piece(node, instance, std::move(*point++));
      } else if (node.primitive == Primitive::scan) {
        add_scanned(node, instance, std::move(*point++));
      } else {
        add_operands(node, instance, std::move(*point++));
      }
    }
  }

  void add_reads(std::span<const Access> reads, int instance, const Point& point) {
    for (const Access& access : reads) {
      const int operand =
          demand(access.node, ravel(point, access.strides, access.offset), access.accumulator);
      result_.instances[instance].operands.push_back(operand);
    }
  }

  void add_piece(const Node& node, int instance, Point point) {
    const bool is_second = point[node.axis].offset >= node.boundary;
    point[node.axis].offset -= is_second ? node.boundary : 0;
    add_reads(node.reads().subspan(is_second ? 1 : 0, 1), instance, point);
  }

  void add_scanned(const Node& node, int instance, Point point) {
    Affine& along = point[node.axis];
    if (along.terms.empty()) {
      for (const std::int64_t last = std::exchange(along.offset, 0); along.offset <= last;
           ++along.offset) {
        add_reads(node.reads(), instance, point);
      }
      return;
    }
    const VariableId variable = along.terms[0].variable;
    scanned_.set(variable);
    if (variables_[variable].around.none()) {
      result_.scan_chunk = node.chunk;
    }
    result_.instances[instance].reduced_loops = {variable};
    add_reads(node.reads().first(node.operands.size() - node.carried_in()), instance, point);
    if (node.chunk != 0) {
      const VariableId chunks = variables_.find_or_add(
          {divide_up(node.shape[0], node.chunk), {}, Variable::Role::chunks});
      result_.instances[instance].reduced_loops.push_back(chunks);
      add_reads(node.reads().last(node.carried_in()), instance, {Affine::of(chunks)});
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
      const bool counts_chunks = node.merges && std::ssize(point) + 1 == looped;
      loops.push_back(nest(
          around, {.extent = node.shape[std::ssize(point)],
                   .role = counts_chunks ? Variable::Role::chunks : Variable::Role::elements}));
      point.push_back(Affine::of(loops.back()));
    }

    for (const VariableId loop : loops) {
      folded_.set(loop);
    }
    unroll(std::move(point), node.shape, looped,
           [&](const Point& step) { add_reads(node.reads(), instance, step); });
    result_.instances[instance].reduced_loops = std::move(loops);
  }

  const Graph& graph_;
  const Root& root_;
  VariableSet folded_;  // the variables of reductions
  VariableSet scanned_;
  Specialization specialization_;
  Variables& variables_;
  VariableId swept_ = Variables::task;  // a partial root's first reduced axis
  std::map<NodeId, Instances> waiting_;
  Expansion result_;
};

}  // namespace

Dims Root::long_axes() const {
  Dims axes;
  std::ranges::copy_if(order, std::back_inserter(axes),
                       [&](auto axis) { return extents[axis] > 1; });
  return axes;
}

Expansion expand(const Graph& graph, const Root& root, Specialization specialization,
                 Variables& variables, const IsLoaded& is_loaded) {
  return Expander(graph, root, specialization, variables).run(is_loaded);
}

}  // namespace frit::ir
