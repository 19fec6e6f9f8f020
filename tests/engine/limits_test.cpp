#include <chrono>
#include <mutex>
#include <set>
#include <thread>

#include "support.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

std::size_t threads_used() {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  parallel_for({0, 64}, [&](std::int64_t /*index*/) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    const std::scoped_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
  });
  return seen.size();
}

}  // namespace

TEST_CASE("a thread limit bounds one thread's calls, and changes no result") {
  const ThreadCount count(6);
  const int process = thread_count();
  const Tensor x = uniform({300'000}, float32);
  Tensor limited;
  {
    const ThreadLimit limit(2);
    CHECK(threads_used() <= 2);
    limited = sum(x).copy();
    std::thread([&] { CHECK(thread_count() == process); }).join();
    const ThreadLimit lower(1);
    const ThreadLimit higher(4);
    CHECK(threads_used() == 1);
  }
  CHECK(thread_count() == process);
  CHECK(have_same_bits(limited, sum(x)));
  CHECK_THROWS_AS(ThreadLimit(0), std::invalid_argument);
}

TEST_CASE("a memory limit counts what is held at one time") {
  const MemoryLimit limit(1000);
  for (int turn = 0; turn < 10; ++turn) {
    empty({600}, uint8);
  }
  const Tensor held = empty({600}, uint8);
  CHECK_THROWS_WITH_AS(empty({600}, uint8),
                       "cannot allocate 600 bytes within the memory limit of 1000",
                       OverMemoryLimit);
  const MemoryLimit looser(1 << 20);
  CHECK_THROWS_AS(empty({401}, uint8), OverMemoryLimit);
  CHECK_NOTHROW(empty({400}, uint8));
}

TEST_CASE("a memory limit follows its work to other threads") {
  const ThreadCount count(4);
  const MemoryLimit limit(1000);
  std::atomic<int> refused = 0;
  parallel_for({0, 64}, [&](std::int64_t /*index*/) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    try {
      empty({2000}, uint8);
    } catch (const OverMemoryLimit&) {
      ++refused;
    }
  });
  CHECK(refused == 64);
}
