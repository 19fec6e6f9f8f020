#include "ir/launch.hpp"

#include <algorithm>
#include <map>

#include "ir/make_nest.hpp"
#include "ir/pipeline.hpp"

namespace frit::ir {
namespace {

// Work is counted in instructions.
constexpr double least_task_work = 16'000;
constexpr double enough_tasks = 128;
constexpr double most_task_work = 1 << 25;  // some milliseconds: work stops only between tasks
constexpr double most_tasks = 1LL << 40;
constexpr double noticeable_work = 1 << 29;

/// What a launch and its feeders come to.
struct Burden {
  double instructions = 0;
  double bytes = 0;
};

Burden burden_of(int position, const std::vector<Stage>& stages, const Program& program) {
  const Launch& launch = program.launches[position];
  Burden burden{stages[position].estimate.instructions};
  std::map<int, double> bytes = bytes_touched(stages[position].flow);
  const double share = share_of_windows(launch, program);
  for (const int feeder : launch.feeders) {
    burden.instructions += share * stages[feeder].estimate.instructions;
    for (const auto& [slot, touched] : bytes_touched(stages[feeder].flow)) {
      bytes[slot] = std::max(bytes[slot], share * touched);
    }
  }
  for (const auto& [slot, touched] : bytes) {
    burden.bytes += program.is_window(slot) ? 0 : touched;
  }
  return burden;
}

void share_out(const Stage& stage, const Burden& burden, Launch& launch) {
  const double amount = std::max(burden.instructions, burden.bytes / bytes_per_instruction);
  const double tasks =
      std::clamp(amount / std::max(least_task_work, 16 * stage.estimate.repeated), 1.0,
                 std::clamp(amount / most_task_work, enough_tasks, most_tasks));
  const std::int64_t chunk =
      stage.flow.chunk != 0
          ? stage.flow.chunk
          : round_up(divide_up(launch.division.steps, static_cast<std::int64_t>(tasks)),
                     launch.division.grain);
  launch.set_chunk(chunk);
  launch.is_worth_threads = launch.tasks > 1 && amount >= 4 * least_task_work;
  // A feeder must not end early, since what it feeds would go on with unset values.
  launch.has_long_tasks = !launch.is_feeder && burden.instructions > noticeable_work * launch.tasks;
  launch.is_slow = burden.instructions > std::max(noticeable_work, burden.bytes);
}

/// What a feeder reads must live until the last launch that it feeds.
void extend_lifetimes(int position, const std::vector<Stage>& stages, Program& program) {
  const auto use = [&](int slot) {
    if (const std::optional<int> number = program.temporary_in(slot)) {
      Temporary& temporary = program.temporaries[*number];
      temporary.first_launch = std::min(temporary.first_launch, position);
      temporary.last_launch = position;
    }
  };
  std::vector<int> running = program.launches[position].feeders;
  running.push_back(position);
  for (const int stage : running) {
    for (const Location& location : stages[stage].flow.locations) {
      use(location.slot);
    }
  }
  if (const std::optional<Call>& call = stages[position].call) {
    use(call->result_slot);
    for (const Call::Operand& operand : call->operands) {
      use(operand.slot);
    }
  }
}

}  // namespace

void add_launches(const std::vector<Stage>& stages, Specialization specialization,
                  const Machine& machine, Program& program) {
  for (const Stage& stage : stages) {
    program.launches.push_back({.call = stage.call,
                                .finishes_kernel = stage.finishes_kernel,
                                .writes = stage.writes,
                                .division = stage.division});
  }
  link_pipelines(stages, machine, program);
  std::vector<Burden> burdens;
  for (int position = 0; position < std::ssize(stages); ++position) {
    extend_lifetimes(position, stages, program);
    burdens.push_back(burden_of(position, stages, program));
  }
  for (int position = 0; position < std::ssize(stages); ++position) {
    Launch& launch = program.launches[position];
    if (!launch.call) {
      share_out(stages[position], burdens[position], launch);
      make_nest(stages[position], burdens[position].bytes, program, specialization, machine,
                launch);
    }
  }
}

}  // namespace frit::ir
