#include <cmath>

#include "engine/core/plan_cache.hpp"
#include "engine/core/recent.hpp"
#include "support.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

/// The short ones, and seeded ones at every scale.
std::vector<std::int64_t> extents_up_to(std::int64_t most) {
  std::vector<std::int64_t> extents;
  for (std::int64_t extent = 1; extent <= 140; ++extent) {
    extents.push_back(extent);
  }
  std::mt19937_64 generator(5);
  std::uniform_real_distribution<double> exponent(7, std::log2(most));
  for (int draw = 0; draw < 200; ++draw) {
    extents.push_back(static_cast<std::int64_t>(std::exp2(exponent(generator))));
  }
  return extents;
}

/// The compilations in calling `function` on a float32 tensor of the shape at many extents.
template <class Function>
std::int64_t compilations(const Function& function, const Shape& shape, std::int64_t most) {
  const std::vector<float> memory(most * -shape.product(), 1);
  return count([&] {
           for (const std::int64_t extent : extents_up_to(most)) {
             Shape actual = shape;
             std::ranges::replace(actual, varying, extent);
             function(view(memory.data(), actual));
           }
         })
      .compilations;
}

}  // namespace

TEST_CASE("a prepared function compiles at no extent") {
  const auto check = [](const auto& function, const Shape& shape, std::int64_t most) {
    CAPTURE(to_string(shape));
    engine::forget_plans();
    CHECK(count([&] { function.prepare({{float32, shape}}, most); }).kernels == 0);
    CHECK(compilations(function, shape, most) == 0);
  };
  const auto softmax_rows = compile([](Tensor x) { return softmax(std::move(x), -1); });
  check(compile([](Tensor x) { return x * 2 + 1; }), {varying}, 1 << 20);
  check(compile([](Tensor x) { return x - mean(x); }), {varying}, 1 << 20);
  check(compile([](Tensor x) { return cumsum(std::move(x)); }), {varying}, 1 << 20);
  check(compile([](Tensor x) { return sum(std::move(x), 0); }), {varying, 3}, 1 << 18);
  check(softmax_rows, {varying, 100}, 1 << 13);
  check(softmax_rows, {8, varying}, 1 << 17);
  check(compile("where(x > 1, log(x), 0) + arange(len(x))", {"x"}), {varying}, 1 << 18);
  check(compile("sum(x[1:] * x[:-1])", {"x"}), {varying}, 1 << 18);

  engine::forget_plans();
  CHECK(compilations(softmax_rows, {varying, 99}, 1 << 13) > 1);
}

TEST_CASE("preparing changes no bit of a result") {
  const Formula formula = compile("var(x) * scale", {"x", "scale"});
  const Tensor x = uniform({5000}, float32);
  engine::forget_plans();
  const Tensor cold = formula(x, scalar(3.0f));
  engine::forget_plans();
  CHECK(formula.prepare({{float32, {varying}}, {float32, {}}}, 10'000));
  Tensor warm;
  CHECK(count([&] { warm = formula(x, scalar(3.0f)); }).compilations == 0);
  CHECK(have_same_bits(cold, warm));
}

TEST_CASE("prepare reports what it cannot do") {
  CHECK(!compile("x[x > 0]", {"x"}).prepare({{float32, {varying}}}, 10));
  CHECK_ERROR(compile("x & 1", {"x"}).prepare({{float32, {varying}}}, 10), "float32");
  CHECK_ERROR(compile("x", {"x"}).prepare({{float32, {varying}}}, 0), "greatest extent");
  CHECK_ERROR(compile("x", {"x"}).prepare({{float32, {-2}}}), "negative");
}

TEST_CASE("a pinned entry outlasts any number of others") {
  engine::Recent<std::map, int, int> cache(4);
  const auto fill = [&] {
    for (int key = 1; key < 100; ++key) {
      cache.insert(key, key);
    }
  };
  auto pin = cache.pin(0, 7);
  cache.insert(0, 7);
  fill();
  CHECK(cache.find(0) == 7);
  CHECK(!cache.find(1));
  pin.reset();
  fill();
  CHECK(!cache.find(0));
}
