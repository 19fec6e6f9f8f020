#include <algorithm>

#include "engine/order/lanes.hpp"
#include "stopping.hpp"
#include "support.hpp"

// The functions that are loops of C++, and not kernels, under a stop token and a memory limit.

namespace frit::testing {
namespace {

/// Whether the work is interrupted by a stop that is asked for from within such a loop. Those
/// report progress without a total, and kernels as short as these never do.
template <class Work>
bool stops_within_loop(const Work& work) {
  return stops_when([](Progress progress) { return progress.total == 0; }, work);
}

/// Checks that `too_few` bytes are refused, and that `enough` are enough time after time.
template <class Work>
void check_memory(std::int64_t too_few, std::int64_t enough, const Work& work) {
  {
    const MemoryLimit limit(too_few);
    CHECK_THROWS_AS(work(), OverMemoryLimit);
  }
  const MemoryLimit limit(enough);
  for (int turn = 0; turn < 4; ++turn) {
    CHECK_NOTHROW(work());
  }
}

constexpr std::int64_t size = 1 << 17;

TEST_CASE("long loops outside kernels can be stopped") {
  const Tensor line = uniform({size});
  const Tensor sorted = sort(line).copy();
  random::Generator generator(1);
  CHECK(stops_within_loop([&] { generator.permutation(size); }));
  CHECK(stops_within_loop([&] { generator.choice(size * size, {size}, {.replace = false}); }));
  CHECK(stops_within_loop([&] { repeat(line, ones({size}, int64)); }));
  CHECK(stops_within_loop([&] { repeat(ones({2}), array({size, size})); }));
  CHECK(stops_within_loop([&] { searchsorted(sorted, line); }));
  CHECK(stops_within_loop([&] { unstack(line); }));
  CHECK(stops_within_loop([&] { array_split(line, size); }));
  CHECK(stops_within_loop([&] { connected_components(reshape(line, {256, -1}) > 0.5); }));
  CHECK(stops_within_loop([&] { erode(ones({2, 2}), eye(512)); }));
  CHECK_FALSE(stops_within_loop([&] { eval(line + 1); }));
}

TEST_CASE("a sort of rows consults the watch more often, the longer its comparisons take") {
  const ThreadCount one(1);
  const auto reports_for = [](const Tensor& keys) {
    int reports = 0;
    const Watch watch({}, [&](Progress) { ++reports; });
    eval(lexsort(keys));
    return reports;
  };
  CHECK(reports_for(ones({64, 1024}).copy()) > reports_for(uniform({64, 1024})) + 4);
}

TEST_CASE("functions that build an expression for each term can be stopped") {
  const std::stop_source source;
  const Watch watch(source.get_token());
  source.request_stop();
  CHECK_THROWS_AS(polyval(ones({size * size}), zeros({0})), Interrupted);
  CHECK_THROWS_AS(diff(arange(size), 3), Interrupted);
}

TEST_CASE("an interrupted ufunc.at leaves its destination as it was") {
  const Tensor x = uniform({10}, float32);
  const Tensor original = x.copy();
  const Tensor wider = uniform({size}, float64);
  CHECK(stops_within_loop([&] { apply_at(Op::add, x(arange(size) % 10), wider); }));
  CHECK(have_same_bits(x, original));
}

TEST_CASE("a long part of a lane is sorted in place in tasks, if it could be stopped") {
  std::vector<std::int32_t> keys(2 * engine::keys_in_a_moment);
  std::ranges::generate(keys, [next = std::ssize(keys)]() mutable { return --next; });
  const std::stop_source source;
  bool has_tasks = false;
  const Watch watch(source.get_token(),
                    [&](Progress progress) { has_tasks |= progress.total > 1; });
  engine::sort_in_place<std::int32_t>(keys);
  CHECK(has_tasks);
  CHECK(array_equal(view(keys), arange(keys.size())));
}

TEST_CASE("tables that grow with the input count against a memory limit") {
  const ThreadCount one(1);
  const Tensor nothing = zeros({size}, bool_).copy();
  check_memory(size / 16, size / 4, [&] { flatnonzero(nothing); });
  check_memory(size, 40 * size, [&] { unstack(nothing(slice(_, size / 16))); });

  // The labels take 4 bytes for each pixel, and the runs 6.
  const Tensor stripes = broadcast_to(arange(512) % 2 == 0, {size / 512, 512}).copy();
  check_memory(8 * size, 20 * size, [&] { connected_components(stripes); });

  // The result takes 8 bytes for each choice.
  random::Generator generator(1);
  check_memory(3 * size, 20 * size,
               [&] { generator.choice(size * size, {size / 8}, {.replace = false}); });

  // The keys, the words, their selection and the result take 32 bytes, and the ties 16 more.
  const Tensor tied = ones({size}).copy();
  check_memory(42 * size, 100 * size, [&] { eval(argpartition(tied, size / 2)); });
}

}  // namespace
}  // namespace frit::testing
