#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <frit/benchmark_report.hpp>

#include "engine/benchmark/timing.hpp"

namespace frit::bench {

/// Loops that only read and write so many bytes, evenly mixed, on the present threads. They are
/// timed in turns with what they bound, since a shared machine's bandwidth changes by the second.
class MemoryProbe {
public:
  /// Tries every technique, for no longer than `most_seconds` each, and keeps the fastest few.
  MemoryProbe(double bytes_read, double bytes_written, const std::function<void()>& before_each,
              double most_seconds);

  const std::vector<Timed>& loops() const { return loops_; }
  /// The time that the bytes take at best, given the loops' timings.
  double seconds(std::span<const Timing> timings) const;

private:
  std::vector<Timed> loops_;
  double scale_ = 0;  // the bytes asked for, over those that a loop moves
};

/// The best rate seen on the present threads, in trials of no longer than `most_seconds`.
double peak_float32_operations_per_second(double most_seconds);

/// From the first level of cache to well beyond the last, on the present threads.
std::vector<Bandwidth> measure_bandwidths(const std::function<void(double fraction)>& after_size);

/// A function that pushes all else out of the CPU's caches. It is empty for warm ones.
std::function<void()> cache_evictor(Caches caches);

}  // namespace frit::bench
