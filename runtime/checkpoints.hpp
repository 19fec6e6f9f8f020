#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/job.hpp"

namespace frit::runtime {

/// Lets a `Watch` stop a long loop that is not cut into tasks.
class Checkpoints {
public:
  /// Counts steps of work, and now and then throws `Interrupted` if the work is to stop.
  void after(std::int64_t steps = 1) {
    steps_ += steps;
    if (steps_ >= steps_apart) {
      steps_ = 0;
      Job(0).reach(0);
    }
  }

  /// Calls `body(first, last)` for each piece of the range from 0 to `count`, in order. This keeps
  /// the counting out of a loop that is only a few instructions.
  template <class Body>
  void in_pieces(std::int64_t count, const Body& body) {
    for (std::int64_t first = 0; first < count; first += steps_apart) {
      const std::int64_t last = std::min(first + steps_apart, count);
      body(first, last);
      after(last - first);
    }
  }

private:
  static constexpr std::int64_t steps_apart = 1 << 16;

  std::int64_t steps_ = 0;
};

}  // namespace frit::runtime
