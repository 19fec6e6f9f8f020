// Takes the place of thread_pool.cpp in a build without threads.

#include "runtime/thread_pool.hpp"

namespace frit::runtime {

int thread_count() {
  return 1;
}

void set_thread_count(int /*count*/) {}

void run_tasks(std::int64_t count, TaskFunction function, const void* context,
               Direction direction) {
  for (std::int64_t task = 0; task < count; ++task) {
    function(context, direction == Direction::forwards ? task : count - 1 - task);
  }
}

}  // namespace frit::runtime
