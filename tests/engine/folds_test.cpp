#include <tuple>

#include "support.hpp"

namespace frit::testing {
namespace {

Tensor plus(Tensor a, Tensor b) {
  return std::move(a) + std::move(b);
}

Tensor soft_maximum(const Tensor& x, double sharpness) {
  return reduce({.combine =
                     [=](Tensor a, Tensor b) {
                       return log(exp(sharpness * a) + exp(sharpness * b)) / sharpness;
                     }},
                x, 1);
}

TEST_CASE("a fresh lambda with a new parameter compiles nothing") {
  const Tensor x = uniform({40, 300});
  const auto smooth = [&](double rate) {
    return recur({.step = [rate](Tensor last, Tensor next) { return last + rate * (next - last); }},
                 x);
  };
  eval(soft_maximum(x, 2.5));
  eval(smooth(0.3));
  const Tensor sharper = soft_maximum(x, 7);
  const Tensor slower = smooth(0.125);
  CHECK(count([&] {
          eval(sharper);
          eval(slower);
        }).compilations == 0);
  CHECK(allclose(sharper, logsumexp(7 * x, 1) / 7));
  CHECK(have_same_bits(slower(1), x(0) + 0.125 * (x(1) - x(0))));
}

TEST_CASE("folds that differ do not share a kernel") {
  const Tensor x = array({2, 3, 4});
  CHECK(reduce({.combine = plus}, x).item<int>() == 9);
  CHECK(reduce({.combine = [](Tensor a, Tensor b) { return a * b; }}, x).item<int>() == 24);
  CHECK(reduce({.combine = [](Tensor a, const Tensor&) { return a; }}, x).item<int>() == 2);
  CHECK(reduce({.combine = [](const Tensor&, Tensor b) { return b; }}, x).item<int>() == 4);
}

TEST_CASE("several results come from one fused pass") {
  const Tensor x = uniform({50, 200}, float32);
  const Fold bounds{.map = [](Tensor value) { return std::pair{value, value}; },
                    .combine = [](Tensor a, Tensor b, Tensor c,
                                  Tensor d) { return std::tuple{minimum(a, c), maximum(b, d)}; },
                    .commutative = true};
  const auto results = reduce<2>(bounds, x * 2, 1, keepdims);
  const Counters done = count([&] { eval(results); });
  CHECK(done.kernels == 1);
  CHECK(done.temporary_bytes == 0);
  CHECK(have_same_bits(results[0], min(x * 2, 1, keepdims)));
  CHECK(have_same_bits(results[1], max(x * 2, 1, keepdims)));
  CHECK_ERROR(reduce(bounds, x), "reduce<2>");
}

TEST_CASE("parts are given the index and the count by type") {
  const Fold fold{.map = [](const ElementIndex& index, Tensor x) { return x * index; },
                  .combine = plus,
                  .finish = [](Tensor total, ElementCount count) { return total / count; }};
  CHECK(numbers(scan(fold, array({5.0, 4.0, 2.0, 8.0}))) == Numbers{0, 1, 2, 8});
  CHECK_ERROR(reduce(fold, {ones({3}), ones({3})}), "map must take 2 tensors, and takes 1");
}

TEST_CASE("an ordered fold gives the same bits on any number of threads") {
  const Tensor x = uniform({300'000}, float32);
  const auto run = [&](int threads) {
    const ThreadCount limit(threads);
    return (scan({.combine = plus}, x) - reduce({.combine = plus}, x)).copy();
  };
  CHECK(have_same_bits(run(1), run(3)));
}

TEST_CASE("a fold in a compiled function can capture its traced values") {
  const auto smooth = compile([](Tensor x, Tensor rates) {
    const Tensor rate = mean(rates);
    return recur({.step = [&](Tensor last, Tensor next) { return rate * last + next; }}, x);
  });
  CHECK(numbers(smooth(ones({3}), array({1.0, 3.0}))) == Numbers{1, 3, 7});
  CHECK(numbers(smooth(ones({3}), array({3.0, 3.0}))) == Numbers{1, 4, 13});
}

TEST_CASE("a fold sees what a captured tensor held when it was written") {
  Tensor rates = array({5.0, 2.0});
  const Tensor result =
      recur({.step = [&](Tensor last, Tensor next) { return rates(1) * last + next; }}, ones({3}));
  rates += 10;
  CHECK(numbers(result) == Numbers{1, 3, 7});
}

TEST_CASE("statistics of rows are one kernel without buffers") {
  const Tensor x = uniform({64, 500}, float32);
  const Tensor y = uniform({48, 500}, float32, 0, 1, 2);
  for (const Tensor& result :
       {nanmean(x, 1), nanvar(x, 1), nanargmax(x, 1), logsumexp(x, 1), log_softmax(x, 1),
        skew(x, 1), entropy(x, 1), first_index(x > 0.9, 1), cdist(x, y), cumsum(exp(x), 1)}) {
    const Counters done = count([&] { eval(result); });
    CHECK(done.kernels == 1);
    CHECK(done.temporary_bytes == 0);
  }
  for (const Metric metric : {Metric::cosine, Metric::jaccard, Metric::hamming}) {
    CHECK(count([&] { eval(cdist(x, y, metric)); }).temporary_bytes < 4 * x.nbytes());
    CHECK(count([&] { eval(pdist(x, metric)); }).temporary_bytes < 4 * x.nbytes());
  }
}

TEST_CASE("a reduction refuses options that it has no use for") {
  const Tensor x = ones({3});
  CHECK_ERROR(mean(x, 0, {.initial = 1}), "mean takes no initial");
  CHECK_ERROR(argmax(x, 0, {.where = x > 0}), "argmax takes no where");
  CHECK_ERROR(median(x, 0, {.where = x > 0}), "median takes no where");
  CHECK_ERROR(ptp(x, 0, {.dtype = float32}), "ptp takes no dtype");
  CHECK_ERROR(reduce(Op::sqrt, x), "two operands");
}

}  // namespace
}  // namespace frit::testing
