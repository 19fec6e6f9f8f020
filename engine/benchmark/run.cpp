#include <algorithm>
#include <cmath>
#include <set>

#include <frit/benchmark.hpp>
#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/random.hpp>
#include <frit/statistics.hpp>

#include "codegen/target.hpp"
#include "engine/benchmark/agreement.hpp"
#include "engine/benchmark/roofline.hpp"
#include "engine/benchmark/timing.hpp"
#include "engine/core/instruments.hpp"
#include "ir/error.hpp"
#include "runtime/thread_pool.hpp"

namespace frit::bench {
namespace {

/// A variant that is ready for one problem, and what its first call showed.
struct Entrant {
  std::string name;
  Variant::Call call;
  double compile_seconds = 0;
};

double bytes_in(const Tensors& tensors) {
  double bytes = 0;
  for (const Tensor& tensor : tensors) {
    bytes += static_cast<double>(tensor.nbytes());
  }
  return bytes;
}

/// Runs `action`, and says in its error what it was about.
template <class Action>
auto about(const std::string& subject, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    fail("{}: {}", subject, error.what());
  }
}

/// The variants on one problem. Making it checks them against each other.
class Contest {
public:
  Contest(const Benchmark& benchmark, const std::vector<Variant>& variants, std::int64_t size,
          std::vector<std::string>& notes)
      : benchmark_(benchmark), problem_{size} {
    for (const Input& input : benchmark.inputs) {
      problem_.names.push_back(input.name);
      about(fmt::format("input '{}'", input.name), [&] {
        eval(problem_.inputs.emplace_back(input.make(size)));
        originals_.push_back(problem_.inputs.back().copy());
      });
    }
    Tensors expected;
    const random::Generator generator = random::thread_generator();
    for (const Variant& variant : variants) {
      random::thread_generator() = generator;
      try {
        const Tensors results =
            about(fmt::format("variant '{}'", variant.name), [&] { return enter(variant); });
        if (entrants_.size() == 1) {
          expected = results;
        } else if (benchmark.checks_agreement) {
          about(fmt::format("'{}' disagrees with '{}' at n = {}", variant.name, entrants_[0].name,
                            size),
                [&] { check_agreement(results, expected, benchmark.tolerance); });
        }
      } catch (const engine::WithoutFusion::TooLarge&) {
        notes.push_back(
            fmt::format("'{}' is left out at n = {}: its temporaries would not fit in memory",
                        variant.name, size));
        restore(changed_inputs());
      }
    }
    if (expected.empty() && !entrants_.empty()) {
      notes.push_back(fmt::format(
          "there are no results to check at n = {}: the time is of what is printed or saved",
          size));
    }
  }

  void measure(const Roofline& roofline, const std::function<void(double)>& after_turn,
               std::vector<Measurement>& measurements) const {
    const std::function<void()> evict = cache_evictor(benchmark_.caches);
    const std::function<void()> reset = [&] {
      restore(written_inputs_);
      if (evict) {
        evict();
      }
    };
    std::vector<Timed> rivals;
    rivals.reserve(entrants_.size());
    for (const Entrant& entrant : entrants_) {
      rivals.push_back({[&] { eval(entrant.call()); }, written_inputs_.empty() ? evict : reset});
    }
    const MemoryProbe probe(work_.bytes_read, work_.bytes_written, evict, benchmark_.seconds);
    rivals.insert(rivals.end(), probe.loops().begin(), probe.loops().end());
    for (const Timed& rival : rivals) {  // a first call may have to fault its memory in
      restore(written_inputs_);
      rival.call();
    }
    const std::vector<Timing> timings = time_in_turns(rivals, benchmark_.seconds, after_turn);
    const double memory_seconds = probe.seconds(std::span(timings).subspan(entrants_.size()));
    restore(written_inputs_);

    for (std::size_t position = 0; position < entrants_.size(); ++position) {
      const Timing& timing = timings[position];
      measurements.push_back({
          .variant = entrants_[position].name,
          .size = problem_.size,
          .threads = roofline.threads,
          .compile_seconds = entrants_[position].compile_seconds,
          .median_seconds = timing.median,
          .lower_quartile_seconds = timing.lower_quartile,
          .upper_quartile_seconds = timing.upper_quartile,
          .calls = timing.calls,
          .kernels = timing.each_call.kernels,
          .temporary_bytes = timing.each_call.temporary_bytes,
          .bytes = std::llround(work_.bytes_read + work_.bytes_written),
          .operations = std::llround(work_.operations),
          .memory_seconds = memory_seconds,
          .arithmetic_seconds =
              work_.operation_bytes / itemsize(float32) / roofline.float32_operations_per_second,
      });
    }
  }

private:
  /// Makes the variant's first call. Returns copies of its results and of the inputs that it wrote.
  Tensors enter(const Variant& variant) {
    Entrant entrant{variant.name, variant.prepare(problem_)};
    Tensors results;
    ir::Work work;
    {
      engine::Survey survey;
      results = entrant.call();
      eval(results);
      entrant.compile_seconds = survey.compile_time.count();
      work = survey.work;
    }
    for (const std::size_t input : changed_inputs()) {
      written_inputs_.insert(input);
      const Tensor& written = problem_.inputs[input];
      if (std::ranges::count(results, written.raw_data(), &Tensor::raw_data) == 0) {
        results.push_back(written);
      }
    }
    std::ranges::transform(results, results.begin(), &Tensor::copy);
    restore(written_inputs_);
    if (!is_work_counted_) {
      count_work(work, results);
    }
    entrants_.push_back(std::move(entrant));
    return results;
  }

