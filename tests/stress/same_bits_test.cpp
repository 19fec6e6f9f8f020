#include "oracle.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

TEST_CASE("a sum has the same bits whatever was compiled before") {
  const Tensor bytes = uniform({100, 333}, uint8, 0, 256);
  const Tensor integers = uniform({100, 333}, int32, 0, 1e6);
  const Tensor weights = uniform({100, 333}, float32, -1, 1);
  const std::vector<std::function<Tensor(int)>> terms{
      [&](int number) { return astype(astype(bytes, int64) * number + 3, float32) * weights; },
      [&](int number) { return astype(astype(bytes, int64) % number, float32) * weights; },
      [&](int number) { return astype(floor_divide(integers, number), float32) * weights; },
      [&](int number) { return astype(astype(bytes, int32) >> number, float32) * weights; },
      [&](int number) { return astype(bytes, float32) / number * weights; }};
  const std::vector<std::function<Tensor(const Tensor&)>> totals{
      [](const Tensor& x) { return sum(x); }, [](const Tensor& x) { return sum(x, 1); },
      [](const Tensor& x) { return var(x, 1); }, [](const Tensor& x) { return cumsum(x, 1); }};

  for (std::size_t term = 0; term < terms.size(); ++term) {
    for (std::size_t total = 0; total < totals.size(); ++total) {
      for (const int number : {3, 23}) {
        INFO("term ", term, ", total ", total, ", number ", number);
        const auto result = [&](int given) { return totals[total](terms[term](given)).copy(); };
        engine::forget_plans();
        const Tensor when_first = result(number);
        engine::forget_plans();
        for (int other = 17; other < 23; ++other) {
          result(other);
        }
        CHECK(have_same_bits(result(number), when_first));
      }
    }
  }
}

TEST_CASE("a sum in a loop over its numbers compiles few kernels") {
  const Tensor x = uniform({10'000}, int32, 0, 1e6);
  const Counters work = count([&] {
    for (int divisor = 1; divisor <= 1000; ++divisor) {
      eval(sum(astype(x % divisor, float32)));
    }
  });
  CHECK(work.compilations < 30);
}

TEST_CASE("sums have the same bits at any address and thread count, and after any other extent") {
  const auto results = [](const Tensor& x) {
    const Tensor e = exp(x);
    return std::array{sum(x).copy(),
                      sum(x, 0).copy(),
                      var(x, 1).copy(),
                      cumsum(x).copy(),
                      blurred(sin(blurred(e))).copy(),
                      (e / sum(e, 1, keepdims)).copy()};
  };
  const Tensor x = uniform({700, 301}, float32, -1, 1);
  engine::forget_plans();
  const auto expected = results(x);
  for (const int shift : {1, 3, 8, 13}) {
    engine::forget_plans();
    results(uniform({650 + shift, 290 + shift}, float32));
    const ThreadCount threads(shift);
    const Tensor moved = reshape(empty({x.size() + shift}, float32)(slice(shift, _)), x.shape());
    moved.assign(x);
    CHECK(std::ranges::equal(results(moved), expected, have_same_bits));
  }
}
