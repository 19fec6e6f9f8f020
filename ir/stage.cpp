#include "ir/stage.hpp"

#include <algorithm>
#include <numeric>

namespace frit::ir {
namespace {

bool stores_in(const Schedule& schedule, const Step& step) {
  return step.kind == Step::Kind::store ||
         (step.kind == Step::Kind::loop &&
          std::ranges::any_of(schedule.loops[step.target].body,
                              [&](const Step& inner) { return stores_in(schedule, inner); }));
}

const Loop* divided_loop(const Stage& stage, Specialization specialization) {
  const Schedule& schedule = stage.schedule;
  const Variables& variables = stage.flow.variables;
  const auto stores = [&](const Step& step) { return stores_in(schedule, step); };
  const auto is_loop = [](const Step& step) { return step.kind == Step::Kind::loop; };
  const auto extent = [&](const Loop* loop) { return variables[loop->variable].extent; };

  const auto outermost = std::ranges::find_if(schedule.body, stores);
  if (outermost == schedule.body.end() || !is_loop(*outermost)) {
    return nullptr;
  }
  const Loop* best = &schedule.loops[outermost->target];
  if (stage.flow.chunk != 0) {
    return best;
  }
  // An earlier pass over the same elements must see them all before any is stored.
  if (!best->scans.empty() ||
      std::ranges::count(schedule.loops, best->variable, &Loop::variable) > 1) {
    return nullptr;
  }
  for (const Loop* loop = best; extent(best) < enough_steps * best->paces[0].elements();) {
    if (std::ranges::count_if(loop->body,
                              [&](auto step) { return is_loop(step) || stores(step); }) != 1 ||
        !is_loop(loop->body.back())) {
      break;
    }
    loop = &schedule.loops[loop->body.back().target];
    if (!loop->folds.empty() || !loop->scans.empty() ||
        (loop->is_vector() && specialization.is_constant(variables[loop->variable]))) {
      break;
    }
    const bool has_rows =
        !loop->is_vector() && specialization.is_large() && std::ranges::any_of(loop->body, is_loop);
    // Further in, tasks take shorter pieces of memory, which only many more steps repay.
    if (extent(loop) / loop->paces[0].elements() > 2 * (extent(best) / best->paces[0].elements()) &&
        (has_rows || extent(loop) >= enough_steps * enough_steps)) {
      best = loop;
    }
  }
  return best;
}

/// Calls `visit(location, is_stored, is_indirect)` for each access to memory.
template <class Visit>
void for_each_access(const Dataflow& flow, const Visit& visit) {
  using enum Expression::Kind;
  for (const Expression& expression : flow.expressions) {
    if (expression.kind == load || expression.kind == gather) {
      visit(flow.locations[expression.source], false, expression.kind == gather);
    }
  }
  for (const Store& store : flow.stores) {
    visit(flow.locations[store.location], true, flow.expressions[store.value].kind == scatter);
  }
}

/// Whether all that moves with the inner loop is done with one layer before it begins the next.
bool has_layers(const Dataflow& flow, const Loop& outer, const Loop& inner) {
  return !outer.is_vector() && std::ranges::all_of(flow.locations, [&](const Location& location) {
    const std::int64_t stride = location.element.coefficient(inner.variable);
    return stride >= 0 && location.element.coefficient(outer.variable) >=
                              stride * flow.variables[inner.variable].extent;
  });
}

}  // namespace

Division choose_division(const Stage& stage, Specialization specialization) {
  const Loop* loop = divided_loop(stage, specialization);
  if (loop == nullptr) {
    return {};
  }
  const std::vector<Loop>& loops = stage.schedule.loops;
  const int width = loop->paces[0].elements();
  // Tasks end between cache lines, unless each step is so long that sharing a line costs nothing.
  const bool has_short_steps =
      width > 1 && std::ranges::count(loop->body, Step::Kind::loop, &Step::kind) == 0;
  Division division{.loop = static_cast<int>(loop - loops.data()),
                    .grain = loop->block > 0   ? loop->block
                             : has_short_steps ? std::lcm<std::int64_t>(width, cache_line_bytes)
                                               : width};
  for (const Step& step : stage.schedule.body) {
    if (step.kind == Step::Kind::loop && loops[step.target].folds.empty() &&
        loops[step.target].body.back() == Step{Step::Kind::loop, 0, *division.loop} &&
        has_layers(stage.flow, loops[step.target], *loop)) {
      division.layer_loop = step.target;
    }
  }
  return count_steps(division, stage);
}

Division count_steps(Division division, const Stage& stage) {
  const auto extent = [&](std::optional<int> loop) {
    return loop ? stage.flow.variables[stage.schedule.loops[*loop].variable].extent : 1;
  };
  division.layers = extent(division.layer_loop);
  division.steps = division.layers * extent(division.loop);
  return division;
}

Span Footprint::over(StepRange steps, const Division& division) const {
  const auto distance = [&, each = division.layer_steps()](std::int64_t step) {
    return step / each * layer_stride + step % each * stride;
  };
  return {first.low + distance(steps.begin), first.high + distance(steps.end - 1)};
}

StepRange Footprint::touching(Span span, const Division& division) const {
  // How many steps have gone no further than this.
  const auto steps_within = [&,
                             each = division.layer_steps()](std::int64_t distance) -> std::int64_t {
    if (distance < 0) {
      return 0;
    }
    const std::int64_t layer =
        std::min(layer_stride > 0 ? distance / layer_stride : division.layers, division.layers - 1);
    const std::int64_t rest = distance - layer * layer_stride;
    return layer * each + (stride > 0 ? std::min(rest / stride + 1, each) : each);
  };
  return {steps_within(span.low - first.high - 1), steps_within(span.high - first.low)};
}

std::vector<Footprint> footprints(const Stage& stage) {
  const Division& division = stage.division;
  const Variables& variables = stage.flow.variables;
  std::vector<Footprint> found;
  for_each_access(stage.flow, [&](const Location& location, bool is_stored, bool is_indirect) {
    Footprint print{location.slot, location.dtype, is_stored, is_indirect};
    Affine rest = location.element;
    for (const Affine::Term& term : location.element.terms) {
      const auto follows = [&](std::optional<int> loop) {
        // Under a loop over blocks, what counts through a block counts the same steps.
        return loop && (term.variable == stage.schedule.loops[*loop].variable ||
                        variables[term.variable].block == stage.schedule.loops[*loop].variable);
      };
      if (follows(division.loop) || follows(division.layer_loop)) {
        (follows(division.loop) ? print.stride : print.layer_stride) += term.coefficient;
        rest.add(Affine::of(term.variable), -term.coefficient);
      }
    }
    print.first = rest.span(variables);
    const auto known = std::ranges::find_if(found, [&](const Footprint& other) {
      return other.slot == print.slot && other.is_stored == is_stored &&
             other.is_indirect == is_indirect && other.stride == print.stride &&
             other.layer_stride == print.layer_stride;
    });
    if (known == found.end()) {
      found.push_back(print);
    } else {
      known->first = hull(known->first, print.first);
    }
  });
  return found;
}

std::map<int, double> bytes_touched(const Dataflow& flow) {
  std::map<int, double> by_slot;
  for_each_access(flow, [&](const Location& location, bool, bool) {
    const double elements =
        std::min(static_cast<double>(location.element.span(flow.variables).size()),
                 flow.variables.trips(location.element.variables()) * cache_line_bytes);
    by_slot[location.slot] = std::max(by_slot[location.slot], elements * itemsize(location.dtype));
  });
  return by_slot;
}

}  // namespace frit::ir
