#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <frit/evaluation.hpp>

namespace frit::bench {

struct Timed {
  std::function<void()> call;
  std::function<void()> before_each;  ///< may be empty; it is not timed
  double share = 1;                   ///< of the time that a rival is given
};

/// Seconds for one call.
struct Timing {
  double lowest_decile = 0;
  double lower_quartile = 0;
  double median = 0;
  double upper_quartile = 0;
  std::int64_t calls = 0;
  Counters each_call;
};

double seconds_for(const std::function<void()>& call);

/// Refuses a time that is negative or over a minute.
void check_duration(double seconds);

/// Calls each at least 3 times and for `seconds`. They take turns, so that a change in the
/// machine's speed falls on all alike.
std::vector<Timing> time_in_turns(std::span<const Timed> rivals, double seconds,
                                  const std::function<void(double fraction)>& after_turn = {});

}  // namespace frit::bench
