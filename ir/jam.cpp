#include "ir/jam.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <set>

namespace frit::ir {
namespace {

constexpr double worth_jamming = 16'000;  // instructions: less would never repay the longer compile
constexpr double least_saving = 0.85;
// A row this far from the next has left the first level of cache, so its loads cost more than
// counted.
constexpr std::int64_t distant_bytes = 32 << 10;
constexpr double least_distant_saving = 0.95;
constexpr double most_code_size = 1400;
constexpr int rows_together = 4;

/// Steps of a loop, taken `factor` at a time.
struct Jam {
  VariableId variable = 0;
  std::int64_t factor = 1;

  auto operator<=>(const Jam&) const = default;
};

/// The dataflow that takes `steps` jammed steps, of which the first begins at step `origin`.
Dataflow jammed(const Dataflow& flow, Jam jam, std::int64_t origin, std::int64_t steps) {
  Dataflow result;
  for (std::int64_t copy = 0; copy < jam.factor; ++copy) {
    result.add_moved(flow, [&](Location location) {
      const std::int64_t stride = location.element.coefficient(jam.variable);
      location.element.add({origin + copy, {{jam.variable, jam.factor - 1}}}, stride);
      return location;
    });
  }
  result.variables.resize(jam.variable, steps);
  return result;
}

/// Whether the steps of the loop are independent, and are all there is to the nest.
bool can_jam(const Dataflow& flow, VariableId variable) {
  return flow.only_maps(variable) && std::ranges::all_of(flow.stores, [&](const Store& store) {
           return flow.locations[store.location].element.coefficient(variable) != 0 &&
                  flow.expressions[store.value].kind != Expression::Kind::scatter;
         });
}

bool updates_in_place(const Dataflow& flow) {
  return std::ranges::any_of(flow.stores,
                             [&](const Store& store) { return flow.is_loaded(store.location); });
}

bool shares_distant_rows(const Dataflow& flow, VariableId variable) {
  return std::ranges::any_of(flow.locations, [&](const Location& location) {
    const std::int64_t stride = location.element.coefficient(variable);
    Location next = location;
    next.element.offset += stride;
    return stride * itemsize(location.dtype) >= distant_bytes &&
           std::ranges::count(flow.locations, next) > 0;
  });
}

/// A few steps of the outermost loop, and a vector's worth of any loop along which something that
/// is read across its rows lies in order.
std::set<Jam> candidates(const Stage& stage, const Machine& machine) {
  const Dataflow& flow = stage.flow;
  std::set<Jam> found;
  const std::vector<VariableId>& loops = flow.stores.front().loops;
  const auto add = [&](VariableId variable, std::int64_t most) {
    const auto fits = std::bit_floor(static_cast<std::uint64_t>(flow.variables[variable].extent));
    for (std::int64_t factor = std::min<std::int64_t>(most, static_cast<std::int64_t>(fits));
         factor > 1 && can_jam(flow, variable); factor /= factor > rows_together ? 4 : 2) {
      found.insert({variable, factor});
    }
  };
  // A loop that waits for memory does best to walk it in order.
  double waiting = 0;
  for (const auto& [slot, bytes] : bytes_touched(flow)) {
    waiting += bytes / bytes_per_instruction;
  }
  const std::size_t depth = stage.division.layer_loop ? 1 : 0;
  if (loops.size() > depth && flow.variables.size() > 2 &&
      (stage.estimate.instructions > 1.5 * waiting || shares_distant_rows(flow, loops[depth]))) {
    add(loops[depth], rows_together);
  }
  for (const Location& location : flow.locations) {
    for (std::size_t outer = 0; outer + 1 < loops.size(); ++outer) {
      const std::int64_t across = std::abs(location.element.coefficient(loops.back()));
      if (std::abs(location.element.coefficient(loops[outer])) != 1) {
        continue;
      }
      if (across > widest_shuffled_stride) {
        add(loops[outer], std::min<std::int64_t>(machine.vector_bytes / itemsize(location.dtype),
                                                 widest_shuffled_stride));
      } else if (across == flow.variables[loops[outer]].extent && can_jam(flow, loops[outer])) {
        found.insert({loops[outer], across});
      }
    }
  }
  return found;
}

class Jammer {
public:
  Jammer(Stage plain, Specialization specialization, const Machine& machine)
      : specialization_(specialization), machine_(machine), plain_(std::move(plain)) {
    arrange(plain_);
  }

  std::vector<Stage> run() && {
    std::vector<Stage> best;
    if (plain_.estimate.instructions >= worth_jamming && specialization_.is_large() &&
        !specialization_.is_edge) {
      double least = plain_.estimate.instructions;
      for (const Jam jam : candidates(plain_, machine_)) {
        std::vector<Stage> stages = stages_for(jam);
        double instructions = 0;
        for (const Stage& stage : stages) {
          instructions += stage.estimate.instructions;
        }
        if (!stages.empty() &&
            instructions < least * (shares_distant_rows(plain_.flow, jam.variable)
                                        ? least_distant_saving
                                        : least_saving)) {
          least = instructions;
          best = std::move(stages);
        }
      }
    }
    if (best.empty()) {
      best.push_back(std::move(plain_));
    }
    return best;
  }

private:
  void arrange(Stage& stage) const {
    stage.schedule = schedule(stage.flow);
    stage.estimate = vectorize(stage.flow, specialization_, machine_, stage.schedule);
    stage.division = choose_division(stage, specialization_);
  }

  Stage with(Dataflow flow) const {
    return {.flow = std::move(flow),
            .finishes_kernel = plain_.finishes_kernel,
            .writes = plain_.writes,
            .precedes_writes = plain_.precedes_writes};
  }

  /// None, if the jam does not suit.
  std::vector<Stage> stages_for(Jam jam) const {
    const Dataflow& flow = plain_.flow;
    const std::int64_t extent = flow.variables[jam.variable].extent;
    const std::int64_t steps = extent / jam.factor;
    const std::int64_t left = extent % jam.factor;
    if (static_cast<double>(jam.factor * std::ssize(flow.expressions)) > most_code_size) {
      return {};
    }
    std::vector<Stage> stages{with(jammed(flow, jam, 0, steps))};
    arrange(stages[0]);
    if (stages[0].estimate.code_size > most_code_size ||
        std::ranges::any_of(stages[0].schedule.loops, [&](const Loop& loop) {
          return loop.variable == jam.variable && loop.is_vector();
        })) {
      return {};
    }
    if (left == 0) {
      return stages;
    }

    // One more step of the same code overlaps the last, so equal rows still give equal sums.
    if (!updates_in_place(flow)) {
      Stage& last = stages.emplace_back(with(jammed(flow, jam, extent - jam.factor, 1)));
      last.schedule = stages[0].schedule;
      last.division = count_steps(stages[0].division, last);
      last.estimate.instructions = stages[0].estimate.instructions / static_cast<double>(steps);
    } else if (flow.folds.empty()) {
      arrange(stages.emplace_back(with(jammed(flow, {jam.variable, 1}, extent - left, left))));
    } else {
      return {};
    }
    stages.back().finishes_kernel = true;
    return stages;
  }

  Specialization specialization_;
  const Machine& machine_;
  Stage plain_;
};

}  // namespace

std::vector<Stage> schedule_and_jam(Stage stage, Specialization specialization,
                                    const Machine& machine) {
  return Jammer(std::move(stage), specialization, machine).run();
}

}  // namespace frit::ir
