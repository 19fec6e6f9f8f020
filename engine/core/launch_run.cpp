#include "engine/core/launch_run.hpp"

#include <atomic>
#include <bit>
#include <cstring>
#include <ranges>

#include "runtime/buffer.hpp"
#include "runtime/per_thread.hpp"
#include "runtime/thread_pool.hpp"

namespace frit::engine {
namespace {

using ir::Span;
using ir::StepRange;

void* thread_scratch(std::int64_t bytes) {
  if (bytes == 0) {
    return nullptr;
  }
  struct Scratch : runtime::Buffer {};
  runtime::Buffer& scratch = runtime::per_thread<Scratch>();
  if (scratch.size() < bytes) {
    scratch = runtime::Buffer(bytes);
  }
  return scratch.data();
}

/// The bytes of a temporary that a thread holds. They slide along a buffer with room to spare, and
/// move back to its start when they reach its end.
class Window {
public:
  /// Keeps what it holds of these bytes, and returns the address that byte 0 would have.
  std::uint64_t move_to(Span bytes) {
    if (bytes.low < first_ || bytes.high >= first_ + buffer_.size()) {
      const std::int64_t first = bytes.low / ir::cache_line_bytes * ir::cache_line_bytes;
      const std::int64_t least = bytes.high + 1 - first;
      runtime::Buffer larger = larger_for(least);
      const Span kept{std::max(held_.low, bytes.low), std::min(held_.high, bytes.high)};
      if (kept.size() > 0) {
        std::memmove((larger.size() > 0 ? larger : buffer_).data() + (kept.low - first),
                     buffer_.data() + (kept.low - first_), kept.size());
      }
      if (larger.size() > 0) {
        buffer_ = std::move(larger);
      }
      first_ = first;
    }
    held_ = bytes;
    return std::bit_cast<std::uint64_t>(buffer_.data()) - first_;
  }

  void forget() { held_ = {0, -1}; }

private:
  /// Empty if the present buffer will do. Room to spare is not worth failing for.
  runtime::Buffer larger_for(std::int64_t least) const {
    try {
      return buffer_.size() < least * 2 ? runtime::Buffer(least * 3) : runtime::Buffer();
    } catch (const std::bad_alloc&) {
      if (buffer_.size() < least) {
        throw;
      }
      return {};
    }
  }

  runtime::Buffer buffer_;
  std::int64_t first_ = 0;  // the byte at the buffer's start
  Span held_{0, -1};
};

void widen(std::optional<Span>& span, Span more) {
  span = span ? hull(*span, more) : more;
}

/// How far one thread has come in a run.
class Bands {
public:
  void start(const ir::Program& program, std::uint64_t serial, const std::uint64_t* frame) {
    if (serial_ != serial) {
      frame_.assign(frame, frame + program.frame_size);
      std::fill_n(frame_.begin(), ir::report_words, 0);
      filled_.assign(program.launches.size(), {});
      fresh_.resize(program.launches.size());
      needed_.resize(program.temporaries.size());
      windows_.resize(program.temporaries.size());
      std::ranges::for_each(windows_, &Window::forget);
      serial_ = serial;
    }
  }

  /// Works back from these steps of the launch to those that each feeder has yet to run, and moves
  /// the windows to suit.
  void advance(const ir::Program& program, const ir::Launch& launch, StepRange steps) {
    std::ranges::fill(needed_, std::nullopt);
    need(program, launch, false, steps);
    for (const int position : std::views::reverse(launch.feeders)) {
      const ir::Launch& feeder = program.launches[position];
      StepRange wanted = steps_wanted(program, feeder);
      StepRange& filled = filled_[position];
      const bool follows = filled.begin <= wanted.begin && wanted.begin <= filled.end;
      StepRange& fresh = fresh_[position] = {follows ? filled.end : wanted.begin};
      fresh.end = fresh.begin;
      if (!wanted.is_empty() && fresh.begin < wanted.end) {
        fresh.end =
            std::min(fresh.begin + ir::round_up(wanted.end - fresh.begin, feeder.division.grain),
                     feeder.division.steps);
      }
      filled = wanted.is_empty() ? StepRange{} : StepRange{wanted.begin, fresh.end};
      need(program, feeder, false, fresh);
    }
    for (const int position : launch.feeders) {
      need(program, program.launches[position], true, filled_[position]);
    }
    for (std::size_t number = 0; number < needed_.size(); ++number) {
      if (const std::optional<Span>& elements = needed_[number]) {
        const ir::Temporary& temporary = program.temporaries[number];
        const int size = itemsize(temporary.dtype);
        frame_[temporary.slot] =
            windows_[number].move_to({elements->low * size, (elements->high + 1) * size - 1});
      }
    }
  }

