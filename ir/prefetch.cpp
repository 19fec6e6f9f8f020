#include "ir/prefetch.hpp"

#include <algorithm>
#include <map>

#include "ir/vectorize.hpp"

namespace frit::ir {
namespace {

// Far enough to cover the latency of memory, and near enough that what arrives is still there.
constexpr std::int64_t least_bytes_ahead = 2048;
constexpr std::int64_t most_bytes_ahead = 64 << 10;
constexpr std::int64_t longest_strip = 512;

/// A load on vectors, and the loops around it, outermost first.
struct Site {
  int location = 0;
  std::vector<int> loops;
  int cost = 0;  // of the innermost loop's body
};

class Planner {
public:
  Planner(const Dataflow& flow, const Schedule& schedule) : flow_(flow), schedule_(schedule) {}

  std::vector<Prefetch> run() {
    find_sites(schedule_.body, {});
    std::vector<Prefetch> prefetches;
    for (const auto& [slot, sites] : sites_) {
      // Memory is fetched while the costliest pass computes, ahead of a stencil's leading row.
      const Site& site = std::ranges::max(sites, {}, [&](const Site& each) {
        return std::pair(each.cost, flow_.locations[each.location].element.offset);
      });
      const bool is_reread = std::ranges::any_of(
          sites, [&](const Site& other) { return other.loops.back() != site.loops.back(); });
      const std::vector<int> rows = leading_rows(site, sites);
      for (const int location : rows) {
        prefetches.push_back({site.loops.back(), location,
                              bytes_ahead(site, is_reread || rows.size() > 1), is_reread});
      }
    }
    std::ranges::sort(prefetches, {}, &Prefetch::location);
    return prefetches;
  }

private:
  std::int64_t stride(int location, int loop) const {
    return flow_.locations[location].element.coefficient(schedule_.loops[loop].variable);
  }

  /// The site's location, and the other rows that are new at the same step of a jammed loop.
  std::vector<int> leading_rows(const Site& site, const std::vector<Site>& sites) const {
    const Affine& leading = flow_.locations[site.location].element;
    std::int64_t step = 0;
    for (const int loop : std::span(site.loops).first(site.loops.size() - 1)) {
      step = std::max(step, stride(site.location, loop));
    }
    const VariableId innermost = schedule_.loops[site.loops.back()].variable;
    const std::int64_t row = flow_.variables[innermost].extent * leading.coefficient(innermost);
    std::map<std::int64_t, int> by_row{{0, site.location}};
    for (const Site& other : sites) {
      const Affine& element = flow_.locations[other.location].element;
      const std::int64_t behind = leading.offset - element.offset;
      if (row > widest_shuffled_stride && other.loops == site.loops &&
          element.terms == leading.terms && behind + row <= step) {
        by_row.try_emplace(behind / row, other.location);
      }
    }
    std::vector<int> locations;
    for (const auto& [number, location] : by_row) {
      locations.push_back(location);
    }
    return locations;
  }

  bool is_vector(int loop) const { return schedule_.loops[loop].paces[0].lanes > 1; }

  /// The innermost of the loops that is on vectors.
  std::optional<int> vector_loop(const std::vector<int>& loops) const {
    const auto found =
        std::find_if(loops.rbegin(), loops.rend(), [&](int loop) { return is_vector(loop); });
    return found == loops.rend() ? std::nullopt : std::optional(*found);
  }

  /// Whether each lane loads from a row of its own, along which an outer loop moves a line at a
  /// time.
  bool is_tile(int location, const std::vector<int>& loops) const {
    return is_vector(loops.back()) && stride(location, loops.back()) > widest_shuffled_stride &&
           std::ranges::any_of(loops, [&](int loop) {
             return stride(location, loop) * itemsize(flow_.locations[location].dtype) >=
                        cache_line_bytes / 2 &&
                    stride(location, loop) <= widest_shuffled_stride;
           });
  }

  bool is_streamed(int location, const std::vector<int>& loops) const {
    const std::optional<int> vector = vector_loop(loops);
    if (!vector || stride(location, *vector) < 1 ||
        stride(location, *vector) > widest_shuffled_stride) {
      return vector && is_tile(location, loops);
    }
    // What stays put as the outermost loop runs is in cache already, and so is a sliding window.
    const VariableId outermost = schedule_.loops[loops[0]].variable;
    return (vector == loops.back() || stride(location, loops.back()) > widest_shuffled_stride) &&
           std::ranges::any_of(loops, [&](int loop) {
             return stride(location, loop) != 0 &&
                    (loop == loops[0] || schedule_.loops[loop].within == outermost);
           });
  }

  void find_sites(const std::vector<Step>& steps, std::vector<int> loops) {
    int cost = 0;
    for (const Step& step : steps) {
      cost += step.kind == Step::Kind::compute ? cost_of(flow_.expressions[step.expression]) : 0;
    }
    for (const Step& step : steps) {
      const Expression& expression = flow_.expressions[step.expression];
      if (step.kind == Step::Kind::loop) {
        loops.push_back(step.target);
        find_sites(schedule_.loops[step.target].body, loops);
        loops.pop_back();
      } else if (step.kind == Step::Kind::compute && expression.kind == Expression::Kind::load &&
                 expression.operands.empty() && is_streamed(expression.source, loops)) {
        sites_[flow_.locations[expression.source].slot].push_back({expression.source, loops, cost});
      }
    }
  }

  std::int64_t bytes_ahead(const Site& site, bool is_reread) const {
    const std::int64_t size = itemsize(flow_.locations[site.location].dtype);
    const int innermost = site.loops.back();
    if (is_tile(site.location, site.loops)) {
      return cache_line_bytes;
    }
    if (!is_vector(innermost)) {
      // A strip of columns: fetch the next block of rows, or if rows are long the next strip.
      const std::int64_t block = stride(site.location, innermost) * size * block_steps;
      const bool is_block_near = schedule_.loops[innermost].within && block <= most_bytes_ahead &&
                                 flow_.variables[schedule_.loops[innermost].variable].role ==
                                     Variable::Role::block_of_rows;
      const int vector = vector_loop(site.loops).value_or(innermost);
      if (is_block_near) {
        return round_up(least_bytes_ahead, block);
      }
      // By the time a long strip is done, the start of the next would have left the cache.
      const bool is_long =
          flow_.variables[schedule_.loops[innermost].variable].role == Variable::Role::elements &&
          flow_.variables[schedule_.loops[innermost].variable].extent > longest_strip;
      return is_long ? block : schedule_.loops[vector].paces[0].elements() * size;
    }
    for (auto loop = site.loops.rbegin() + 1; is_reread && loop != site.loops.rend(); ++loop) {
      const std::int64_t row =
          stride(site.location, *loop) * size * schedule_.loops[*loop].paces[0].elements();
      if (row > 0) {
        return row <= most_bytes_ahead ? round_up(least_bytes_ahead, row) : least_bytes_ahead;
      }
    }
    return is_reread ? 2 * least_bytes_ahead : least_bytes_ahead;
  }

  const Dataflow& flow_;
  const Schedule& schedule_;
  std::map<int, std::vector<Site>> sites_;  // by slot
};

}  // namespace

std::vector<Prefetch> plan_prefetches(const Dataflow& flow, const Schedule& schedule) {
  return Planner(flow, schedule).run();
}

}  // namespace frit::ir
