#include "ir/make_nest.hpp"

#include <algorithm>

#include "ir/bypass.hpp"
#include "ir/prefetch.hpp"
#include "ir/segments.hpp"
#include "ir/streams.hpp"

namespace frit::ir {
namespace {

void add_extents(const Variables& variables, Specialization specialization, Launch& launch) {
  for (VariableId id = 0; id < variables.size(); ++id) {
    Variable variable = variables[id];
    if (variable.role == Variable::Role::blocks) {
      variable.role = Variable::Role::elements;
    }
    launch.nest.extents.push_back(specialization.is_constant(variable)
                                      ? Quantity{variable.extent}
                                      : launch.add_argument(variable.extent));
  }
}

std::int64_t steps_held(const ScratchRow& row, const Stage& stage) {
  if (!row.block || row.is_for_each_lane) {
    return stage.flow.variables[row.variable].extent;
  }
  std::int64_t longest = 0;
  for (const Loop& loop : stage.schedule.loops) {
    longest = loop.variable == row.block ? std::max(longest, loop.block) : longest;
  }
  return longest;
}

void add_scratch_rows(const Stage& stage, Launch& launch) {
  for (const ScratchRow& row : stage.schedule.scratch_rows) {
    const std::int64_t elements = steps_held(row, stage) * row.width;
    launch.nest.scratch_rows.emplace_back(
        launch.add_scratch(elements * itemsize(stage.flow.expressions[row.expression].dtype)),
        row.block);
  }
}

/// From the last level of cache, prefetching pays only where it overlaps a pass over the same row.
void add_prefetches(const Stage& stage, const Program& program, bool is_from_memory,
                    bool is_past_core, Launch& launch) {
  const std::vector<Prefetch> prefetches =
      plan_prefetches(stage.flow, stage.schedule, is_from_memory);
  const bool pays =
      is_from_memory || (is_past_core && std::ranges::any_of(prefetches, &Prefetch::is_reread));
  for (const Prefetch& prefetch : prefetches) {
    if (!program.is_window(stage.flow.locations[prefetch.location].slot)) {
      launch.nest.loops[prefetch.loop].prefetches.emplace_back(
          prefetch.location, launch.add_argument(pays ? prefetch.bytes_ahead : 0));
    }
  }
}

}  // namespace

void make_nest(const Stage& stage, double bytes, const Program& program,
               Specialization specialization, const Machine& machine, Launch& launch) {
  const auto exceeds = [&](std::int64_t size) { return bytes > static_cast<double>(size); };
  Nest& nest = launch.nest;
  nest = {stage.flow.expressions, stage.flow.folds, stage.schedule.loops, stage.schedule.body};
  if (launch.division.loop) {
    nest.loops[*launch.division.loop].is_divided = true;
  }
  if (launch.division.layer_loop) {
    nest.loops[*launch.division.layer_loop].is_layer = true;
  }
  if (launch.has_long_tasks) {
    nest.stop_test = launch.add_argument(0);  // for the engine to fill in
  }
  nest.bypasses_cache = launch.add_argument(exceeds(machine.cache_bytes) ? 1 : 0);
  add_extents(stage.flow.variables, specialization, launch);
  add_scratch_rows(stage, launch);
  add_streams(stage, specialization, launch);
  choose_bypassing_stores(stage.flow, program, nest);
  if (specialization.is_large()) {
    const bool is_from_memory = exceeds(machine.cache_bytes / 2);
    add_prefetches(stage, program, is_from_memory, exceeds(machine.core_cache_bytes), launch);
    add_segments(stage.flow, is_from_memory, launch);
  }
  nest.chunk = launch.add_argument(launch.chunk);
}

}  // namespace frit::ir
