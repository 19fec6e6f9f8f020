#include "ir/segments.hpp"

#include <algorithm>
#include <numeric>

#include "ir/prefetch.hpp"

namespace frit::ir {
namespace {

// In columns: the least that a task takes, and the most that scratch is found for.
constexpr std::int64_t narrowest_segment = 128;
constexpr std::int64_t widest_segment = 1 << 14;

/// What follows the rows runs after each segment, which must change nothing but its own result.
bool can_repeat(const Dataflow& flow, const Loop& columns) {
  return std::ranges::none_of(columns.body, [&](const Step& step) {
    if (step.kind == Step::Kind::store) {
      return flow.is_loaded(step.target);
    }
    return step.kind == Step::Kind::compute &&
           flow.expressions[step.expression].fault != Fault::none;
  });
}

/// The one loop inside, if it is a long scan that can be taken in segments.
const Loop* scanned_rows(const Dataflow& flow, const Nest& nest, const Loop& columns) {
  if (!columns.is_vector() || !columns.folds.empty() || !columns.scans.empty() ||
      flow.variables[columns.variable].extent > widest_segment ||
      std::ranges::count(columns.body, Step::Kind::loop, &Step::kind) != 1) {
    return nullptr;
  }
  const Loop& rows =
      nest.loops[std::ranges::find(columns.body, Step::Kind::loop, &Step::kind)->target];
  const bool is_long_scan =
      !rows.scans.empty() && !rows.within && flow.variables[rows.variable].extent > longest_strip;
  return is_long_scan && can_repeat(flow, columns) ? &rows : nullptr;
}

std::int64_t accumulator_count(const Dataflow& flow, const Loop& loop) {
  std::int64_t count = 0;
  for (const std::vector<int>* folds : {&loop.folds, &loop.scans}) {
    for (const int fold : *folds) {
      count += std::ssize(flow.folds[fold].monoid->start);
    }
  }
  return count;
}

}  // namespace

void add_segments(const Dataflow& flow, bool is_from_memory, Launch& launch) {
  for (Loop& columns : launch.nest.loops) {
    const Loop* rows = scanned_rows(flow, launch.nest, columns);
    if (rows == nullptr) {
      continue;
    }
    if (is_from_memory && columns.is_divided) {
      launch.set_chunk(round_up(launch.chunk, std::lcm(narrowest_segment, launch.division.grain)));
    }
    const std::int64_t length =
        is_from_memory ? strip_rows_ahead : flow.variables[rows->variable].extent;
    const std::int64_t words =
        accumulator_count(flow, *rows) * flow.variables[columns.variable].extent;
    columns.segments = {rows->variable, launch.add_argument(length),
                        launch.add_scratch(words * std::int64_t{sizeof(std::int64_t)})};
  }
}

}  // namespace frit::ir
