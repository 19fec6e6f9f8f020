#include "support.hpp"

namespace frit::testing {
namespace {

TEST_CASE("a compiled function is traced once for each form of its arguments") {
  int traces = 0;
  const auto scaled = compile([&](Tensor x, Tensor gain) {
    ++traces;
    return std::move(x) * std::move(gain);
  });
  const Tensor x = array({1.0, 2.0, 3.0, 4.0});
  CHECK(numbers(scaled(x, x)) == Numbers{1, 4, 9, 16});
  CHECK(numbers(scaled(x + 1, x)) == Numbers{2, 6, 12, 20});
  CHECK(traces == 1);
  CHECK(numbers(scaled(flip(x), x)) == Numbers{4, 6, 6, 4});
  CHECK(numbers(scaled(x(slice(0, 2)), x(3))) == Numbers{4, 8});
  CHECK(numbers(scaled(x(slice(2, 4)), x(1))) == Numbers{6, 8});
  CHECK(scaled(astype(x, int8), astype(x, int8)).dtype() == int8);
  CHECK(scaled(zeros({0}), x(0)).shape() == Shape{0});
  CHECK(traces == 5);
}

TEST_CASE("a function that is traced once cannot draw random numbers") {
  random::Generator generator(1);
  const Tensor x = array({1.0, 2.0});
  const auto noisy = [&](const Tensor& a) { return a + generator.normal(); };
  CHECK_ERROR(compile(noisy)(x), "cannot be drawn");
  CHECK_ERROR(recur({.step = [&](const Tensor& a, const Tensor& b) { return noisy(a + b); }}, x, 0),
              "cannot be drawn");
  CHECK(have_same_bits(generator.random({3}), random::Generator(1).random({3})));
}

TEST_CASE("a compiled function searches what it captured at each call") {
  const Tensor flags = zeros({1000}, bool_).copy();
  const auto shifted = compile([&](const Tensor& x) { return x + first_index(flags); });
  const Tensor x = array({0.0});
  CHECK(numbers(shifted(x)) == Numbers{-1});
  flags(700) = true;
  CHECK(numbers(shifted(x)) == Numbers{700});
  CHECK(count([&] { eval(first_index(flags)); }).kernels == 0);
}

TEST_CASE("pdist can be compiled, in one band or several") {
  const auto distances = compile([](const Tensor& x) { return pdist(x); });
  for (const int rows : {5, 1500}) {
    const Tensor x = uniform({rows, 3});
    CHECK(allclose(distances(x), pdist(x)));
  }
}

TEST_CASE("a compiled function's results have memory of their own") {
  const auto several = compile([](const Tensor& x) {
    const Tensor doubled = x * 2;
    return std::tuple(x, doubled, doubled, flip(doubled), sum(x));
  });
  const Tensor x = array({1.0, 2.0});
  const auto [same, first, second, flipped, total] = several(x);
  same.assign(0);
  first.assign(0);
  CHECK(numbers(x) == Numbers{1, 2});
  CHECK(numbers(second) == Numbers{2, 4});
  CHECK(numbers(flipped) == Numbers{4, 2});
  CHECK(total.item().bits() == Scalar(3.0).bits());
}

TEST_CASE("a compiled function reads what it captured at each call, and may call another") {
  Tensor weights = ones({2}) * 3;
  const auto weigh = compile([&](Tensor x) { return std::move(x) * weights; });
  const auto twice = compile([&](const Tensor& x) { return weigh(weigh(x)); });
  const Tensor x = array({1.0, 2.0});
  CHECK(numbers(twice(x)) == Numbers{9, 18});
  weights += 1;
  CHECK(numbers(twice(x)) == Numbers{16, 32});
}

TEST_CASE("a compiled function is never stale, however it uses what it captured") {
  std::vector<double> memory(40);
  const Tensor own = zeros({40}).copy();
  const auto inner = compile([&](const Tensor& x) { return x + sum(own); });
  const std::vector<std::function<Tensor()>> uses{
      [&] { return sum(own.copy()); },
      [&] { return scalar(own(3).item<double>()); },
      [&] { return scalar(sum(view(memory)).item<double>()); },
      [&] { return sum(own(own > 0)); },
      [&] { return sum(concatenate(unstack(own(all, newaxis)))); },
      [&] { return max(bincount(astype(own, int32), own)); },
      [&] { return inner(scalar(0.0)); },
      [&] {
        Tensor doubled = own * 2;
        doubled(0) = 0;
        return sum(doubled) / 2;
      }};
  for (std::size_t use = 0; use < uses.size(); ++use) {
    CAPTURE(use);
    const auto shifted = compile([&](const Tensor& x) { return x + uses[use](); });
    for (const double value : {1.0, 2.0, 3.0}) {
      own(3) = memory[3] = value;
      CHECK(numbers(shifted(array({0.0}))) == Numbers{value});
    }
  }
}

TEST_CASE("a compiled function that only passes on what it captured is traced once") {
  const Tensor weights = uniform({40});
  int traces = 0;
  const auto weigh = compile([&](const Tensor& x) {
    ++traces;
    return sum(x * weights(slice(2, _))) + array({1.0, 2.0}).copy()(1).item<double>();
  });
  weigh(ones({38}).copy());
  weigh(ones({38}).copy());
  CHECK(traces == 1);
}

TEST_CASE("a traced value cannot be read, nor an argument assigned to") {
  const Tensor x = ones({2});
  CHECK_ERROR(compile([](const Tensor& a) { return sum(a) > 0 ? a : -a; })(x), "traced");
  CHECK_ERROR(compile([](Tensor a) { return a += 1; })(x), "cannot assign");
  Tensor leaked;
  compile([&](const Tensor& a) { return leaked = a + 1; })(x);
  CHECK_ERROR(eval(leaked * 2), "traced");
}

TEST_CASE("into writes to the caller's memory, whatever its layout or overlap") {
  const auto reversed = compile([](Tensor x) { return flip(std::move(x)) + 0.5; });
  Numbers memory{0, 0, 0, 0};
  const Tensor out = view(memory);
  const Tensor before = out - 1;
  const Tensor x = array({1.0, 2.0, 3.0, 4.0});
  const Counters cost = count([&] { reversed.into(out, x); });
  CHECK(memory == Numbers{4.5, 3.5, 2.5, 1.5});
  CHECK(cost.temporary_bytes == 0);
  CHECK(numbers(before) == Numbers{-1, -1, -1, -1});

  reversed.into(out, out);
  CHECK(memory == Numbers{2, 3, 4, 5});
  reversed.into(flip(out), x);
  CHECK(memory == Numbers{1.5, 2.5, 3.5, 4.5});
  const Tensor whole = zeros({2, 4}, int32);
  reversed.into(whole, x);
  CHECK(numbers(whole(1)) == Numbers{4, 3, 2, 1});
  CHECK_ERROR(reversed.into(zeros({3}), x), "(3,)");
  CHECK_ERROR(reversed.into(view(std::as_const(memory)), x), "read-only");
}

TEST_CASE("into takes several results, and stores nothing if the function fails") {
  const Tensor low = zeros({}, int32);
  const Tensor high = zeros({}, int32);
  const auto extremes = compile([](const Tensor& x) { return std::pair(min(x), max(pow(2, x))); });
  extremes.into(std::tie(low, high), array({3, 1, 4}));
  CHECK_ERROR(extremes.into(std::tie(low, high), array({3, -1, 5})), "negative");
  CHECK(low.item<int>() == 1);
  CHECK(high.item<int>() == 16);
  CHECK_ERROR(extremes.into(low, array({1})), "2 results");
}

TEST_CASE("a compiled function may assign to slices of its own tensors") {
  const auto step = [](const Tensor& u) {
    Tensor next = zeros_like(u);
    const Tensor before = next + 1;
    const Tensor inside = next(slice(1, -1), slice(1, -1));
    inside.assign(u(slice(2, _), slice(1, -1)) - u(slice(_, -2), slice(1, -1)));
    next(0) = u(-1);
    next(all, -1) = 7;
    next(slice(_, _, 2), slice(_, _, -1)) *= u(0);
    next(slice(1, _)) = next(slice(_, -1));
    transpose(next)(3) += sum(u, 1);
    Tensor row = empty({u.shape(1)}, u.dtype());
    row.assign(u(1));
    return std::tuple(next + before + row, inside * 2);
  };
  const auto compiled = compile(step);
  for (const Shape& shape : {Shape{6, 5}, Shape{80, 70}}) {
    const Tensor u = uniform(shape, int64, -50, 50);
    const auto [whole, inside] = compiled(u);
    const auto [expected_whole, expected_inside] = step(u);
    CHECK(have_same_bits(whole, expected_whole));
    CHECK(have_same_bits(inside, expected_inside));
  }
}

TEST_CASE("a compiled function leaves tensors from outside it alone") {
  Tensor total = ones({2});
  CHECK_ERROR(compile([&](const Tensor& a) { return total += a; })(ones({2})), "from outside");
  CHECK(numbers(total) == Numbers{1, 1});
}

}  // namespace
}  // namespace frit::testing
