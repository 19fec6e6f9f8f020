#include "ir/stage.hpp"

#include <algorithm>
#include <numeric>

namespace frit::ir {
namespace {

constexpr std::int64_t enough_steps = 16;  // to share a loop out evenly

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
        specialization.is_constant(variables[loop->variable])) {
      break;
    }
    best = extent(loop) / loop->paces[0].elements() > extent(best) / best->paces[0].elements() &&
                   extent(loop) >= enough_steps * enough_steps
               ? loop
               : best;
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

}  // namespace

Division divide(const Stage& stage, Specialization specialization) {
  const Loop* loop = divided_loop(stage, specialization);
  if (loop == nullptr) {
    return {};
  }
  const int width = loop->paces[0].elements();
  return {static_cast<int>(loop - stage.schedule.loops.data()),
          stage.flow.variables[loop->variable].extent,
          loop->block > 0 ? loop->block
          : width > 1     ? std::lcm<std::int64_t>(width, cache_line_bytes)
                          : 1};
}

Span Footprint::over(Range steps) const {
  return {first.low + stride * steps.begin, first.high + stride * (steps.end - 1)};
}

Range Footprint::touching(Span span, std::int64_t steps) const {
  if (stride == 0 || span.high < first.low) {
    return {0, first.overlaps(span) ? steps : 0};
  }
  return {divide_up(std::max<std::int64_t>(span.low - first.high, 0), stride),
          std::min((span.high - first.low) / stride + 1, steps)};
}

std::vector<Footprint> footprints(const Stage& stage) {
 const Division& division = stage.division;
  const Variables& variables = stage.flow.variables;
  std::vector<Footprint> found;
  for_each_access(stage.flow, [&](const Location& location, bool is_stored, bool is_indirect) {
    Footprint print{location.slot, location.dtype, is_stored, is_indirect};
    Affine rest = location.element;
    for (const Affine::Term& term : location.element.terms) {
      const VariableId divided =
          division.loop ? stage.schedule.loops[*division.loop].variable : max_variables;
      // Under a loop over blocks, what counts through a block counts the same steps.
      if (term.variable == divided || variables[term.variable].block == divided) {
        print.stride += term.coefficient;
        rest.add(Affine::of(term.variable), -term.coefficient);
      }
    }
    print.first = rest.span(variables);
    const auto known = std::ranges::find_if(found, [&](const Footprint& other) {
      return other.slot == print.slot && other.is_stored == is_stored &&
             other.is_indirect == is_indirect && other.stride == print.stride;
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
