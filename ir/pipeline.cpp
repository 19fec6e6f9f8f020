#include "ir/pipeline.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace frit::ir {
namespace {

// As parts of a core's own cache: a smaller temporary stays in it whole, and a band of each window.
constexpr std::int64_t windowed_part = 4;
constexpr std::int64_t band_part = 32;
// One step may touch this part of a window's temporary. A launch that reads no more is an edge.
constexpr double small_share = 0.25;
constexpr std::int64_t most_step_bytes = 4 << 20;  // since every thread has windows of its own

bool may_be_window(const Temporary& temporary, const Machine& machine) {
  const Reason reason = temporary.reason;
  return temporary.bytes() >= machine.core_cache_bytes / windowed_part &&
         reason != Reason::partial && reason != Reason::requested && reason != Reason::staged &&
         reason != Reason::routine;
}

/// The part of its temporary that so many steps touch.
double share(const Footprint& print, std::int64_t steps, const Division& division,
             const Program& program) {
  const std::int64_t layer =
      print.over({0, std::min(steps, division.layer_steps())}, division).size();
  const std::int64_t elements =
      std::min(layer * divide_up(steps, division.layer_steps()), steps * print.first.size());
  return static_cast<double>(elements) /
         static_cast<double>(program.temporaries[*program.temporary_in(print.slot)].elements);
}

class Linker {
public:
  Linker(const std::vector<Stage>& stages, const Machine& machine, Program& program)
      : stages_(stages), band_bytes_(machine.core_cache_bytes / band_part), program_(program) {
    std::ranges::transform(stages, std::back_inserter(prints_), footprints);
  }

  void run() {
    for (int position = 0; position < std::ssize(stages_); ++position) {
      rule_out_by_shape(position);
    }
    while (rule_out_by_use()) {
    }
    for (int position = 0; position < std::ssize(stages_); ++position) {
      link(position);
    }
  }

private:
  /// Returns whether the slot held a window until now.
  bool rule_out(int slot) {
    return program_.is_window(slot) &&
           std::exchange(program_.temporaries[*program_.temporary_in(slot)].is_window, false);
  }

  void rule_out_by_shape(int position) {
    const Stage& stage = stages_[position];
    if (stage.call) {
      for (const Call::Operand& operand : stage.call->operands) {
        rule_out(operand.slot);
      }
    }
    const Division& division = stage.division;
    const bool runs_in_bands =
        !division.loop ||
        (std::ranges::count(stage.schedule.body, Step::Kind::loop, &Step::kind) == 1 &&
         stage.schedule.loops[*division.loop].scans.empty());
    for (const Footprint& print : prints_[position]) {
      if (!program_.is_window(print.slot)) {
        continue;
      }
      const bool is_local = !print.is_indirect && print.stride >= 0 &&
                            share(print, 1, division, program_) <= small_share &&
                            print.first.size() * itemsize(print.dtype) <= most_step_bytes;
      if (!runs_in_bands || !is_local || (print.is_stored && stage.precedes_writes)) {
        rule_out(print.slot);
      }
    }
  }

  /// Whether the launch stores to windows alone.
  bool can_feed(int position) const {
    return !stages_[position].call &&
           std::ranges::all_of(prints_[position], [&](const Footprint& print) {
             return !print.is_stored || program_.is_window(print.slot);
           });
  }

  /// A window is computed for each launch that it feeds in the end, so only one of those may need
  /// much of it. Returns whether any was ruled out.
  bool rule_out_by_use() {
    bool has_changed = false;
    std::map<int, std::set<int>> fed;  // by slot
    for (int position = static_cast<int>(stages_.size()) - 1; position >= 0; --position) {
      const Division& division = stages_[position].division;
      const bool is_feeder = can_feed(position);
      std::set<int> readers = is_feeder ? std::set<int>() : std::set{position};
      for (const Footprint& print : prints_[position]) {
        if (print.is_stored) {
          readers.insert(fed[print.slot].begin(), fed[print.slot].end());
          has_changed |= (!is_feeder || readers.size() > 1) && rule_out(print.slot);
        }
      }
      for (const Footprint& print : prints_[position]) {
        if (!print.is_stored && program_.is_window(print.slot) &&
            share(print, division.steps, division, program_) > small_share) {
          fed[print.slot].insert(readers.begin(), readers.end());
        }
      }
    }
    return has_changed;
  }

  void link(int position) {
    Launch& launch = program_.launches[position];
    std::ranges::copy_if(prints_[position], std::back_inserter(launch.windows),
                         [&](const Footprint& print) { return program_.is_window(print.slot); });
    launch.is_feeder = can_feed(position);
    std::set<int> feeders;
    std::int64_t step_bytes = 1;
    for (const Footprint& print : launch.windows) {
      step_bytes = std::max(step_bytes, print.stride * itemsize(print.dtype));
      if (print.is_stored) {
        fillers_[print.slot].insert(position);
        continue;
      }
      for (const int filler : fillers_[print.slot]) {
        const std::vector<int>& further = program_.launches[filler].feeders;
        feeders.insert(further.begin(), further.end());
        feeders.insert(filler);
      }
    }
    launch.feeders.assign(feeders.begin(), feeders.end());
    launch.band = round_up(divide_up(band_bytes_, step_bytes), launch.division.grain);
  }

  const std::vector<Stage>& stages_;
  std::int64_t band_bytes_;
  Program& program_;
  std::vector<std::vector<Footprint>> prints_;  // by stage
  std::map<int, std::set<int>> fillers_;        // by slot, the stages that store to it
};

}  // namespace

void link_pipelines(const std::vector<Stage>& stages, const Machine& machine, Program& program) {
  for (Temporary& temporary : program.temporaries) {
    temporary.is_window = may_be_window(temporary, machine);
  }
  if (std::ranges::any_of(program.temporaries, &Temporary::is_window)) {
    Linker(stages, machine, program).run();
  }
}

double share_of_windows(const Launch& launch, const Program& program) {
  double most = 0;
  for (const Footprint& print : launch.windows) {
    most = std::max(
        most, print.is_stored ? 0 : share(print, launch.division.steps, launch.division, program));
  }
  return most;
}

}  // namespace frit::ir