  /// Starts, with windows that are large enough for any band. Each has room to spare beyond what
  /// the first, a middle and the last band need of it.
  void reserve(const ir::Program& program, const ir::Launch& launch, std::uint64_t serial,
               const std::uint64_t* frame) {
    if (serial_ == serial) {
      return;
    }
    const std::int64_t last = std::max<std::int64_t>(launch.division.steps - launch.band, 0);
    for (const std::int64_t begin : {std::int64_t{0}, last / 2, last}) {
      start(program, serial, frame);
      serial_ = 0;
      advance(program, launch, {begin, std::min(begin + launch.band, launch.division.steps)});
    }
    start(program, serial, frame);
  }

  StepRange fresh(int feeder) const { return fresh_[feeder]; }
  /// The run's frame, with this thread's windows in it.
  std::uint64_t* frame() { return frame_.data(); }

private:
  void need(const ir::Program& program, const ir::Launch& launch, bool stored, StepRange steps) {
    for (const ir::Footprint& print : launch.windows) {
      if (print.is_stored == stored && !steps.is_empty()) {
        widen(needed_[*program.temporary_in(print.slot)], print.over(steps, launch.division));
      }
    }
  }

  StepRange steps_wanted(const ir::Program& program, const ir::Launch& feeder) const {
    StepRange wanted{feeder.division.steps, 0};
    for (const ir::Footprint& print : feeder.windows) {
      const std::optional<Span>& needed = needed_[*program.temporary_in(print.slot)];
      const StepRange steps =
          print.is_stored && needed ? print.touching(*needed, feeder.division) : StepRange{};
      if (!steps.is_empty()) {
        wanted = {std::min(wanted.begin, steps.begin), std::max(wanted.end, steps.end)};
      }
    }
    return wanted;
  }

  std::uint64_t serial_ = 0;
  std::vector<std::uint64_t> frame_;
  std::vector<StepRange> filled_;            // by launch, the steps whose results the windows hold
  std::vector<StepRange> fresh_;             // and those among them that have yet to run
  std::vector<std::optional<Span>> needed_;  // by temporary
  std::vector<Window> windows_;
};

/// Passes take turns in going backwards, so that each starts on the memory that the last one left
/// in cache. Windows only slide forwards.
runtime::Direction direction_for(const ir::Launch& launch) {
  static thread_local bool went_forwards = false;
  went_forwards = !went_forwards || !launch.feeders.empty();
  return went_forwards ? runtime::Direction::forwards : runtime::Direction::backwards;
}

}  // namespace

LaunchRun::LaunchRun(const ir::Program& program, std::span<const codegen::CompiledNest> code,
                     int launch, std::uint64_t* frame)
    : program_(program), code_(code), launch_(launch), frame_(frame) {
  static std::atomic<std::uint64_t> serials = 0;
  if (!program.launches[launch].feeders.empty()) {
    serial_ = ++serials;
  }
}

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
  thread_scratch(launch.scratch_bytes);
  for (const int feeder : launch.feeders) {
    thread_scratch(program_.launches[feeder].scratch_bytes);
  }
  if (!launch.feeders.empty()) {
    runtime::per_thread<Bands>().reserve(program_, launch, serial_, frame_);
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
    code_[launch].function(called.arguments.data(), frame, thread_scratch(called.scratch_bytes),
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
  auto& bands = runtime::per_thread<Bands>();
  const ir::Launch& launch = program_.launches[launch_];
  bands.start(program_, serial_, frame_);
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
