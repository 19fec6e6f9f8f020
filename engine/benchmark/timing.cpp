#include "engine/benchmark/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "ir/error.hpp"

namespace frit::bench {
namespace {

constexpr int least_turns = 3;
constexpr double turn_seconds = 0.03;
constexpr double most_seconds = 60;
// Quicker calls are timed in batches, or reading the clock would be part of the figure.
constexpr double least_sample_seconds = 10e-6;

class Sampler {
public:
  explicit Sampler(const Timed& timed) : timed_(timed) {}

  bool has_spent(double seconds) const { return spent_ >= seconds * timed_.share; }

  /// Takes at least one sample.
  void sample_until(double seconds) {
    do {
      spent_ += seconds_for([&] { sample(); });
    } while (!has_spent(seconds));
  }

  Timing finish() {
    std::ranges::sort(samples_);
    const auto quantile = [&](double fraction) {
      const double position = fraction * static_cast<double>(samples_.size() - 1);
      const auto below = static_cast<std::size_t>(position);
      return std::lerp(samples_[below], samples_[std::min(below + 1, samples_.size() - 1)],
                       position - static_cast<double>(below));
    };
    return {quantile(0.1), quantile(0.25), quantile(0.5), quantile(0.75), calls_, each_call_};
  }

private:
  void sample() {
    if (timed_.before_each) {
      timed_.before_each();
    }
    Counters before_last;
    const double seconds = seconds_for([&] {
      for (std::int64_t call = 1; call < batch_; ++call) {
        timed_.call();
      }
      before_last = counters();
      timed_.call();
    });
    each_call_ = counters() - before_last;
    samples_.push_back(seconds / static_cast<double>(batch_));
    calls_ += batch_;
    if (seconds < least_sample_seconds && !timed_.before_each) {
      batch_ *= 2;
    }
  }

  const Timed& timed_;
  std::vector<double> samples_;
  std::int64_t batch_ = 1;
  std::int64_t calls_ = 0;
  double spent_ = 0;
  Counters each_call_;
};

}  // namespace

double seconds_for(const std::function<void()>& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void check_duration(double seconds) {
  if (!(seconds >= 0 && seconds <= most_seconds)) {
    fail("seconds must be from 0 to {}, not {}", most_seconds, seconds);
  }
}

std::vector<Timing> time_in_turns(std::span<const Timed> rivals, double seconds,
                                  const std::function<void(double)>& after_turn) {
  std::vector<Sampler> samplers(rivals.begin(), rivals.end());
  const int turns = std::max(least_turns, static_cast<int>(seconds / turn_seconds));
  for (int turn = 1; turn <= turns; ++turn) {
    for (Sampler& sampler : samplers) {
      const double due = seconds * turn / turns;
      if (turn <= least_turns || !sampler.has_spent(due)) {
        sampler.sample_until(due);
      }
    }
    if (after_turn) {
      after_turn(static_cast<double>(turn) / turns);
    }
  }
  std::vector<Timing> timings;
  timings.reserve(samplers.size());
  for (Sampler& sampler : samplers) {
    timings.push_back(sampler.finish());
  }
  return timings;
}

}  // namespace frit::bench
