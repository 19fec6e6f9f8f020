#include <algorithm>
#include <atomic>
#include <sstream>

#include <frit/language.hpp>

#include "stopping.hpp"
#include "support.hpp"

namespace frit::testing {
namespace {

/// Whether the work ends in `Interrupted`, when it is stopped at this report of progress.
template <class Work>
bool stops_at(int report, const Work& work) {
  return stops_when([report, seen = 0](Progress) mutable { return ++seen == report; }, work);
}

/// The most tasks in any one job of the work, which is stopped at the first of more than `enough`.
template <class Work>
std::int64_t most_tasks(std::int64_t enough, const Work& work) {
  const std::stop_source source;
  std::int64_t most = 0;
  const Watch watch(source.get_token(), [&](Progress progress) {
    most = std::max(most, progress.total);
    if (most > enough) {
      source.request_stop();
    }
  });
  CHECK_THROWS_AS(work(), Interrupted);
  return most;
}

TEST_CASE("an interrupted expression can be evaluated again") {
  const ThreadCount one(1);
  const Tensor x = uniform({1 << 20});
  const Tensor y = exp(x) + 1;
  CHECK(stops_at(3, [&] { eval(y); }));
  CHECK(!y.is_evaluated());
  CHECK(have_same_bits(y, exp(x) + 1));
}

TEST_CASE("work that would take hours is cut into short tasks") {
  constexpr std::int64_t million = 1'000'000;
  const Tensor line = arange(million, float64);
  for (const int threads : {1, 2}) {
    const ThreadCount count(threads);
    for (const Tensor& y :
         {sum(sin(arange(million * million, float64))), sum(sin(line(all, newaxis) - line), 1),
          sum(sin(line(all, newaxis) - line)),
          sum(sin(reshape(arange(million * million, float64), {100, -1})), 1)}) {
      CHECK(most_tasks(5000, [&] { eval(y); }) > 5000);
    }
  }
}

TEST_CASE("a loop that cannot be cut stops from within, and is right if it does not") {
  const Tensor line = arange(std::int64_t{1} << 40);
  CHECK(stops_at(3, [&] { histogram(line % 7, 7, {.range = {{0, 7}}}); }));
  CHECK(stops_at(3, [&] { eval(sum(arange(std::int64_t{1} << 48) % 7)); }));

  constexpr std::int64_t each = 60'000'000;
  int reports = 0;
  const Watch watch({}, [&](Progress progress) { reports += progress.total == 0 ? 1 : 0; });
  const Tensor counts = bincount(arange(7 * each) % 7);
  CHECK(counts.to_vector<std::int64_t>() == std::vector(7, each));
  CHECK(reports > 0);
}

TEST_CASE("a long sort on one thread goes in buckets, and gives the same order") {
  const ThreadCount one(1);
  const Tensor x = uniform({9'000'000}, float32);
  const Tensor sorted = sort(x);
  const std::stop_source source;
  bool has_two_buckets = false;
  {
    const Watch watch(source.get_token(),
                      [&](Progress progress) { has_two_buckets |= progress.total == 2; });
    eval(sorted);
  }
  CHECK(has_two_buckets);
  CHECK(have_same_bits(sorted, sort(x)));
}

TEST_CASE("a matrix product stops between its tiles") {
  const ThreadCount one(1);
  const Tensor a = uniform({512, 512});
  CHECK(stops_at(2, [&] { eval(matmul(a, a)); }));
}

TEST_CASE("an assignment is done wholly or not at all, wherever it is stopped") {
  const ThreadCount one(1);
  const Tensor original = uniform({1 << 18});
  const auto check_each_stop = [&](const auto& assign) {
    Tensor expected = original.copy();
    assign(expected);
    for (int report = 1; report < 400; report += 1 + report / 4) {
      Tensor x = original.copy();
      eval(x);
      const Tensor reader = x * 2;
      const bool is_stopped = stops_at(report, [&] { assign(x); });
      CHECK(have_same_bits(x, is_stopped ? original : expected));
      CHECK(have_same_bits(reader, original * 2));
    }
  };
  check_each_stop([](Tensor& x) { x += 1; });
  check_each_stop([](Tensor& x) { x.assign(exp(flip(x))); });
  check_each_stop([](Tensor& x) { x(x > 0.5) = 0; });
}

TEST_CASE("a slow assignment is stopped midway, and undone") {
  const ThreadCount one(1);
  const Tensor whole = uniform({200'000});
  const Tensor original = whole.copy();
  const Tensor line = uniform({1'000'000});
  eval(whole, original, line);
  Tensor x = whole(slice(_, _, 2));
  const std::stop_source source;
  const double* first = whole.data<const double>();
  const double* last = first + whole.size() - 2;  // where a pass that goes backwards starts
  {
    const Watch watch(source.get_token(), [&, before = std::pair(*first, *last)](Progress) {
      if (std::pair(*first, *last) != before) {
        source.request_stop();
      }
    });
    CHECK_THROWS_AS(x += sum(abs(arange(100'000)(all, newaxis) - line), 1), Interrupted);
  }
  CHECK(have_same_bits(whole, original));
}

TEST_CASE("the language's loops and calls stop, and keep the variables") {
  std::ostringstream output;
  Interpreter interpreter(output);
  interpreter.run("x = arange(3)\nf = lambda n: n and f(n - 1) + f(n - 1)");
  for (const char* program :
       {"while True: pass", "for i in range(10**15): pass", "x = [0 for i in range(10**15) if 0]",
        "x = 0.5 in range(10**15)", "for i in range(5): x = x * f(90 * (i == 4) + 1) + x"}) {
    CHECK(stops_at(5, [&] { interpreter.run(program); }));
  }
  CHECK(numbers(interpreter.get("x")) == Numbers{0, 1, 2});
}

TEST_CASE("progress is that of the outermost job") {
  std::ostringstream output;
  std::vector<std::int64_t> steps;
  const Watch watch({}, [&](Progress progress) {
    CHECK(progress.total == 3);
    steps.push_back(progress.done);
  });
  Interpreter(output).run("for i in range(3):\n for j in range(2): pass");
  CHECK(steps == std::vector<std::int64_t>{0, 0, 0, 1, 1, 1, 2, 2, 2});
}

TEST_CASE("a watch covers inner watches and the workers, and ends with its scope") {
  const ThreadCount two(2);
  const std::stop_source source;
  {
    const Watch outer(source.get_token());
    const Watch inner({});
    std::atomic<int> arrived = 0;
    const auto wait_for_stop = [&](std::int64_t) {
      if (++arrived == thread_count()) {
        source.request_stop();
      }
      while (true) {
        Watch::check();
      }
    };
    CHECK_THROWS_AS(parallel_for({0, 2}, wait_for_stop), Interrupted);
  }
  CHECK(!Watch::can_stop());
  CHECK(numbers(arange(2) + 1) == Numbers{1, 2});
}

}  // namespace
}  // namespace frit::testing
