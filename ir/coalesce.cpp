#include "ir/coalesce.hpp"

#include <algorithm>

namespace frit::ir {
namespace {

constexpr std::int64_t longest_short_loop = 64;

bool runs_on(const Dataflow& flow, VariableId outer, VariableId inner) {
  const auto has = [](const Store& store, VariableId variable) {
    return std::ranges::count(store.loops, variable) > 0;
  };
  const std::int64_t extent = flow.variables[inner].extent;
  return extent <= longest_short_loop && flow.variables[outer].extent > 1 && flow.chunk == 0 &&
         flow.only_maps(outer) && flow.only_maps(inner) &&
         std::ranges::all_of(
             flow.stores,
             [&](const Store& store) { return has(store, outer) == has(store, inner); }) &&
         std::ranges::all_of(flow.locations, [&](const Location& location) {
           return location.element.coefficient(outer) ==
                  extent * location.element.coefficient(inner);
         });
}

}  // namespace

Dataflow coalesce(Dataflow flow) {
  for (std::size_t store = 0; store < flow.stores.size(); ++store) {
    const std::vector<VariableId> loops = flow.stores[store].loops;
    if (loops.size() < 2 || !runs_on(flow, loops[loops.size() - 2], loops.back())) {
      continue;
    }
    const VariableId outer = loops[loops.size() - 2];
    Dataflow merged;
    merged.add_moved(flow, [&](Location location) {
      location.element.add(Affine::of(outer), -location.element.coefficient(outer));
      return location;
    });
    merged.variables.resize(loops.back(),
                            flow.variables[outer].extent * flow.variables[loops.back()].extent);
    merged.variables.resize(outer, 1);
    flow = std::move(merged);
  }
  return flow;
}

}  // namespace frit::ir
