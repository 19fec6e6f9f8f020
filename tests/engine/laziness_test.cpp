#include <algorithm>
#include <thread>

#include "support.hpp"

// Laziness changes when work is done, never the answer.
namespace frit::testing {
namespace {

Tensor counting(std::int64_t size) {
  return arange(size, float64).copy();
}

/// Borrows `size` ones, which live for as long as `lifetime` has not expired.
Tensor watched_ones(std::int64_t size, std::weak_ptr<const void>& lifetime) {
  const auto memory = std::make_shared<Numbers>(size, 1.0);
  lifetime = memory;
  return view({.first = memory->data(), .shape = {size}, .writable = true, .owner = memory});
}

TEST_CASE("errors of shape and dtype are thrown where the expression is written") {
  const Tensor x = ones({2, 3});
  CHECK_ERROR(x + ones({4}), "(2, 3) and (4,)");
  CHECK_ERROR(x & x, "float64");
  CHECK_ERROR(sum(x, 2), "axis 2");
  CHECK_ERROR(reshape(x, {4, -1}), "(4, -1)");
  CHECK_ERROR(x(2), "2");
  CHECK_ERROR(max(zeros({0})), "max");
  CHECK_ERROR(zeros({-1}), "negative");
  CHECK_ERROR(ones({3}, uint8) + 300, "300");
  CHECK_ERROR(x.assign(ones({3, 2})), "(3, 2)");
  CHECK_ERROR(ones({3}, int32) += 0.5, "float64");
  CHECK_ERROR(x(0) += x, "(2, 3)");
  CHECK_FALSE(x.is_evaluated());
}

TEST_CASE("a fault is raised at evaluation, and only for elements that are computed") {
  const Tensor powers = pow(2, array({3, -1, 4}));
  for (int attempt = 0; attempt < 3; ++attempt) {
    CHECK(numbers(powers(slice(_, _, 2)) + 0) == Numbers{8, 16});
    CHECK_ERROR(eval(powers), "negative");
  }
}

TEST_CASE("a failed assignment leaves its destination as it was") {
  for (const int size : {5, 300'000}) {
    const Tensor exponents = ones({size}, int64);
    exponents(-1) = -1;
    const Tensor destination = full({size}, 7).copy();
    CHECK_ERROR(destination.assign(pow(destination, exponents)), "negative");
    CHECK(all(destination == 7).item<bool>());
  }
}

TEST_CASE("an expression that would fail does not stop a write to its operand") {
  const Tensor exponents = array({-1, 2});
  const Tensor doomed = pow(2, exponents);
  exponents.assign(1);
  CHECK(numbers(exponents) == Numbers{1, 1});
  CHECK_ERROR(eval(doomed), "negative");
}

TEST_CASE("an expression owns its operands, and lets go of them once it is evaluated") {
  std::weak_ptr<const void> lifetime;
  const Tensor y = watched_ones(4, lifetime)(slice(1, _)) * 3;
  CHECK_FALSE(lifetime.expired());
  CHECK(numbers(y) == Numbers{3, 3, 3});
  CHECK(lifetime.expired());
}

TEST_CASE("an expression sees the values that its operands had when it was written") {
  for (Tensor x : {counting(4), arange(4.0)}) {
    const Tensor doubled = x * 2;
    const Tensor total = sum(x(slice(2, _)));
    const Tensor outer = x(all, newaxis) * x;
    x += 1;
    const Tensor later = x * 2;
    x(0) = 50;
    const Tensor last = doubled + x;
    x.data<double>()[1] = 60;
    CHECK(numbers(doubled) == Numbers{0, 2, 4, 6});
    CHECK(total.item<double>() == 5);
    CHECK(numbers(outer(3)) == Numbers{0, 3, 6, 9});
    CHECK(numbers(later) == Numbers{2, 4, 6, 8});
    CHECK(numbers(last) == Numbers{50, 4, 7, 10});
    CHECK(numbers(x) == Numbers{50, 60, 3, 4});
  }
}

TEST_CASE("a write to a pending result changes neither its operands nor its readers") {
  const Tensor x = counting(3);
  Tensor y = +x;
  const Tensor z = y * 2;
  y += 10;
  CHECK(numbers(x) == Numbers{0, 1, 2});
  CHECK(numbers(y) == Numbers{10, 11, 12});
  CHECK(numbers(z) == Numbers{0, 2, 4});
}

TEST_CASE("handles and slices share memory, and assigning a handle rebinds it") {
  const Tensor a = zeros({4});
  Tensor b = a(slice(1, _));
  b += 1;
  [](Tensor u) { u(slice(_, _, 3)) = 5; }(a);
  CHECK(numbers(a) == Numbers{5, 1, 1, 5});
  b = ones({2});
  b *= 9;
  CHECK(numbers(a) == Numbers{5, 1, 1, 5});

  Tensor total = sum(a);
  const Tensor earlier = total;
  total += 1;
  CHECK(earlier.item<double>() == 12);
}

TEST_CASE("writes are right under any overlap") {
  using Pick = Tensor (*)(const Tensor&);
  const std::vector<std::pair<Pick, Pick>> cases{
      {[](auto& m) { return m(slice(1, _)); }, [](auto& m) { return m(slice(_, -1)); }},
      {[](auto& m) { return m(all, slice(_, -1)); }, [](auto& m) { return m(all, slice(1, _)); }},
      {[](auto& m) { return m; }, [](auto& m) { return flip(m); }},
      {[](auto& m) { return m; }, [](auto& m) { return m + transpose(m); }},
      {[](auto& m) { return m; }, [](auto& m) { return m - m(1); }},
      {[](auto& m) { return m; }, [](auto& m) { return m - max(m, 0); }},
      {[](auto& m) { return m; }, [](auto& m) { return m - max(m, 1, keepdims); }},
      {[](auto& m) { return m(all, 2); }, [](auto& m) { return m(1); }},
  };
  for (const std::int64_t side : {3, 500}) {
    for (const auto& [destination, value] : cases) {
      const Tensor original = reshape(counting(side * side), {side, side});
      const Tensor expected = original.copy();
      destination(expected).assign(value(original));

      const Tensor owned = original.copy();
      destination(owned).assign(value(owned));
      CHECK(have_same_bits(owned, expected));

      Numbers memory = numbers(original);
      destination(view(memory, {side, side})).assign(value(view(memory, {side, side})));
      CHECK((memory == numbers(expected)));
    }
  }
}

TEST_CASE("writes are in place, and copy only what they must") {
  Tensor m = uniform({200, 300});
  const void* address = m.raw_data();
  const Counters cost = count([&] {
    m += 1;
    m.assign(m * m - 2);
    m(3) = m(4) * 2;
    m -= m(0);
  });
  CHECK(cost.kernels == 4);
  CHECK(cost.temporary_bytes == 0);
  CHECK(m.raw_data() == address);
}

TEST_CASE("a write through one view of some memory spares the readers of another") {
  Numbers memory{1, 2, 3, 4};
  const Tensor tail = view(memory.data() + 2, {2}) * 10;
  view(memory).assign(0);
  CHECK(numbers(tail) == Numbers{30, 40});

  const Tensor owner = counting(3);
  const Tensor doubled = owner * 2;
  view(const_cast<double*>(owner.data<const double>()), {3}).assign(7);
  const Tensor borrowed = view(owner.data<const double>(), {3}) + 1;
  owner.assign(0);
  CHECK(numbers(doubled) == Numbers{0, 2, 4});
  CHECK(numbers(borrowed) == Numbers{8, 8, 8});
}

TEST_CASE("const memory and broadcasts cannot be written") {
  const Numbers memory{1, 2};
  Tensor x = view(memory);
  CHECK_ERROR(x += 1, "read-only");
  CHECK_ERROR(flip(x)(0) = 1, "read-only");
  CHECK_ERROR(x.data<double>(), "read-only");
  CHECK_ERROR(broadcast_to(counting(2), {3, 2}).assign(0), "read-only");
  (x + 0).assign(5);
  CHECK(memory == Numbers{1, 2});
}

TEST_CASE("borrowed memory is read at evaluation, and a write evaluates") {
  Numbers chunk(1000, 1);
  const Tensor late = sum(view(chunk));
  for (Tensor total : {zeros({}), sum(zeros({1}))}) {
    for (int round = 1; round <= 100; ++round) {
      std::ranges::fill(chunk, round);
      total += sum(view(chunk));
    }
    CHECK(total.item<double>() == 5'050'000);
  }
  CHECK(late.item<double>() == 100'000);
}

TEST_CASE("a loop that never asks for a value compiles few kernels and frees old arrays") {
  std::weak_ptr<const void> lifetime;
  Tensor u = watched_ones(5000, lifetime);
  const auto steps = [&](int number) {
    for (int step = 0; step < number; ++step) {
      u = (u + u) * 0.5 + step % 2;
    }
  };
  steps(500);
  CHECK(lifetime.expired());
  CHECK(count([&] { steps(5000); }).compilations <= 3);
  CHECK(all(u == 2751).item<bool>());
}

TEST_CASE("a loop that looks at each step, or writes in place, does the same work at each") {
  Tensor u = uniform({5000});
  const auto steps = [&](int number) {
    for (int step = 0; step < number; ++step) {
      u = u * 0.99 + 1e-3 * step;
      eval(max(u));
    }
    for (int step = 0; step < number; ++step) {
      u(slice(1, -1)) = (u(slice(2, _)) + u(slice(_, -2))) / 2 + 1e-3 * step;
    }
  };
  const Counters cost = count([&] { steps(1000); });
  CHECK(cost.compilations < 12);
  CHECK(cost.kernels < 2.1 * 2000);
}

TEST_CASE("threads may evaluate expressions that share pending operands") {
  const Tensor shared = arange(100'000) * 2;
  std::vector<std::int64_t> totals(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(totals.size());
    for (std::int64_t& total : totals) {
      threads.emplace_back([&shared, result = &total] {
        for (int round = 0; round < 20; ++round) {
          *result += max(shared + round).item<std::int64_t>();
        }
      });
    }
  }
  CHECK(std::ranges::count(totals, 20 * 199'998 + 190) == 4);
}

TEST_CASE("typed access follows strides, checks its type, and keeps the memory alive") {
  const auto corner = transpose(reshape(arange(6, int32), {2, 3})).elements<const int, 2>();
  CHECK(corner(2, 0) == 2);
  CHECK(corner(0, 1) == 3);

  const Tensor x = zeros({2, 2}, float32);
  flip(x).elements<float, 2>()(0, 1) = 1.5F;
  CHECK(numbers(x) == Numbers{0, 0, 1.5, 0});
  CHECK(x(1, 0).item<int>() == 1);
  CHECK_ERROR(x.data<double>(), "float32");
  CHECK_ERROR((x.elements<float, 3>()), "3");
  CHECK_ERROR(x.item(), "(2, 2)");
}

}  // namespace
}  // namespace frit::testing
