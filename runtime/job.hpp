#pragma once

#include <cstdint>

#include <frit/watch.hpp>

// The side of a `Watch` that the work sees.
namespace frit::runtime {

/// The innermost one over this thread; null if there is none.
Watch* current_watch();

/// Puts this thread under another thread's watch, or under none, for as long as it lives.
class WatchedBy {
public:
  explicit WatchedBy(Watch* watch);
  WatchedBy(const WatchedBy&) = delete;
  ~WatchedBy();

private:
  Watch* previous_;
};

/// For code that cannot throw, and asks often: 1 if the work is to stop, and otherwise 0. A
/// `Watch::check` must follow once that code has returned.
std::int64_t should_stop() noexcept;

/// Work in steps, whose progress is reported unless it is part of another job.
class Job {
public:
  /// `steps` is 0 if their number is not known.
  explicit Job(std::int64_t steps);
  Job(const Job&) = delete;
  ~Job();

  /// Reports progress, and throws `Interrupted` if the work is to stop.
  void reach(std::int64_t done) {
    if (watch_ != nullptr) {
      progress_.done = done;
      report();
    }
  }

private:
  void report() const;

  Watch* watch_ = current_watch();
  Progress progress_;
};

}  // namespace frit::runtime
