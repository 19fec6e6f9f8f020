#include "engine/benchmark/roofline.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <memory>

#include "engine/benchmark/probes.hpp"
#include "ir/graph.hpp"
#include "runtime/buffer.hpp"
#include "runtime/host.hpp"
#include "runtime/thread_pool.hpp"

namespace frit::bench {
namespace {

constexpr double trial_seconds = 0.004;  // for each technique
constexpr double survey_seconds = 0.03;
constexpr std::size_t kept_loops = 2;
constexpr std::int64_t arithmetic_steps = 40'000;
constexpr std::int64_t smallest_working_set = 16 << 10;
// Below this, one thread alone may beat them all.
constexpr std::int64_t most_bytes_for_one_thread = 1 << 20;
constexpr std::int64_t task_bytes = 256 << 10;
constexpr std::int64_t unit_bytes = probe_block_bytes * most_probe_streams;

/// So large that the caches hold next to none of it.
std::int64_t beyond_caches() {
  return std::min(8 * runtime::cache_sizes().last_level, runtime::usable_memory_bytes() / 8);
}

/// Memory to read and memory to write, in whole units.
class Arena {
public:
  Arena(std::int64_t bytes_read, std::int64_t bytes_written)
      : source_(ir::round_up(bytes_read, unit_bytes)),
        destination_(ir::round_up(bytes_written, unit_bytes)) {
    std::memset(source_.data(), 1, source_.size());  // untouched pages would all be one page
    std::memset(destination_.data(), 1, destination_.size());
  }

  std::int64_t bytes() const { return source_.size() + destination_.size(); }

  /// Each pass starts where the last one ended, as frit's kernels do, to find some of it in cache.
  void move(const Technique& technique, std::int64_t tasks) {
    const auto move_part = [&](std::int64_t task) {
      const auto start = [&](const runtime::Buffer& buffer, std::int64_t part) {
        return buffer.size() / unit_bytes * part / tasks * unit_bytes;
      };
      const auto blocks = [&](const runtime::Buffer& buffer) {
        return (start(buffer, task + 1) - start(buffer, task)) / probe_block_bytes;
      };
      move_bytes({source_.data() + start(source_, task), blocks(source_),
                  destination_.data() + start(destination_, task), blocks(destination_)},
                 technique);
    };
    goes_forwards_ = !goes_forwards_;
    runtime::parallel_for(
        tasks, move_part,
        goes_forwards_ ? runtime::Direction::forwards : runtime::Direction::backwards);
  }

private:
  runtime::Buffer source_;
  runtime::Buffer destination_;
  bool goes_forwards_ = false;
};

std::vector<Technique> techniques_for(bool reads, bool writes) {
  std::vector<Technique> techniques;
  for (const int streams : {1, 2, most_probe_streams}) {
    for (const int prefetch_bytes : {0, 2048, 4096}) {
      for (const bool bypasses_cache : {false, true}) {
        if ((reads || (streams == 1 && prefetch_bytes == 0)) && (writes || !bypasses_cache)) {
          techniques.push_back({streams, prefetch_bytes, bypasses_cache});
        }
      }
    }
  }
  return techniques;
}

}  // namespace

std::function<void()> cache_evictor(Caches caches) {
  if (caches == Caches::warm) {
    return {};
  }
  return [arena = std::make_shared<Arena>(beyond_caches(), 0)] {
    arena->move({}, runtime::thread_count());
  };
}

MemoryProbe::MemoryProbe(double bytes_read, double bytes_written,
                         const std::function<void()>& before_each, double most_seconds) {
  const double bytes = bytes_read + bytes_written;
  if (bytes == 0) {
    return;
  }
  // A still larger set would move no faster.
  const double part = std::min(1.0, static_cast<double>(beyond_caches()) / bytes);
  const auto arena = std::make_shared<Arena>(static_cast<std::int64_t>(bytes_read * part),
                                             static_cast<std::int64_t>(bytes_written * part));
  scale_ = bytes / static_cast<double>(arena->bytes());

  const std::int64_t threads = runtime::thread_count();
  std::vector task_counts{threads *
                          std::max<std::int64_t>(arena->bytes() / threads / task_bytes, 1)};
  if (threads > 1 && arena->bytes() <= most_bytes_for_one_thread) {
    task_counts.push_back(1);
  }
  std::vector<Timed> candidates;
  for (const Technique& technique : techniques_for(bytes_read > 0, bytes_written > 0)) {
    for (const std::int64_t tasks : task_counts) {
      candidates.push_back({[=] { arena->move(technique, tasks); }, before_each});
    }
  }

  std::vector<Timing> trials = time_in_turns(candidates, std::min(trial_seconds, most_seconds));
  while (loops_.size() < kept_loops) {
    const auto fastest = std::ranges::min_element(trials, {}, &Timing::median);
    loops_.push_back(candidates[fastest - trials.begin()]);
    loops_.back().share = 1.0 / kept_loops;
    fastest->median = std::numeric_limits<double>::infinity();
  }
}

double MemoryProbe::seconds(std::span<const Timing> timings) const {
  return timings.empty()
             ? 0
             : scale_ * std::ranges::min(timings, {}, &Timing::lowest_decile).lowest_decile;
}

double peak_float32_operations_per_second(double most_seconds) {
  const double seconds = std::min(survey_seconds, most_seconds);
  const int threads = runtime::thread_count();
  double peak = 0;
  for (const bool also_adds : {false, true}) {
    const auto keep_busy = [&] {
      runtime::parallel_for(
          threads, [&](std::int64_t /*task*/) { do_arithmetic(arithmetic_steps, also_adds); });
    };
    const Timing timing = time_in_turns(std::array{Timed{keep_busy}}, seconds)[0];
    const double operations = threads * do_arithmetic(arithmetic_steps, also_adds).operations;
    peak = std::max(peak, operations / timing.lowest_decile);
  }
  return peak;
}

std::vector<Bandwidth> measure_bandwidths(const std::function<void(double)>& after_size) {
  std::vector<Bandwidth> bandwidths;
  for (std::int64_t bytes = smallest_working_set; bytes < 4 * beyond_caches(); bytes *= 4) {
    bandwidths.push_back({std::min(bytes, beyond_caches())});
  }
  double sizes_done = 0;
  for (Bandwidth& row : bandwidths) {
    const auto bytes = static_cast<double>(row.bytes);
    const auto rate = [&](double share_read) {
      const MemoryProbe probe(bytes * share_read, bytes * (1 - share_read), {}, survey_seconds);
      return bytes / probe.seconds(time_in_turns(probe.loops(), survey_seconds));
    };
    row = {row.bytes, rate(1), rate(0), rate(0.5)};
    after_size(++sizes_done / static_cast<double>(bandwidths.size()));
  }
  return bandwidths;
}

}  // namespace frit::bench
