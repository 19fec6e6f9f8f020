#include <algorithm>
#include <atomic>
#include <cmath>
#include <list>
#include <map>
#include <numeric>

#include "support.hpp"

namespace frit::testing {
namespace {

static_assert(std::ranges::random_access_range<Lane<const float>>);

template <class Test>
void at_each_thread_count(const Test& test) {
  for (const int threads : {1, 2, 5}) {
    CAPTURE(threads);
    const ThreadCount setting(threads);
    test();
  }
}

TEST_CASE("parallel_for visits each index once") {
  at_each_thread_count([] {
    for (const int size : {0, 1, 511, 513, 10'007}) {
      std::vector<int> visits(size);
      parallel_for({-5, size - 5}, [&](std::int64_t position) { ++visits.at(position + 5); });
      CHECK(std::ranges::count(visits, 1) == size);
    }
    parallel_for({9, 3}, [](std::int64_t) { FAIL("a backward interval is empty"); });
  });
}

TEST_CASE("blocks are no smaller than the grain") {
  std::atomic<int> blocks = 0;
  parallel_for_blocks({0, 1050, 100}, [&](std::int64_t begin, std::int64_t end) {
    blocks += end - begin >= 100 ? 1 : 1000;
  });
  CHECK(blocks == 10);
  CHECK_ERROR(parallel_for({0, 5, 0}, [](std::int64_t) {}), "grain");
  CHECK_ERROR(parallel_for({INT64_MIN, 5}, [](std::int64_t) {}), "too many");
}

TEST_CASE("parallel_for takes spans and containers") {
  at_each_thread_count([] {
    std::vector values{1, 2, 3, 4};
    parallel_for(values, [](int& value) { value *= 2; });
    parallel_for(std::span(values).last(2), [](int& value) { value += 1; });
    CHECK(values == std::vector{2, 4, 7, 9});

    std::list<std::string> words(1000, "a");
    parallel_for(words, [](std::string& word) { word += "b"; });
    CHECK(std::ranges::count(words, "ab") == 1000);

    std::map<int, int> squares{{2, 0}, {3, 0}};
    parallel_for(squares, [](auto& entry) { entry.second = entry.first * entry.first; });
    CHECK(squares == std::map<int, int>{{2, 4}, {3, 9}});
  });
}

TEST_CASE("parallel_reduce keeps the order, and gives the same bits at any thread count") {
  const auto total = [] {
    return parallel_reduce(
        {0, 100'000}, 0.0F, [](std::int64_t i) { return std::sin(static_cast<float>(i)); },
        std::plus());
  };
  const float first_total = total();
  const auto spell = [](std::int64_t i) { return std::to_string(i); };
  std::string expected = ">";
  for (int number = 0; number < 2000; ++number) {
    expected += spell(number);
  }
  at_each_thread_count([&] {
    CHECK(total() == first_total);
    CHECK(parallel_reduce({0, 2000}, std::string(">"), spell, std::plus()) == expected);
    CHECK(parallel_reduce({4, 4}, std::string(">"), spell, std::plus()) == ">");
  });
}

void count_leaves(TaskScope& scope, int depth, std::atomic<int>& leaves) {
  if (depth == 0) {
    ++leaves;
    return;
  }
  for (int branch = 0; branch < 2; ++branch) {
    scope.spawn([&scope, depth, &leaves] { count_leaves(scope, depth - 1, leaves); });
  }
}

TEST_CASE("a scope runs its tasks, and those that they spawn") {
  at_each_thread_count([] {
    std::atomic<int> leaves = 0;
    task_scope([&](TaskScope& scope) { count_leaves(scope, 10, leaves); });
    CHECK(leaves == 1024);
    task_scope([](TaskScope&) {});
  });
}

TEST_CASE("exceptions pass out through every construct") {
  at_each_thread_count([] {
    const auto reduce = [] {
      return parallel_reduce(
          {0, 100}, 0.0, [](std::int64_t i) { return ones({99})(i).item<double>(); }, std::plus());
    };
    const auto spawn_all = [&](TaskScope& scope) {
      scope.spawn([] {});
      scope.spawn([&] { parallel_for({0, 3}, [&](std::int64_t) { reduce(); }); });
    };
    CHECK_ERROR(reduce(), "99");
    CHECK_ERROR(task_scope(spawn_all), "99");
    CHECK_ERROR(task_scope([](TaskScope& scope) { scope.spawn(nullptr); }), "empty");
  });
}

TEST_CASE("the constructs nest, with tensors evaluated inside") {
  at_each_thread_count([] {
    const Tensor x = ones({300'000}, int32);
    std::atomic<std::int64_t> total = 0;
    parallel_for({0, 4}, [&](std::int64_t) {
      task_scope([&](TaskScope& scope) {
        scope.spawn([&] {
          total += parallel_reduce(
              {0, 4}, 0, [&](std::int64_t i) { return sum(x * i).item<int>(); }, std::plus());
        });
      });
    });
    CHECK(total == 4 * 6 * 300'000);
  });
}

TEST_CASE("tasks may update separate rows, or separate columns, of one tensor") {
  at_each_thread_count([] {
    const Tensor m = zeros({40, 40}).copy();
    for (int round = 0; round < 100; ++round) {
      parallel_for({0, 40}, [&](std::int64_t row) { m(row) += 1; });
      parallel_for({0, 40}, [&](std::int64_t column) { m(all, column) += 1; });
    }
    CHECK(count_nonzero(m != 200).item<int>() == 0);
  });
}

TEST_CASE("for_each_lane hands out each lane in place") {
  at_each_thread_count([] {
    const Tensor x = flip(uniform({5, 40, 7}, float32), 1)(all, all, slice(1, _, 2));
    const Tensor least = min(x, 1);
    const Tensor old_corner = +x(0, 0, 0);
    const float corner = x(0, 0, 0).item<float>();
    for_each_lane<float>(x, 1, [](Lane<float> lane) { std::sort(lane.begin(), lane.end()); });
    CHECK(all(x(all, slice(1, _)) >= x(all, slice(_, -1))).item<bool>());
    CHECK(have_same_bits(x(all, 0), least));
    CHECK(old_corner.item<float>() == corner);

    Numbers totals(4);
    for_each_lane<const int>(reshape(arange(12, int32), {2, 3, 2}), -2, [&](Lane<const int> lane) {
      totals.at(lane.number()) = std::accumulate(lane.begin(), lane.end(), 0);
    });
    CHECK(totals == Numbers{6, 9, 24, 27});
  });
}

TEST_CASE("for_each_lane checks its axis and dtype, and allows empty lanes") {
  std::atomic<int> lanes = 0;
  const auto tally = [&](auto lane) { lanes += lane.size() == 0 ? 1 : 1000; };
  for_each_lane<double>(zeros({3, 0}), 1, tally);
  for_each_lane<double>(zeros({3, 0}), 0, tally);
  CHECK(lanes == 3);
  CHECK_ERROR(for_each_lane<double>(zeros({3}), 1, tally), "axis 1");
  CHECK_ERROR(for_each_lane<float>(zeros({3}), 0, tally), "float64");
  CHECK_ERROR(for_each_lane<double>(broadcast_to(zeros({1}), {3}), 0, tally), "read-only");
}

}  // namespace
}  // namespace frit::testing
