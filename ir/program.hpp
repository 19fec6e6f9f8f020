#pragma once

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "ir/placement.hpp"
#include "ir/stage.hpp"

namespace frit::ir {

/// Memory that carries a node from one launch to later ones.
struct Temporary {
  int slot = 0;
  DType dtype = float64;
  std::int64_t elements = 0;
  Reason reason = Reason::inlined;
  /// It never exists whole: each thread holds the part that its current band needs.
  bool is_window = false;
  int first_launch = std::numeric_limits<int>::max();
  int last_launch = 0;

  std::int64_t bytes() const { return elements * itemsize(dtype); }
};

/// One call of a nest for each task, or else one of a routine.
struct Launch {
  std::optional<Call> call;
  Nest nest;
  std::vector<std::int64_t> arguments;
  std::int64_t scratch_bytes = 0;  ///< for each thread
  bool finishes_kernel = false;
  bool writes = false;   ///< it stores into the destination of a write
  bool is_slow = false;  ///< its arithmetic takes a noticeable time, and far longer than its memory

  Division division;
  std::int64_t chunk = 1;  ///< the steps in each task
  std::int64_t tasks = 1;
  bool is_worth_threads = false;
  bool has_long_tasks = false;  ///< too long to wait for, when the work is to stop

  /// It fills windows, and runs only as far as the launches that read them ask.
  bool is_feeder = false;
  /// The launches that feed it, directly or not, in order. They catch up before each `band` steps.
  std::vector<int> feeders;
  std::int64_t band = 0;
  std::vector<Footprint> windows;

  void set_chunk(std::int64_t steps) {
    chunk = steps;
    tasks = division.layers * divide_up(division.layer_steps(), chunk);
  }
  /// They lie in one layer.
  StepRange steps_of(std::int64_t task) const {
    if (division.layers == 1) {
      return {task * chunk, std::min((task + 1) * chunk, division.steps)};
    }
    const std::int64_t each = division.layer_steps();
    const auto [layer, part] = std::div(task, divide_up(each, chunk));
    return {layer * each + part * chunk, layer * each + std::min((part + 1) * chunk, each)};
  }
  Quantity add_argument(std::int64_t number) {
    arguments.push_back(number);
    return {std::ssize(arguments) - 1, true};
  }
  /// Sets aside whole cache lines of each thread's scratch, and returns their offset.
  Quantity add_scratch(std::int64_t bytes) {
    return add_argument(
        std::exchange(scratch_bytes, scratch_bytes + round_up(bytes, cache_line_bytes)));
  }
  std::int64_t value(Quantity quantity) const {
    return quantity.is_argument ? arguments[quantity.value] : quantity.value;
  }
};

/// A graph as loop nests to run in turn.
struct Program {
  std::vector<Launch> launches;
  std::vector<Temporary> temporaries;
  int frame_size = 0;  ///< the graph's frame, and the temporaries' slots after it

  int kernel_count() const {
    return static_cast<int>(std::ranges::count_if(launches, [](const Launch& launch) {
      return !launch.finishes_kernel && !launch.is_feeder;
    }));
  }
  /// The number of the temporary in the slot, if it holds one.
  std::optional<int> temporary_in(int slot) const {
    const int number = slot - (frame_size - static_cast<int>(temporaries.size()));
    return number >= 0 ? std::optional(number) : std::nullopt;
  }
  bool is_window(int slot) const {
    const std::optional<int> number = temporary_in(slot);
    return number && temporaries[*number].is_window;
  }
};

}  // namespace frit::ir
