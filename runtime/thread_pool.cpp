#include "runtime/thread_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "runtime/host.hpp"
#include "runtime/ledger.hpp"

namespace frit::runtime {
namespace {

// About twice what it takes to wake a sleeping thread.
constexpr std::chrono::microseconds spin_time{100};

/// Whether `ready()` came true within the spin time.
template <class Condition>
bool spin_until(const Condition& ready) {
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  do {
    for (int attempt = 0; attempt < 16; ++attempt) {
      if (ready()) {
        return true;
      }
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
    }
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

thread_local bool is_in_task = false;

/// Fork and join, one job at a time. The caller never waits for a worker that has not arrived.
class alignas(64) Pool {
public:
  explicit Pool(int threads) : shares_(threads) {
    try {
      for (int worker = 1; worker < threads; ++worker) {
        workers_.emplace_back([this, worker] { serve(worker); });
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // The threads that did start take over the shares of the others.
    }
  }

  ~Pool() {
    stopping_ = true;
    announce();
    for (std::thread& worker : workers_) {
      worker.join();
    }
  }

  void run(std::int64_t count, TaskFunction function, const void* context, Direction direction) {
    function_ = function;
    context_ = context;
    direction_ = direction;
    const std::int64_t threads = std::min<std::int64_t>(std::ssize(shares_), thread_limit());
    threads_at_work_ = static_cast<std::uint16_t>(threads);
    for (std::int64_t thread = 0, begin = 0; thread < threads; ++thread) {
      shares_[thread].next.store(begin, std::memory_order_relaxed);
      shares_[thread].begin = begin;
      begin += count / threads + (thread < count % threads ? 1 : 0);
      shares_[thread].end = begin;
    }
    gate_.store(open, std::memory_order_release);
    announce();
    work(0);
    gate_ -= open;
    const auto all_left = [&] { return gate_ == 0; };
    if (!all_left() && !spin_until(all_left)) {
      std::unique_lock lock(mutex_);
      caller_asleep_ = true;
      finished_.wait(lock, all_left);
      caller_asleep_ = false;
    }
    if (failure_) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

private:
  /// Each thread starts on neighbouring tasks, the same ones in every job, which keeps its memory
  /// in its own cache. Then it helps the others.
  struct alignas(64) Share {
    std::atomic<std::int64_t> next = 0;
    std::int64_t begin = 0;
    std::int64_t end = 0;
  };

  // The gate's low bit says whether workers may enter; the rest counts those inside.
  static constexpr unsigned open = 1;
  static constexpr unsigned one_inside = 2;

  // No wake-up is lost: a thread declares itself asleep before its last look at the condition, and
  // the waker changes the condition before it looks for sleepers, so one of them sees the other.
  // Taking the mutex then holds the notification back until the sleeper is really waiting.
  void announce() {
    ++job_number_;
    if (sleepers_ > 0) {
      const std::scoped_lock lock(mutex_);
      announced_.notify_all();
    }
  }

  void serve(int worker) {
    std::fesetenv(FE_DFL_ENV);  // and not the mode of whichever thread started the pool
    for (std::uint64_t seen = 0; !stopping_;) {
      const auto has_news = [&] { return job_number_ != seen || stopping_; };
      if (!spin_until(has_news)) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        announced_.wait(lock, has_news);
        --sleepers_;
      }
      seen = job_number_;
      if (enter()) {
        work(worker);
        const bool was_last = gate_.fetch_sub(one_inside) == one_inside;
        if (was_last && caller_asleep_) {
          const std::scoped_lock lock(mutex_);
          finished_.notify_one();
        }
      }
    }
  }

  bool enter() {
    unsigned gate = gate_;
    while ((gate & open) != 0) {
      if (gate_.compare_exchange_weak(gate, gate + one_inside)) {
        return true;
      }
    }
    return false;
  }

  void work(std::size_t thread) noexcept {
    is_in_task = true;
    try {
      for (std::size_t turn = 0; thread < threads_at_work_ && turn < threads_at_work_; ++turn) {
        Share& share = shares_[(thread + turn) % threads_at_work_];
        for (std::int64_t task = share.next++; task < share.end; task = share.next++) {
          function_(context_,
                    direction_ == Direction::forwards ? task : share.begin + share.end - 1 - task);
        }
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) {
        failure_ = std::current_exception();
      }
      for (Share& share : shares_) {
        share.next = share.end;
      }
    }
    is_in_task = false;
  }

  // What starts a job fills one cache line, which each worker fetches once.
  std::vector<Share> shares_;
  TaskFunction function_ = nullptr;
  const void* context_ = nullptr;
  Direction direction_ = Direction::forwards;
  std::uint16_t threads_at_work_ = 0;
  std::atomic<std::uint64_t> job_number_ = 0;
  std::atomic<unsigned> gate_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> caller_asleep_ = false;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::condition_variable announced_;
  std::condition_variable finished_;
  std::exception_ptr failure_;
  std::vector<std::thread> workers_;
};

std::atomic<int> chosen_threads = 0;
std::atomic_flag pool_in_use;
Pool* pool = nullptr;  // left running at exit, when tensors in static storage may still need it

/// The right to use `pool`, if no one else has it.
class PoolClaim {
public:
  PoolClaim() : granted_(!pool_in_use.test_and_set(std::memory_order_acquire)) {}
  PoolClaim(const PoolClaim&) = delete;
  ~PoolClaim() {
    if (granted_) {
      pool_in_use.clear(std::memory_order_release);
    }
  }
  explicit operator bool() const { return granted_; }

private:
  bool granted_;
};

void require_valid(int count, const std::string& source, const std::string& spelling) {
  if (count < 1 || count > max_threads) {
    throw std::invalid_argument(source + " must be a whole number from 1 to " +
                                std::to_string(max_threads) + ", not " + spelling);
  }
}

int default_thread_count() {
  const char* setting = std::getenv("FRIT_THREADS");
  if (setting == nullptr || *setting == '\0') {
    return std::min(usable_cpus(), max_threads);
  }
  const std::string text = setting;
  int count = 0;
  const bool whole = std::from_chars(setting, setting + text.size(), count).ptr[0] == '\0';
  require_valid(whole ? count : 0, "FRIT_THREADS", "'" + text + "'");
  return count;
}

int process_thread_count() {
  if (int unset = 0; chosen_threads == unset) {
    chosen_threads.compare_exchange_strong(unset, default_thread_count());
  }
  return chosen_threads;
}

// A child process has none of the workers, so it starts its own.
[[maybe_unused]] const int registered = pthread_atfork(nullptr, nullptr, [] {
  pool = nullptr;
  pool_in_use.clear();
});

Pool& started_pool() {
  if (pool == nullptr) {
    pool = new Pool(process_thread_count());
  }
  return *pool;
}

}  // namespace

int thread_count() {
  return std::min(process_thread_count(), thread_limit());
}

void set_thread_count(int count) {
  require_valid(count, "the thread count", std::to_string(count));
  if (is_in_task) {
    throw std::logic_error("the thread count cannot be changed from a task that the threads run");
  }
  while (true) {
    if (const PoolClaim claim; claim) {
      delete std::exchange(pool, nullptr);
      chosen_threads = count;
      return;
    }
    std::this_thread::yield();
  }
}

void run_tasks(std::int64_t count, TaskFunction function, const void* context,
               Direction direction) {
  if (count > 1 && thread_count() > 1) {
    if (const PoolClaim claim; claim) {
      started_pool().run(count, function, context, direction);
      return;
    }
  }
  for (std::int64_t task = 0; task < count; ++task) {
    function(context, direction == Direction::forwards ? task : count - 1 - task);
  }
}

}  // namespace frit::runtime
