#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/core/evaluate.hpp"
#include "support.hpp"

// What evaluation costs, by counts: kernels, temporaries and compilations.
namespace frit::testing {
namespace {

Tensor softmax_of(const Tensor& x) {
  const Tensor e = exp(x - max(x, -1, keepdims));
  return e / sum(e, -1, keepdims);
}

/// Evaluates the tensors together, and checks them against the reference interpreter.
Counters checked_cost(const std::vector<Tensor>& outputs) {
  std::vector<Tensor> expected;
  std::ranges::transform(outputs, std::back_inserter(expected), engine::interpret);
  const Counters cost = count([&] { eval(outputs); });
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    CHECK(max(abs(outputs[output] - expected[output])).item<double>() <=
          1e-5 * max(abs(expected[output])).item<double>());
  }
  return cost;
}

bool is_one_pass(const std::vector<Tensor>& outputs, std::int64_t most_temporary_bytes = 0) {
  const Counters cost = checked_cost(outputs);
  return cost.kernels == 1 && cost.temporary_bytes <= most_temporary_bytes;
}

/// The compilations that `work(1)` to `work(last)` cause, after `work(0)`.
std::int64_t recompilations(int last, const std::function<Tensor(int)>& work) {
  eval(work(0));
  const Counters before = counters();
  for (int round = 1; round <= last; ++round) {
    eval(work(round));
  }
  return (counters() - before).compilations;
}

TEST_CASE("nothing runs until a value is needed, and then only once") {
  const Tensor x = uniform({100});
  Tensor y;
  CHECK(count([&] { y = softmax_of(x)(slice(1, _)); }).kernels == 0);
  CHECK_FALSE(y.is_evaluated());
  CHECK(count([&] { eval(y); }).kernels == 1);
  CHECK(count([&] { eval(y); }).kernels == 0);
}

TEST_CASE("softmax and layer norm along the last axis are one kernel with no temporary") {
  for (const Shape& shape : {Shape{64, 1000}, Shape{4, 30, 257}, Shape{3000, 10}, Shape{2, 3}}) {
    CAPTURE(to_string(shape));
    const Tensor x = uniform(shape, float32, -3, 3);
    const Tensor gain = uniform({shape.back()}, float32);
    CHECK(is_one_pass({softmax_of(x)}));
    CHECK(is_one_pass({(x - mean(x, -1, keepdims)) / sqrt(var(x, -1, keepdims) + 1e-5) * gain}));
  }
}

TEST_CASE("min, max and mean of one array are one pass") {
  const Tensor x = uniform({300, 400});
  for (const Axes& axes : {Axes{}, Axes{0}, Axes{1}}) {
    CHECK(is_one_pass({min(x, axes), max(x, axes), mean(x, axes)}, x.nbytes() / 8));
  }
}

TEST_CASE("a reduction over rows with gaps may stand beside one over as many elements") {
  for (const std::int64_t rows : {15, 20, 300}) {
    const Tensor block = uniform({rows, 200})(all, slice(_, 100));
    checked_cost({sum(block) + sum(uniform({rows}))});
    checked_cost({max(block), var(uniform({rows}))});
  }
}

TEST_CASE("several outputs share a pass") {
  const Tensor x = uniform({100, 300});
  const Tensor e = exp(x);
  CHECK(is_one_pass({e + 1, e * x, sum(e, 1)}));
}

TEST_CASE("views fuse into their readers") {
  const Tensor x = uniform({120, 120});
  CHECK(is_one_pass({transpose(x * 2) + x}));
  CHECK(is_one_pass({flip(x + 1, 1)(slice(_, _, 2)) * x(0)}));
  CHECK(is_one_pass({sum(reshape(x * x, {120, 4, 30}), 2)}));
  CHECK(is_one_pass({x(all, 0, newaxis) * (x(1) + 1)}));
  CHECK(count([&] { eval(transpose(reshape(x, {60, 240}))(slice(3, _))); }).kernels == 0);
}

TEST_CASE("all pairs are reduced without a quadratic temporary") {
  const Tensor x = uniform({300});
  CHECK(is_one_pass({min(abs(x(all, newaxis) - 2 * x), 1)}));
}

TEST_CASE("materialize ends fusion, and explain says so without running anything") {
  const Tensor x = uniform({5000});
  const Tensor y = materialize(exp(x)) + 1;
  std::string text;
  const Counters explaining = count([&] { text = explain(y); });
  CHECK(explaining.kernels + explaining.compilations == 0);
  CHECK(text.starts_with("2 kernels, 1 temporary buffer\n"));
  CHECK(text.c_str() == doctest::Contains("temporary0: 5000 x float64: "));
  CHECK(explain(y, {.ir = true}).c_str() == doctest::Contains("= exp(%0)"));
  CHECK(explain(y, {.llvm = true}).c_str() == doctest::Contains(" x double>"));
  CHECK(explain(y, {.assembly = true}).c_str() == doctest::Contains("ret"));

  const Counters cost = checked_cost({y});
  CHECK(cost.kernels == 2);
  CHECK(cost.temporary_bytes == x.nbytes());
  CHECK(explain(y).starts_with("0 kernels"));
}

TEST_CASE("new data, a new large extent, a new offset or a new float compiles nothing") {
  const Tensor x = uniform({300, 1000}, float32);
  const Tensor flat = ravel(x);
  const auto fresh = [](int seed) { return uniform({20, 300}, float32, 0, 1, seed); };
  CHECK(recompilations(3, [&](int round) { return softmax_of(fresh(round)); }) == 0);
  CHECK(recompilations(9, [&](int round) { return softmax_of(x(slice(_, 200 + round))); }) == 0);
  CHECK(recompilations(9, [&](int round) { return exp(flat(slice(_, 9001 << round))); }) == 0);
  CHECK(recompilations(9, [&](int round) { return sum(flat(slice(_, 200'001 + round))); }) == 0);
  CHECK(recompilations(20, [&](int round) { return x(round) - x(2 * round + 100); }) == 0);
  CHECK(recompilations(20, [&](int round) { return x * (0.5 * round) + 1.0 / (round + 1); }) == 0);
}

TEST_CASE("a new structure does compile, and many divisors compile a bounded number of kernels") {
  const Tensor x = arange(-5000, 5000, 1, int16).copy();
  const std::int64_t compilations = recompilations(60, [&](int round) {
    Tensor quotient = floor_divide(x, round + 3) ^ x;
    eval(quotient);
    CHECK(quotient(-1).item<int>() == ((4999 / (round + 3)) ^ 4999));
    return quotient;
  });
  CHECK(compilations > 0);
  CHECK(compilations <= 5);
}

TEST_CASE("of the numbers beside small integers, only those that vary stop being constants") {
  const Tensor x = uniform({5000}, uint8, 0, 256);
  const auto program = [&](int round) { return floor_divide(astype(x, int64) + round, 8); };
  CHECK(recompilations(60, program) <= 4);
  CHECK(explain(program(61)).find("right_shift") != std::string::npos);
}

TEST_CASE("results have the same bits at any thread count and address") {
  const Tensor x = uniform({700, 901}, float32, -1, 1);
  const auto results = [](const Tensor& a) {
    std::vector outputs{sum(a),    sum(a, 0),   sum(a, 1),     var(a),           var(a, 0),
                        argmax(a), mean(a * a), softmax_of(a), prod(1 + a / 999)};
    eval(outputs);
    return outputs;
  };
  const std::vector<Tensor> expected = results(x);
  for (const int threads : {1, 2, 3, 7}) {
    const ThreadCount setting(threads);
    const Tensor shifted =
        reshape(empty({x.size() + threads}, float32)(slice(threads, _)), x.shape());
    shifted.assign(x);
    CHECK(std::ranges::equal(results(shifted), expected, have_same_bits));
  }
}

/// The largest relative errors of float32 sums and variances of the rows of a matrix, or of a view
/// of one, against two passes in long double.
std::pair<double, double> errors_along_rows(const Tensor& x) {
  const auto elements = x.elements<const float, 2>();
  const Numbers sums = numbers(sum(x, 1));
  const Numbers variances = numbers(var(x, 1));
  std::pair<double, double> worst;
  for (std::int64_t row = 0; row < x.shape(0); ++row) {
    long double total = 0;
    long double squares = 0;
    for (std::int64_t column = 0; column < x.shape(1); ++column) {
      total += elements(row, column);
    }
    for (std::int64_t column = 0; column < x.shape(1); ++column) {
      const long double deviation = elements(row, column) - total / x.shape(1);
      squares += deviation * deviation;
    }
    worst = {std::max<double>(worst.first, std::abs(sums[row] / total - 1)),
             std::max<double>(worst.second, std::abs(variances[row] * x.shape(1) / squares - 1))};
  }
  return worst;
}

TEST_CASE("sums and variances are accurate along every axis, even far from zero") {
  constexpr double rounding = 0x1p-24;
  for (const double center : {0.0, 10'000.0}) {
    const Tensor values = uniform({1'200'000}, float32, center, center + 1);
    for (const std::int64_t rows : {1, 3, 40, 1000, 100'000}) {
      for (const Tensor& x : {reshape(values, {rows, -1}), transpose(reshape(values, {-1, rows})),
                              reshape(values, {rows, -1})(all, slice(_, _, -2))}) {
        INFO(center, " ", to_string(x.shape()), " ", to_string(x.strides()));
        const auto [of_sum, of_variance] = errors_along_rows(x);
        CHECK(of_sum < 6 * rounding);
        CHECK(of_variance < 12 * rounding);
      }
    }
  }
}

TEST_CASE("a sum over the middle axis does not drift") {
  const Tensor tenths = full({2, 200'000, 5}, 0.1, float32).copy();
  CHECK(max(abs(sum(tenths, 1) - 20'000)).item<double>() < 0.01);
  CHECK(max(abs(sum(tenths, {0, 1}) - 40'000)).item<double>() < 0.02);
  CHECK(sum(ones({5000}, float16)).item<double>() == 5000);
}

}  // namespace
}  // namespace frit::testing
