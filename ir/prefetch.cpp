#include "ir/prefetch.hpp"

#include <algorithm>
#include <map>

#include "ir/vectorize.hpp"

namespace frit::ir {
namespace {

// Enough to cover the latency of memory, and few enough that what arrives is still there. The
// buffers share them.
constexpr std::int64_t bytes_in_flight = 16 << 10;
constexpr std::int64_t fewest_bytes_for_each = 2 << 10;
constexpr std::int64_t most_bytes_ahead = 64 << 10;
// More rows than this side by side, as beside a tile, are each fetched only a little ahead.
constexpr std::size_t most_whole_rows = 4;
constexpr std::int64_t bytes_ahead_in_each_row = 256;

/// A load on vectors, and the loops around it, outermost first.
struct Site {
  int location = 0;
  std::vector<int> loops;
  int cost = 0;  // of the innermost loop's body
};

class Planner {
public:
  Planner(const Dataflow& flow, const Schedule& schedule) : flow_(flow), schedule_(schedule) {}

  std::vector<Prefetch> run(bool is_from_memory) {
    find_sites(schedule_.body, {});
    lead_ = std::max(
        (is_from_memory ? bytes_in_flight : 0) / std::max<std::int64_t>(std::ssize(sites_), 1),
        fewest_bytes_for_each);
    std::vector<Prefetch> prefetches;
    for (const auto& [slot, sites] : sites_) {
      // Memory is fetched while the costliest pass computes, ahead of a stencil's leading row.
      const Site& site = std::ranges::max(sites, {}, [&](const Site& each) {
        return std::pair(each.cost, flow_.locations[each.location].element.offset);
      });
      std::ptrdiff_t shared = std::ssize(site.loops);  // how many loops go around every pass
      for (const Site& other : sites) {
        shared = std::min(shared,
                          std::ranges::mismatch(site.loops, other.loops).in1 - site.loops.begin());
      }
      const std::vector<int> rows = leading_rows(site, sites);
      for (const int location : rows) {
        prefetches.push_back({site.loops.back(), location, bytes_ahead(site, shared, rows.size()),
                              shared < std::ssize(site.loops)});
      }
    }
    std::ranges::sort(prefetches, {}, &Prefetch::location);
    return prefetches;
  }

private:
  const Variable& variable(int loop) const {
    return flow_.variables[schedule_.loops[loop].variable];
  }
  int width(int loop) const { return schedule_.loops[loop].paces[0].elements(); }
  bool is_vector(int loop) const { return width(loop) > 1; }

  std::int64_t stride(int location, int loop) const {
    return flow_.locations[location].element.coefficient(schedule_.loops[loop].variable);
  }
  std::int64_t stride_bytes(int location, int loop) const {
    return stride(location, loop) * itemsize(flow_.locations[location].dtype);
  }

  /// The innermost of the loops that is on vectors.
  std::optional<int> vector_loop(const std::vector<int>& loops) const {
    const auto found =
        std::find_if(loops.rbegin(), loops.rend(), [&](int loop) { return is_vector(loop); });
    return found == loops.rend() ? std::nullopt : std::optional(*found);
  }

  /// Whether each lane loads from a row of its own, along which an outer loop moves by about a
  /// line.
  bool is_tile(int location, const std::vector<int>& loops) const {
    return is_vector(loops.back()) && stride(location, loops.back()) > widest_shuffled_stride &&
           std::ranges::any_of(loops, [&](int loop) {
             return stride_bytes(location, loop) >= cache_line_bytes / 2 &&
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
    const std::int64_t row = variable(*vector).extent * stride(location, *vector);
    const bool slides = vector != loops.back() &&
                        stride(location, loops.back()) < std::min(row, widest_shuffled_stride + 1);
    return !slides && std::ranges::any_of(loops, [&](int loop) {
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

  /// The site's location, and the other rows that are new at the same step of a jammed loop.
  std::vector<int> leading_rows(const Site& site, const std::vector<Site>& sites) const {
    const Affine& leading = flow_.locations[site.location].element;
    std::int64_t step = 0;
    for (const int loop : std::span(site.loops).first(site.loops.size() - 1)) {
      step = std::max(step, stride(site.location, loop));
    }
    const std::int64_t row =
        variable(site.loops.back()).extent * stride(site.location, site.loops.back());
    std::map<std::int64_t, int> by_row{{0, site.location}};
    for (const Site& other : sites) {
      const Affine& element = flow_.locations[other.location].element;
      const std::int64_t behind = leading.offset - element.offset;
      if (row > widest_shuffled_stride && other.loops == site.loops &&
          element.terms == leading.terms &&
          behind + std::max(row, step / widest_shuffled_stride) <= step) {
        by_row.try_emplace(behind / row, other.location);
      }
    }
    std::vector<int> locations;
    locations.reserve(by_row.size());
    for (const auto& [number, location] : by_row) {
      locations.push_back(location);
    }
    return locations;
  }

  /// In a strip of columns, the next strip is fetched, or a later one if they are narrow. If the
  /// strip is just a block of short rows, or so long that the next would leave the cache unused,
  /// its own rows are.
  std::int64_t bytes_ahead_in_strip(const Site& site) const {
    const int rows = site.loops.back();
    const std::int64_t block = stride_bytes(site.location, rows) * block_steps;
    const bool is_block = variable(rows).role == Variable::Role::block_of_rows;
    if (is_block ? block <= most_bytes_ahead : variable(rows).extent > longest_strip) {
      return round_up(lead_,
                      is_block ? block : stride_bytes(site.location, rows) * strip_rows_ahead);
    }
    const int columns = vector_loop(site.loops).value_or(rows);
    return round_up(lead_ / (2 * block_steps),
                    width(columns) * stride_bytes(site.location, columns));
  }

  /// `shared` of the site's loops go around every pass over its buffer, and it is one of so many
  /// `rows` that are walked side by side.
  std::int64_t bytes_ahead(const Site& site, std::ptrdiff_t shared, std::size_t rows) const {
    const int innermost = site.loops.back();
    if (is_tile(site.location, site.loops)) {
      return 2 * stride_bytes(site.location, innermost) * width(innermost);
    }
    if (rows > most_whole_rows) {
      return bytes_ahead_in_each_row;
    }
    if (!is_vector(innermost)) {
      return bytes_ahead_in_strip(site);
    }
    const bool is_reread = shared < std::ssize(site.loops);
    const std::int64_t run = variable(innermost).extent * stride_bytes(site.location, innermost);
    for (std::ptrdiff_t depth = is_reread ? shared : shared - 1; depth-- > 0;) {
      const int loop = site.loops[depth];
      const std::int64_t row = stride_bytes(site.location, loop) * width(loop);
      if (row <= 0) {
        continue;
      }
      // Whole rows ahead, unless the rows are long or are read once and end to end.
      const bool has_gaps = row > 2 * run * width(loop);
      if (!(is_reread || rows > 1 || has_gaps) || run > most_bytes_ahead) {
        return lead_;
      }
      return row * divide_up(lead_, run * width(loop));
    }
    return is_reread ? lead_ + fewest_bytes_for_each : lead_;
  }

  const Dataflow& flow_;
  const Schedule& schedule_;
  std::map<int, std::vector<Site>> sites_;  // by slot
  std::int64_t lead_ = 0;                   // the least bytes ahead
};

}  // namespace

std::vector<Prefetch> plan_prefetches(const Dataflow& flow, const Schedule& schedule,
                                      bool is_from_memory) {
  return Planner(flow, schedule).run(is_from_memory);
}

}  // namespace frit::ir
