#include "engine/core/launch_run.hpp"

#include <atomic>

#include "runtime/thread_pool.hpp"

namespace frit::engine {
namespace {

using ir::StepRange;

/// Passes take turns in going backwards, so that each starts on the memory that the last one left
/// in cache. Windows only slide forwards.
runtime::Direction direction_for(const ir::Launch& launch) {
  static thread_local bool went_forwards = false;
  went_forwards = !went_forwards || !launch.feeders.empty();
  return went_forwards ? runtime::Direction::forwards : runtime::Direction::backwards;
}

}  // namespace

void LaunchRun::run() const {
  const ir::Launch& launch = program_.launches[launch_];
  if (!launch.is_worth_threads) {
    for (std::int64_t task = 0; task < launch.tasks; ++task) {
      run_task(task);
    }
  } else if (launch.writes && (launch.scratch_bytes > 0 || !launch.feeders.empty())) {
    share_out_write();
  } else {
    const auto run_one = [this](std::int64_t task) { run_task(task); };
    runtime::parallel_for(launch.tasks, run_one, direction_for(launch));
  }
}

/// A worker that cannot have its memory leaves its tasks to the caller, which has reserved its own.
void LaunchRun::share_out_write() const {
  const ir::Launch& launch = program_.launches[launch_];
  std::vector<std::uint8_t> is_left(launch.tasks);
  const auto run_if_able = [&](std::int64_t task) {
    try {
      reserve();
    } catch (const std::bad_alloc&) {
      is_left[task] = 1;
      return;
    }
    run_task(task);
  };
  runtime::parallel_for(launch.tasks, run_if_able, direction_for(launch));
  for (std::int64_t task = 0; task < launch.tasks; ++task) {
    if (is_left[task] != 0) {
      run_task(task);
    }
  }
}

void LaunchRun::reserve() const {
  const ir::Launch& launch = program_.launches[launch_];
  memory_.scratch(launch.scratch_bytes);
  for (const int feeder : launch.feeders) {
    memory_.scratch(program_.launches[feeder].scratch_bytes);
  }
  if (!launch.feeders.empty()) {
    memory_.bands().reserve(program_, launch_, frame_);
  }
}

void LaunchRun::run_task(std::int64_t task) const {
  const ir::Launch& launch = program_.launches[launch_];
  const StepRange steps = launch.steps_of(task);
  if (launch.feeders.empty()) {
    call(launch_, frame_, task, steps);
  } else {
    run_in_bands(task, steps);
  }
}

void LaunchRun::call(int launch, std::uint64_t* frame, std::int64_t task, StepRange steps) const {
  const ir::Launch& called = program_.launches[launch];
  const auto run = [&](std::int64_t number, std::int64_t begin, std::int64_t end) {
    code_[launch].function(called.arguments.data(), frame, memory_.scratch(called.scratch_bytes),
                           number, begin, end);
  };
  if (!called.division.layer_loop) {
    run(task, steps.begin, steps.end);
    return;
  }
  const std::int64_t each = called.division.layer_steps();
  for (std::int64_t layer = steps.begin / each; layer * each < steps.end; ++layer) {
    run(layer, std::max<std::int64_t>(steps.begin - layer * each, 0),
        std::min(steps.end - layer * each, each));
  }
}

void LaunchRun::run_in_bands(std::int64_t task, StepRange steps) const {
  Bands& bands = memory_.bands();
  const ir::Launch& launch = program_.launches[launch_];
  bands.start(program_, launch_, frame_);
  for (std::int64_t begin = steps.begin; begin < steps.end; begin += launch.band) {
    const StepRange band{begin, std::min(begin + launch.band, steps.end)};
    bands.advance(program_, launch, band);
    for (const int feeder : launch.feeders) {
      if (!bands.fresh(feeder).is_empty()) {
        call(feeder, bands.frame(), 0, bands.fresh(feeder));
      }
    }
    call(launch_, bands.frame(), task, band);
  }
  if (bands.frame()[0] != 0) {
    for (int word = 0; word < ir::report_words; ++word) {
      std::atomic_ref(frame_[word]).store(bands.frame()[word], std::memory_order_relaxed);
    }
  }
}

}  // namespace frit::engine
