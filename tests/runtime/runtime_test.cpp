#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <stdexcept>
#include <thread>

#include "runtime/buffer.hpp"
#include "runtime/small_blocks.hpp"
#include "runtime/thread_pool.hpp"
#include "support.hpp"

namespace frit::runtime {
namespace {

using testing::ThreadCount;

bool runs_each_task_once(std::int64_t count) {
  std::vector<std::atomic<int>> calls(count);
  parallel_for(count, [&](std::int64_t task) { ++calls[task]; });
  return std::count(calls.begin(), calls.end(), 1) == count;
}

/// Whether every thread of the pool is inside a task at one moment.
bool all_threads_meet() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  const int threads = thread_count();
  std::atomic<int> arrived = 0;
  parallel_for(threads, [&](std::int64_t) {
    ++arrived;
    while (arrived < threads && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    }
  });
  return std::chrono::steady_clock::now() < deadline;
}

std::ptrdiff_t threads_in_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST_CASE("the pool runs each task once") {
  for (const int threads : {1, 2, 3, 8}) {
    const ThreadCount setting(threads);
    for (const int count : {0, 1, 2, 7, 8, 9, 10'000}) {
      CHECK(runs_each_task_once(count));
    }
  }
}

TEST_CASE("every thread takes part, even after sleeping") {
  const ThreadCount setting(4);
  CHECK(all_threads_meet());
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK(all_threads_meet());
}

TEST_CASE("serial mode starts no thread") {
  const ThreadCount setting(1);
  const std::ptrdiff_t before = threads_in_process();
  CHECK(runs_each_task_once(1000));
  CHECK(sum(arange(4'000'000) & 1).item<int>() == 2'000'000);
  CHECK(threads_in_process() <= before);
}

TEST_CASE("jobs nest, and several threads may start them at once") {
  const ThreadCount setting(3);
  std::atomic<int> good = 0;
  const auto nested = [&] {
    parallel_for(200, [&](std::int64_t) { good += runs_each_task_once(50) ? 1 : 0; });
  };
  std::thread other(nested);
  nested();
  other.join();
  CHECK(good == 400);
}

TEST_CASE("an exception reaches the caller, and the pool goes on working") {
  for (const int threads : {1, 4}) {
    const ThreadCount setting(threads);
    for (const int failing : {0, 99}) {
      const auto body = [&](std::int64_t task) {
        if (task == failing) {
          throw std::domain_error("from a task");
        }
      };
      CHECK_THROWS_WITH_AS(parallel_for(100, body), "from a task", std::domain_error);
      CHECK(runs_each_task_once(100));
    }
  }
}

TEST_CASE("a forked process starts its own workers") {
  const ThreadCount setting(2);
  REQUIRE(all_threads_meet());
  const pid_t child = fork();
  if (child == 0) {
    _exit(all_threads_meet() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("a thread count out of range is refused") {
  CHECK_ERROR(frit::set_thread_count(0), "not 0");
  CHECK_ERROR(frit::set_thread_count(max_threads + 1), "from 1 to 1024, not 1025");
}

TEST_CASE("a task that changes the thread count gets an exception, and does not hang") {
  const ThreadCount setting(2);
  if (thread_count() == 2) {  // else the build has no threads
    CHECK_THROWS_AS(parallel_for(2, [](std::int64_t) { set_thread_count(3); }), std::logic_error);
  }
}

TEST_CASE("buffers are aligned, and writable to their ends") {
  for (const std::int64_t bytes : {0, 1, 63, 4097, 65'535, 65'536, 1'000'001, 5'000'001}) {
    const Buffer buffer(bytes);
    CHECK(buffer.size() == bytes);
    CHECK(reinterpret_cast<std::uintptr_t>(buffer.data()) % Buffer::alignment == 0);
    std::fill_n(buffer.data(), bytes, std::byte{1});
  }
}

TEST_CASE("small blocks never overlap, whichever thread frees them") {
  const auto make = [] {
    std::vector<BlockVector<char>> blocks;
    blocks.reserve(6000);
    for (std::size_t number = 0; number < 6000; ++number) {
      blocks.emplace_back(number % 20 == 0 ? number * 16 : number % 600, static_cast<char>(number));
    }
    return blocks;
  };
  std::vector<BlockVector<char>> blocks;
  std::thread([&] { blocks = make(); }).join();
  std::thread([&] { blocks = make(); }).join();
  for (int round = 0; round < 3; ++round) {
    blocks = make();
  }
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    REQUIRE(std::ranges::count(blocks[number], static_cast<char>(number)) ==
            std::ssize(blocks[number]));
  }
}

TEST_CASE("a large buffer is recycled for one of about its size, once it is free") {
  Buffer first(3'000'000);
  first.data()[5] = std::byte{42};  // fresh pages would hold zeros
  const std::byte* address = first.data();
  Buffer moved = std::move(first);
  const Buffer second(3'000'000);
  CHECK(second.data() != address);

  moved = {};
  const Buffer third(3'000'100);
  CHECK(third.data() == address);
  CHECK(third.data()[5] == std::byte{42});
}

TEST_CASE("an impossible allocation is an exception that gives the size") {
  CHECK_THROWS_WITH_AS(Buffer(std::int64_t{1} << 60), doctest::Contains("1152921504606846976"),
                       std::bad_alloc);
}

}  // namespace
}  // namespace frit::runtime
