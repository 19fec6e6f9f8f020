#pragma once

#include <cstdint>

namespace frit::runtime {

inline constexpr int max_threads = 1024;

/// The threads that work on a job, the caller's included. The default is FRIT_THREADS, or else
/// `usable_cpus()`. They start with the first job that can use them; with 1, none ever does.
int thread_count();
/// Waits for a running job. Throws `std::invalid_argument` outside 1 to `max_threads`, and
/// `std::logic_error` from a task on the pool, which would wait for itself.
void set_thread_count(int count);

/// The way that each thread goes through its share of the tasks.
enum class Direction : std::uint8_t { forwards, backwards };

using TaskFunction = void (*)(const void* context, std::int64_t task);
void run_tasks(std::int64_t count, TaskFunction function, const void* context, Direction direction);
/// The same under the caller's `Watch`, if it has one, which is consulted before each task.
void run_watched_tasks(std::int64_t count, TaskFunction function, const void* context,
                       Direction direction);

template <class Body>
void call_body(const void* body, std::int64_t task) {
  (*static_cast<const Body*>(body))(task);
}

/// Calls `body(task)` once for each task below `count`, in no set order, and returns when all are
/// done. The first exception is rethrown, and tasks not yet begun are dropped. While the pool is
/// busy, as in a nested call, the caller does the work alone.
template <class Body>
void parallel_for(std::int64_t count, const Body& body, Direction direction = Direction::forwards) {
  run_watched_tasks(count, call_body<Body>, &body, direction);
}

}  // namespace frit::runtime
