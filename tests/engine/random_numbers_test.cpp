#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>

#include "engine/random/threefry.hpp"
#include "support.hpp"

namespace frit::testing {
namespace {

using engine::threefry;
using engine::WordPair;
using random::Generator;

constexpr std::int64_t samples = 200'000;

/// Kolmogorov and Smirnov's test, at a level of 0.001.
bool follows(const Tensor& x, const std::function<double(double)>& distribution) {
  Numbers values = numbers(x);
  std::ranges::sort(values);
  const auto size = static_cast<double>(values.size());
  double distance = 0;
  for (double rank = 0.5; const double value : values) {
    if (!std::isfinite(value)) {
      return false;
    }
    distance = std::max(distance, std::abs(distribution(value) - rank++ / size));
  }
  return distance * std::sqrt(size) < 1.95;
}

/// Pearson's test that the values are positions with these probabilities, at about that level.
bool has_frequencies(const Tensor& x, const Numbers& probabilities) {
  Numbers counts(probabilities.size());
  for (const std::int64_t value : x.to_vector<std::int64_t>()) {
    ++counts.at(value);
  }
  double statistic = 0;
  for (std::size_t value = 0; value < counts.size(); ++value) {
    const double expected = probabilities[value] * static_cast<double>(x.size());
    statistic += counts[value] == expected ? 0 : std::pow(counts[value] - expected, 2) / expected;
  }
  const auto freedom = static_cast<double>(counts.size() - 1);
  return statistic < freedom + 3.1 * std::sqrt(2 * freedom) + 6;
}

bool is_even(const Tensor& x, int values) {
  return has_frequencies(x, Numbers(values, 1.0 / values));
}

double normal_distribution(double x) {
  return std::erfc(-x / std::numbers::sqrt2) / 2;
}

TEST_CASE("threefry gives the known answers of the Random123 library") {
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  CHECK(threefry({0, 0}, {0, 0}) == WordPair{0xf167b032c3b480bd, 0xe91f9fee4b7a6fb5});
  CHECK(threefry({ones, ones}, {ones, ones}) == WordPair{0xccdec5c917a874b1, 0x4df53abca26ceb01});
  CHECK(threefry({0xa4093822299f31d0, 0x082efa98ec4e6c89},
                 {0x243f6a8885a308d3, 0x13198a2e03707344}) ==
        WordPair{0xc3aac71561042993, 0x3fe7ae8801aff316});
}

TEST_CASE("threefry gives the same words in a kernel") {
  const WordPair key{0xa4093822299f31d0, 7};
  for (const Shape& shape : {Shape{}, Shape{3, 5}, Shape{1025}, Shape{3001, 3}}) {
    const auto [first, second] = threefry(key, 9, shape);
    std::vector<std::uint64_t> expected;
    for (std::int64_t position = 0; position < shape.product(); ++position) {
      const WordPair pair = threefry(key, {static_cast<std::uint64_t>(position), 9});
      expected.push_back(pair[0] - 3 * pair[1]);
    }
    CHECK(((first - 3 * second).to_vector<std::uint64_t>() == expected));
  }
}

TEST_CASE("a draw depends on the seed and its number, and not on when it is computed") {
  Generator generator(5);
  const Tensor first = generator.standard_normal({samples});
  const Tensor second = generator.standard_normal({samples});
  const Tensor part = second(slice(7, 99, 3)).copy();
  const ThreadCount threads(3);
  CHECK(have_same_bits(second, Generator(5, 0, 1).standard_normal({samples})));
  CHECK(have_same_bits(part, second(slice(7, 99, 3))));
  CHECK(have_same_bits(first(slice(_, 10)), random::default_rng(5).standard_normal({10})));

  random::seed(5);
  CHECK(have_same_bits(random::randn({samples}), first));
  CHECK(have_same_bits(random::rand({4}), Generator(5, 0, 1).random({4})));
  CHECK(have_same_bits(random::randint(0, 9, 4), Generator(5, 0, 2).integers(0, 9, 4)));
  CHECK_FALSE(have_same_bits(random::default_rng().random(), random::default_rng().random()));
}

TEST_CASE("a Monte Carlo estimate allocates no array, and a new seed or draw compiles nothing") {
  const auto estimate_pi = [](Generator& generator) {
    const Tensor x = generator.uniform(-1, 1, 4'000'000);
    const Tensor y = generator.random({4'000'000});
    const double estimate = 4 * mean(x * x + y * y < 1).item<double>();
    CHECK_FALSE((x.is_evaluated() || y.is_evaluated()));
    return estimate;
  };
  for (int seed = 0; seed < 6; ++seed) {
    Generator generator(seed, 0, seed);
    const Counters cost =
        count([&] { CHECK(std::abs(estimate_pi(generator) - std::numbers::pi) < 0.003); });
    CHECK(cost.kernels == 1);
    CHECK(cost.temporary_bytes < 100'000);  // the tasks' partial sums
    CHECK((seed == 0 || cost.compilations == 0));
  }
}

TEST_CASE("continuous draws follow their distributions") {
  Generator generator(1);
  for (const DType dtype : {float32, float64}) {
    const Tensor unit = generator.random({samples}, dtype);
    CHECK(unit.dtype() == dtype);
    CHECK(follows(unit, [](double x) { return x; }));
    CHECK(all((unit >= 0) & (unit < 1)).item<bool>());
    CHECK(follows(generator.standard_normal({samples}, dtype), normal_distribution));
    CHECK(follows(generator.standard_exponential({samples}, dtype),
                  [](double x) { return -std::expm1(-x); }));
    // 253 are expected.
    const Tensor tail = count_nonzero(abs(generator.standard_normal({4'000'000}, dtype)) > 4);
    CHECK(std::abs(tail.item<int>() - 253) < 55);
  }
  CHECK(follows(generator.uniform(-2, 6, samples), [](double x) { return (x + 2) / 8; }));
  CHECK(follows(generator.exponential(3, samples), [](double x) { return -std::expm1(-x / 3); }));
  CHECK(follows(generator.normal(array({0, 5}), array({1, 2}), Shape{samples, 2})(all, 1),
                [](double x) { return normal_distribution((x - 5) / 2); }));
  CHECK(follows(generator.lognormal(1, 2, samples),
                [](double x) { return normal_distribution((std::log(x) - 1) / 2); }));
  CHECK_FALSE(follows(generator.normal(0.02, 1, samples), normal_distribution));
}

TEST_CASE("neighbouring elements, draws, seeds and streams are independent") {
  const auto digits = [](Generator generator) { return generator.integers(0, 16, samples); };
  const Tensor x = digits(Generator(0));
  CHECK(is_even(16 * x(slice(0, _, 2)) + x(slice(1, _, 2)), 256));
  for (const Generator& other : {Generator(1), Generator(0, 1), Generator(0, 0, 1)}) {
    CHECK(is_even(16 * x + digits(other), 256));
  }
}

TEST_CASE("integers are even over any range") {
  Generator generator(2);
  CHECK(is_even(generator.integers(-3, 4, samples) + 3, 7));
  CHECK(is_even(generator.integers(0, 2, samples, bool_), 2));
  CHECK(is_even(astype(generator.integers(-128, 127, samples, int8, true), uint8), 256));
  CHECK(is_even(generator.integers(array({0, 10}), array({3, 15}), Shape{samples, 2})(all, 1) - 10,
                5));
  // Scaling a single word to this range would make every third value twice as likely.
  const Tensor wide = generator.integers(0, std::uint64_t{3} << 62, samples, uint64);
  CHECK(is_even(wide % 3, 3));
  CHECK(is_even(wide >> 60, 12));
  const Tensor full = generator.integers(INT64_MIN, INT64_MAX, samples, int64, true);
  CHECK(is_even((full >> 60) + 8, 16));
  CHECK(is_even(full & 15, 16));
}

TEST_CASE("a wide integer is the whole part of 96 bits times the range") {
  constexpr std::uint64_t range = 0xd2b7'4407'b1ce'6e93;
  std::vector<std::uint64_t> expected;
  for (std::uint64_t position = 0; position < 2000; ++position) {
    const auto [high, low] = threefry({3, 0}, {position, 0});
    expected.push_back((__uint128_t{high} * range + (__uint128_t{low >> 32} * range >> 32)) >> 64);
  }
  CHECK((Generator(3).integers(0, range, 2000, uint64).to_vector<std::uint64_t>() == expected));
}

TEST_CASE("every order is as likely as any other") {
  Generator generator(4);
  std::map<Numbers, int> orders;
  std::vector<int> seen;
  for (int round = 0; round < 2400; ++round) {
    const Numbers order = numbers(generator.permutation(4));
    seen.push_back(orders.try_emplace(order, static_cast<int>(orders.size())).first->second);
  }
  CHECK(orders.size() == 24);
  CHECK(is_even(view(seen), 24));

  Numbers large = numbers(generator.permutation(samples));
  CHECK(is_even(view(large)(slice(_, 5000)) * 10 / samples, 10));
  std::ranges::sort(large);
  CHECK((large == numbers(arange(samples))));
}

TEST_CASE("choice follows its probabilities") {
  Generator generator(6);
  const Numbers p{0, 0.5, 0.125, 0, 0.375, 0};
  CHECK(has_frequencies(generator.choice(6, {samples}, {.p = view(p)}), p));
  CHECK(is_even(generator.choice(arange(5, 10), {samples}) - 5, 5));

  std::vector<int> firsts;
  for (int round = 0; round < 1000; ++round) {
    const Numbers picked = numbers(generator.choice(6, {3}, {.replace = false, .p = view(p)}));
    REQUIRE(std::ranges::is_permutation(picked, Numbers{1, 2, 4}));
    firsts.push_back(static_cast<int>(picked[0]));
  }
  CHECK(has_frequencies(view(firsts), p));
}

TEST_CASE("a few of very many are chosen as the start of a permutation would be") {
  CHECK(have_same_bits(Generator(7).choice(samples, {5000}, {.replace = false}),
                       Generator(7).permutation(samples)(slice(_, 5000))));
  const Tensor few = Generator(7).choice(std::int64_t{1} << 50, {5000}, {.replace = false});
  CHECK(is_even(few >> 47, 8));
}

}  // namespace
}  // namespace frit::testing