  /// What passes between a program's evaluations is no part of the problem, and nothing is known
  /// of a hand-written loop but its inputs and results.
  void count_work(const ir::Work& work, const Tensors& results) {
    is_work_counted_ = work.bytes_written > 0;
    work_ = work;
    work_.bytes_read = bytes_in(problem_.inputs);
    work_.bytes_written = bytes_in(results);
    if (is_work_counted_) {
      work_.bytes_read = std::min(work_.bytes_read, work.bytes_read);
      work_.bytes_written = std::min(work_.bytes_written, work.bytes_written);
    }
  }

  void restore(const std::set<std::size_t>& inputs) const {
    for (const std::size_t input : inputs) {
      problem_.inputs[input].assign(originals_[input]);
    }
  }

  std::set<std::size_t> changed_inputs() const {
    std::set<std::size_t> changed;
    for (std::size_t input = 0; input < originals_.size(); ++input) {
      if (!array_equal(problem_.inputs[input], originals_[input], true)) {
        changed.insert(input);
      }
    }
    return changed;
  }

  const Benchmark& benchmark_;
  Problem problem_;
  Tensors originals_;
  std::vector<Entrant> entrants_;
  std::set<std::size_t> written_inputs_;
  ir::Work work_;
  bool is_work_counted_ = false;
};

class ThreadCountKeeper {
public:
  ThreadCountKeeper() = default;
  ThreadCountKeeper(const ThreadCountKeeper&) = delete;
  ~ThreadCountKeeper() { runtime::set_thread_count(original_); }

private:
  int original_ = thread_count();
};

template <class Named>
void check_names_differ(const std::vector<Named>& items, std::string_view kind) {
  std::set<std::string> names;
  for (const Named& item : items) {
    if (!names.insert(item.name).second) {
      fail("two {} are named '{}'", kind, item.name);
    }
  }
}

std::vector<Variant> variants_of(const Benchmark& benchmark) {
  std::vector<Variant> variants = benchmark.variants;
  if (!variants.empty() && benchmark.adds_unfused.value_or(variants.size() == 1)) {
    variants.push_back(unfused("unfused", variants[0]));
  }
  check_names_differ(variants, "variants");
  return variants;
}

void check_settings(const Benchmark& benchmark) {
  if (benchmark.variants.empty() && !benchmark.surveys_machine) {
    fail("a benchmark needs a variant to time");
  }
  if (benchmark.sizes.empty() || std::ranges::min(benchmark.sizes) < 1) {
    fail("a benchmark needs sizes of at least 1");
  }
  if (!(benchmark.tolerance.value_or(0) >= 0)) {
    fail("the tolerance must be at least 0, not {}", *benchmark.tolerance);
  }
  check_duration(benchmark.seconds);
  check_names_differ(benchmark.inputs, "inputs");
}

}  // namespace

Report run(const Benchmark& benchmark) {
  check_settings(benchmark);
  const std::vector<Variant> variants = variants_of(benchmark);
  const std::vector sizes = variants.empty() ? std::vector<std::int64_t>() : benchmark.sizes;
  const std::vector threads =
      benchmark.threads.empty() ? std::vector{thread_count()} : benchmark.threads;
  const ThreadCountKeeper keeper;

  const auto steps =
      static_cast<double>(threads.size() * (sizes.size() + benchmark.surveys_machine));
  double steps_done = 0;
  std::string activity;
  const auto show_progress = [&](double fraction_of_step) {
    if (benchmark.on_progress) {
      benchmark.on_progress(activity, (steps_done + fraction_of_step) / steps);
    }
  };

  Report report{codegen::Target::current().cpu, benchmark.caches};
  for (const int count : threads) {
    set_thread_count(count);
    Roofline& roofline = report.rooflines.emplace_back(
        Roofline{count, peak_float32_operations_per_second(benchmark.seconds)});
    if (benchmark.surveys_machine) {
      activity = "measuring the machine";
      roofline.bandwidths = measure_bandwidths(show_progress);
      ++steps_done;
    }
  }
  eval(arange(2) + 1);  // the compiler starts up here, and not in the first variant's time
  for (const std::int64_t size : sizes) {
    activity = fmt::format("timing n = {}", size);
    show_progress(0);
    const Contest contest(benchmark, variants, size, report.notes);
    for (const Roofline& roofline : report.rooflines) {
      set_thread_count(roofline.threads);
      contest.measure(roofline, show_progress, report.measurements);
      ++steps_done;
    }
  }
  return report;
}

}  // namespace frit::bench
