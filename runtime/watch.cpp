#include <algorithm>
#include <utility>

#include <frit/watch.hpp>

#include "runtime/job.hpp"
#include "runtime/ledger.hpp"
#include "runtime/thread_pool.hpp"

namespace frit {
namespace {

thread_local Watch* innermost = nullptr;

}  // namespace

Watch::Watch(std::stop_token token, Listener listener)
    : token_(std::move(token)),
      listener_(std::move(listener)),
      outer_(std::exchange(innermost, this)) {}

Watch::~Watch() {
  innermost = outer_;
}

void Watch::check() {
  for (const Watch* watch = innermost; watch != nullptr; watch = watch->outer_) {
    if (watch->token_.stop_requested()) {
      throw Interrupted();
    }
  }
}

bool Watch::can_stop() {
  for (const Watch* watch = innermost; watch != nullptr; watch = watch->outer_) {
    if (watch->token_.stop_possible()) {
      return true;
    }
  }
  return false;
}

namespace runtime {

Watch* current_watch() {
  return innermost;
}

WatchedBy::WatchedBy(Watch* watch) : previous_(std::exchange(innermost, watch)) {}

WatchedBy::~WatchedBy() {
  innermost = previous_;
}

// A worker shares the caller's watches, and touches nothing in them but the tokens.

Job::Job(std::int64_t steps) : progress_{0, steps} {
  for (Watch* watch = watch_; watch != nullptr; watch = watch->outer_) {
    if (watch->thread_ == std::this_thread::get_id() && watch->outermost_job_ == nullptr) {
      watch->outermost_job_ = this;
    }
  }
}

Job::~Job() {
  for (Watch* watch = watch_; watch != nullptr; watch = watch->outer_) {
    if (watch->thread_ == std::this_thread::get_id() && watch->outermost_job_ == this) {
      watch->outermost_job_ = nullptr;
    }
  }
}

void Job::report() const {
  for (const Watch* watch = watch_; watch != nullptr; watch = watch->outer_) {
    if (watch->listener_ && watch->thread_ == std::this_thread::get_id()) {
      watch->listener_(watch->outermost_job_->progress_);
    }
  }
  Watch::check();
}

std::int64_t should_stop() noexcept {
  constexpr unsigned calls_between_reports = 64;
  static thread_local unsigned calls = 0;
  try {
    Watch::check();
    if (++calls % calls_between_reports == 0) {
      Job(0).reach(0);
    }
    return 0;
  } catch (const Interrupted&) {
    return 1;
  }
}

void run_watched_tasks(std::int64_t count, TaskFunction function, const void* context,
                       Direction direction) {
  Watch* const watch = innermost;
  MemoryLimit* const limit = Ledger::innermost;
  if (watch == nullptr && limit == nullptr) {
    run_tasks(count, function, context, direction);
    return;
  }
  // The caller takes the others to be as far on as it is, and writes only a cache line of its own:
  // a count that all kept would cost more than a short task does.
  struct alignas(64) {
    Job job;
    std::int64_t begun = 0;
  } own{Job(count)};
  const auto run_task = [=, &own, caller = std::this_thread::get_id()](std::int64_t task) {
    const WatchedBy watched(watch);
    const LimitedBy limited(limit);
    if (std::this_thread::get_id() == caller) {
      own.job.reach(std::min(own.begun++ * thread_count(), count - 1));
    } else {
      Watch::check();
    }
    function(context, task);
  };
  run_tasks(count, call_body<decltype(run_task)>, &run_task, direction);
}

}  // namespace runtime
}  // namespace frit
