#include <atomic>
#include <chrono>
#include <ctime>
#include <thread>

#include "oracle.hpp"
#include "process.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

TEST_CASE("64 threads build, compile and evaluate at once, over shared tensors and functions") {
  const ThreadCount threads(4);
  const Tensor x = digits({100}, int32);
  const Tensor large = digits({300, 400});
  const double total = sum(large).item<double>();
  std::vector<Tensor> pending;
  pending.reserve(8);
  for (int factor = 0; factor < 8; ++factor) {
    pending.push_back((factor == 0 ? large * 0 : pending.back()) + large);
  }
  const auto shared = compile([](const Tensor& a) { return sum(a * 2); });

  on_threads(64, [&](int thread) {
    for (int round = 0; round < 8; ++round) {
      const int which = (thread + round) % 8;
      CHECK(is_as_interpreted(formula(thread + round, x)));
      CHECK(sum(pending[which]).item<double>() == (which + 1) * total);
      CHECK(shared(ones({1 + thread + round})).item<int>() == 2 * (1 + thread + round));
      CHECK(shared(large).item<double>() == 2 * total);
    }
  });
}

TEST_CASE("threads that each use all of the engine get the same bits as one alone") {
  const Tensor x = digits({500, 300});
  std::array<std::vector<Tensor>, 6> results;
  on_threads(results.size(), [&](int thread) { results[thread] = use_everything(x); });
  const std::vector<Tensor> expected = use_everything(x);
  for (const std::vector<Tensor>& result : results) {
    CHECK(std::ranges::equal(result, expected, have_same_bits));
  }
}

TEST_CASE("a pool of 64 threads is right, and its size may change while others evaluate") {
  const ThreadCount threads(64);
  const Tensor x = digits({1000, 300});
  const double total = sum(x).item<double>();
  on_threads(4, [&](int thread) {
    for (int round = 0; round < 40; ++round) {
      if (thread == 0 && round % 8 == 7) {
        set_thread_count(round % 16 == 7 ? 3 : 64);
      }
      CHECK(sum(x * round).item<double>() == total * round);
    }
  });
}

TEST_CASE("writers to separate parts of one array keep each other's expressions right") {
  constexpr int writers = 6;
  std::vector<double> memory(writers * 200UL);
  for (const Tensor& whole : {zeros({writers, 200}).copy(), view(memory, {writers, 200})}) {
    const Tensor everything_before = whole + 1;
    on_threads(writers, [&](int writer) {
      Tensor row = whole(writer);
      for (int round = 0; round < 300; ++round) {
        const Tensor before = row * 2;
        const Tensor total_before = sum(row);
        row += 1;
        CHECK(before(round % 200).item<int>() == 2 * round);
        CHECK(total_before.item<int>() == 200 * round);
      }
    });
    CHECK(all(whole == 300).item<bool>());
    CHECK(all(everything_before == 1).item<bool>());
  }
}

TEST_CASE("threads may extend one long pending chain, and drop it in any order") {
  for (int round = 0; round < 10; ++round) {
    Tensor trunk = zeros({16}).copy();
    for (int step = 0; step < 120; ++step) {
      trunk = trunk + 1;
    }
    std::vector<Tensor> branches(6, trunk);
    trunk = Tensor();
    on_threads(6, [&](int thread) {
      Tensor branch = std::move(branches[thread]);
      for (int step = 0; step < 200; ++step) {
        branch = branch + 1;
      }
      CHECK((thread % 2 == 0 || branch(3).item<int>() == 320));
    });
  }
}

TEST_CASE("cached calls go on while another thread compiles") {
  const Tensor x = digits({100});
  const auto cached = compile([](const Tensor& a) { return a + 1; });
  const auto use_caches = [&] { eval(cached(x) * 2); };
  use_caches();
  Tensor slow = x;
  for (int step = 0; step < 40; ++step) {
    slow = sin(slow) + log(x + step);
  }

  std::atomic<bool> is_compiled = false;
  std::atomic<int> calls = 0;
  std::jthread caller([&] {
    for (; !is_compiled; ++calls) {
      use_caches();
    }
  });
  while (calls == 0) {
    std::this_thread::yield();
  }
  const int before = calls;
  CHECK(count([&] { eval(slow); }).compilations == 1);
  const int during = calls - before;
  is_compiled = true;
  CHECK(during > 100);
}

TEST_CASE("an idle pool uses no CPU") {
  using namespace std::chrono_literals;
  const ThreadCount threads(8);
  eval(sqrt(digits({1000, 1000})));
  // A worker that has not been scheduled yet still has its spin to do.
  bool was_idle = false;
  for (int attempt = 0; attempt < 20 && !was_idle; ++attempt) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(100ms);
    was_idle = std::clock() - before < CLOCKS_PER_SEC / 2000;
  }
  CHECK(was_idle);
}
