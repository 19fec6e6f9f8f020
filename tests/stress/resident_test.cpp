#include "process.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

/// How far the peak of resident memory over the last steps lies above that over the first ones, in
/// which the caches fill.
std::int64_t growth_over(int steps, int filling_steps, const std::function<void(int)>& step) {
  std::array<std::int64_t, 2> peaks{};
  for (int number = 0; number < steps; ++number) {
    step(number);
    if (number % (steps / 200) == 0) {
      std::int64_t& peak = peaks[number < filling_steps ? 0 : 1];
      peak = std::max(peak, resident_bytes());
    }
  }
  return peaks[1] - peaks[0];
}

}  // namespace

TEST_CASE("a million evaluations leave resident memory flat") {
  std::vector<float> memory(64, 1);
  const auto compiled = compile([](const Tensor& x) { return x * x; });
  Tensor total = zeros({64}, float32).copy();
  const auto evaluate = [&](int step) { total += compiled(view(memory) * (step % 2)); };
  CHECK(growth_over(1'000'000, 50'000, evaluate) < 1 << 20);
  CHECK(total(0).item<int>() == 500'000);
}

TEST_CASE("threads that come and go leave resident memory flat") {
  const ThreadCount threads(1);
  const Tensor x = digits({100, 2000});
  const auto evaluate = [&](int /*thread*/) { eval(exp(x) / sum(exp(x), 1, keepdims)); };
  CHECK(growth_over(1000, 100, [&](int /*step*/) { on_threads(1, evaluate); }) < 2 << 20);
}

TEST_CASE("20,000 distinct formulas leave resident memory flat, compiled code included") {
  const Tensor x = digits({4}, int64);
  // All have five steps, so that the later ones are no larger. Each kernel takes at least a page.
  const auto evaluate = [&](int step) { eval(formula(4096 + step, x)); };
  std::int64_t growth = 0;
  CHECK(count([&] { growth = growth_over(20'000, 6000, evaluate); }).compilations == 20'000);
  CHECK(growth < 4 << 20);
}
