#include "support.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

template <class T>
concept CanBeIndexed = requires(T&& value) { std::forward<T>(value)(0); };

// Neither would do what it seems to: one would write to a copy, and the other read too late.
static_assert(CanBeIndexed<Tensor> && !CanBeIndexed<Selection>);
static_assert(std::is_convertible_v<Selection, Tensor> &&
              !std::is_convertible_v<Selection&, Tensor>);

}  // namespace

TEST_CASE("a selection reads a copy, and writes through") {
  const Tensor m = reshape(arange(6.0), {2, 3}).copy();
  const Tensor columns = array({2, 0, 2});

  Tensor picked = m(all, columns);
  picked += 1;
  CHECK(numbers(picked) == Numbers{3, 1, 3, 6, 4, 6});
  CHECK(numbers(m(1, columns(columns)) * 2) == Numbers{10, 10, 10});

  m(0, columns) += 10;
  CHECK(numbers(m) == Numbers{10, 1, 12, 3, 4, 5});
  apply_at(Op::add, m(1, columns), 10);
  CHECK(numbers(m) == Numbers{10, 1, 12, 13, 4, 25});
  m(m > 11) = 0;
  CHECK(numbers(m) == Numbers{10, 1, 0, 0, 4, 0});
  m(array({0, 1})) = m(array({1, 0}));
  CHECK(numbers(m) == Numbers{0, 4, 0, 10, 1, 0});
}

TEST_CASE("a write through an index that is out of range changes nothing") {
  const Tensor x = array({1.0, 2.0, 3.0});
  const Tensor places = array({0, 1, 3});
  CHECK_ERROR(x(places) = 9, "index 3");
  CHECK_ERROR(x(places) += 9, "index 3");
  CHECK_ERROR(apply_at(Op::add, x(places), 9), "index 3");
  CHECK_ERROR(apply_at(Op::negative, x(places)), "index 3");
  CHECK(numbers(x) == Numbers{1, 2, 3});
}

TEST_CASE("a number is written through a mask by one kernel, in place") {
  const Tensor x = uniform({100'000}, float32, -1, 1);
  const Counters used = count([&] {
    x(x < 0) *= -1;
    x(x > 0.5) = 0.5;
  });
  CHECK(used.kernels == 2);
  CHECK(used.temporary_bytes == 0);
  CHECK(all((x >= 0) & (x <= 0.5)));
}

TEST_CASE("gathers and searches fuse with their readers") {
  const Tensor table = linspace(0, 1, 1000).copy();
  const Tensor x = uniform({10'000});
  for (const Tensor& result : {take(table, astype(x * 999, int32)) * x, searchsorted(table, x) + 1,
                               interp(x, table, table) * 2}) {
    const Counters used = count([&] { eval(result); });
    CHECK(used.kernels == 1);
    CHECK(used.temporary_bytes == 0);
  }
}

TEST_CASE("a mask picks the same elements on any number of threads") {
  const Tensor x = uniform({700'001});
  Numbers expected = numbers(x);
  std::erase_if(expected, [](double value) { return value >= 0.4; });
  for (const int threads : {1, 3}) {
    const ThreadCount limit(threads);
    CHECK(numbers(x(x < 0.4)) == expected);
    CHECK(numbers(x(flatnonzero(x < 0.4))) == expected);
  }
}

TEST_CASE("any byte but zero is true in a borrowed mask") {
  const std::vector<std::uint8_t> bytes{0, 2, 0, 128, 255};
  const Tensor mask = view({.first = bytes.data(), .dtype = bool_, .shape = {5}});
  CHECK(numbers(flatnonzero(mask)) == Numbers{1, 3, 4});
}

TEST_CASE("joins fuse with their readers") {
  const Tensor u = uniform({300, 200}, float32);
  const auto windows = [](Tensor x) { return sliding_window_view(std::move(x), {3, 3}); };
  for (const Tensor& result :
       {roll(u, 1, 0) + roll(u, -1, 1) - 2 * u, concatenate({u * 2, u}, 1) + 1,
        pad(u, {{1, 2}, {3, 0}}, PadMode::reflect) * 2,
        max(windows(pad(u, 1, PadMode::edge)), {2, 3})}) {
    const Counters used = count([&] { eval(result); });
    CHECK(used.kernels == 1);
    CHECK(used.temporary_bytes == 0);
  }
}

TEST_CASE("joins and gathers can be compiled, and a size that depends on the data cannot") {
  const auto shifted = compile(
      [](Tensor x, Tensor places) { return pad(roll(std::move(x), 1), 1)(std::move(places)) + 0; });
  CHECK(numbers(shifted(array({1.0, 2.0, 3.0}), array({0, 1, 2}))) == Numbers{0, 3, 1});
  CHECK(numbers(shifted(array({4.0, 5.0, 6.0}), array({3, -1, 1}))) == Numbers{5, 0, 6});
  const auto positive = compile([](const Tensor& x) -> Tensor { return x(x > 0); });
  CHECK_ERROR(positive(array({1.0})), "compile");
}

TEST_CASE("a compiled search reads the table that it captured at each call") {
  Tensor table = arange(100).copy();
  const auto search = compile([&](Tensor x) { return searchsorted(table, x) + isin(x, table); });
  const Tensor x = full({10'000}, 50).copy();
  CHECK(numbers(search(x)) == Numbers(10'000, 51));
  table += 60;
  CHECK(numbers(search(x)) == Numbers(10'000, 0));
}
