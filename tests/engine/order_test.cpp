#include <algorithm>
#include <limits>
#include <numeric>

#include "support.hpp"

namespace frit::testing {
namespace {

TEST_CASE("one long lane is sorted alike on any number of threads") {
  const Tensor spread = uniform({300'007}, float64, -1e6, 1e6);
  for (const Tensor& x :
       {spread, floor(spread / 5e5), maximum(spread, 9.9e5), 1 + spread * 1e-18}) {
    const Numbers values = numbers(x);
    Numbers sorted = values;
    std::ranges::sort(sorted);
    std::vector<std::int64_t> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::int64_t position) { return values[position]; });

    for (const int threads : {1, 2, 3, 16}) {
      const ThreadCount setting(threads);
      CHECK(numbers(sort(x)) == sorted);
      CHECK(argsort(x).to_vector<std::int64_t>() == order);
    }
  }
}

TEST_CASE("short lanes of every length are sorted") {
  for (int length = 1; length <= 515; ++length) {
    std::vector<std::int32_t> rows =
        uniform({131, length}, int32, -99, 99, length).to_vector<std::int32_t>();
    const auto sorted = sort(view(rows, {131, length})).to_vector<std::int32_t>();
    for (auto row = rows.begin(); row != rows.end(); row += length) {
      std::sort(row, row + length);
    }
    CHECK(sorted == rows);
  }
}

TEST_CASE_TEMPLATE("short lanes of other widths are sorted, up to the greatest key", Key,
                   std::int16_t, std::int64_t) {
  for (const int length : {2, 7, 9, 33, 127, 257, 512}) {
    std::vector<Key> rows =
        uniform({71, length}, dtype_of<Key>, -9999, 9999, length).template to_vector<Key>();
    rows[1] = std::numeric_limits<Key>::max();
    const auto sorted = sort(view(rows, {71, length})).template to_vector<Key>();
    for (auto row = rows.begin(); row != rows.end(); row += length) {
      std::sort(row, row + length);
    }
    CHECK(sorted == rows);
  }
}

TEST_CASE("bfloat16 is sorted, with NaN last in either direction") {
  const Tensor x = astype(array({1.5, std::nan(""), -3.0, 256.0}), bfloat16);
  CHECK(numbers(sort(x)(slice(_, 3))) == Numbers{-3, 1.5, 256});
  CHECK(numbers(sort(x, 0, {.descending = true})(slice(_, 3))) == Numbers{256, 1.5, -3});
}

TEST_CASE("a sort is lazy, and sees the values that it was given") {
  Tensor x = array({3.0, 1.0, 2.0});
  Tensor sorted;
  CHECK(count([&] { sorted = sort(x); }).kernels == 0);
  x *= -1;
  CHECK(numbers(sorted) == Numbers{1, 2, 3});
}

TEST_CASE("sorts and quantiles work inside a compiled function") {
  const auto summary = [](Tensor x) {
    return nanmedian(x, 1) + quantile(x, 0.3, 1) + sort(x)(all, 2) + argsort(x)(all, 0);
  };
  const auto compiled = compile(summary);
  for (const unsigned seed : {1, 2}) {
    const Tensor x = uniform({20, 30}, float64, 0, 1, seed);
    CHECK(have_same_bits(compiled(x), summary(x)));
  }
}

TEST_CASE("a quantile keeps the q that it was given") {
  double share = 0.5;
  const Tensor middle = quantile(arange(2001), view(&share, {}));
  share = -1e9;
  CHECK(middle.item<double>() == 1000);
}

TEST_CASE("unique_all describes each distinct value") {
  const auto [values, indices, inverse, counts] = unique_all(array({7, 3, 7, 7, 5}));
  CHECK(numbers(values) == Numbers{3, 5, 7});
  CHECK(numbers(indices) == Numbers{1, 4, 0});
  CHECK(numbers(inverse) == Numbers{2, 0, 2, 2, 1});
  CHECK(numbers(counts) == Numbers{1, 1, 3});
}

}  // namespace
}  // namespace frit::testing
