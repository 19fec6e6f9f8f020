#include "process.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

/// Recursion over any of these graphs would need many times this.
constexpr std::size_t small_stack = 512 << 10;

}  // namespace

TEST_CASE("a chain of a million operations is built, evaluated and destroyed in linear work") {
  on_stack_of(small_stack, [] {
    constexpr int steps = 1'000'000;
    const Counters work = count([] {
      Tensor x = zeros({8}, int32);
      for (int step = 0; step < steps / 2; ++step) {
        x = 3 - (std::move(x) - 1);
        x = step % 2 == 0 ? x : flip(x);
      }
      CHECK(x(0).item<int>() == 0);
    });
    CHECK(work.kernels < steps / 50);
    CHECK(work.compilations < 10);
  });
}

TEST_CASE("a chain whose every link is kept takes linear work too") {
  on_stack_of(small_stack, [] {
    std::vector<Tensor> links{zeros({8}, int32)};
    const Counters work = count([&] {
      for (int step = 0; step < 100'000; ++step) {
        links.push_back(links.back() + 1);
      }
    });
    CHECK(links.back()(0).item<int>() == 100'000);
    CHECK(links[777](0).item<int>() == 777);
    CHECK(work.compilations < 10);
  });
}

TEST_CASE("a long chain in a compiled function is traced, run and destroyed without recursion") {
  on_stack_of(small_stack, [] {
    const auto count_up = compile([](Tensor x) {
      for (int step = 0; step < 100'000; ++step) {
        x = std::move(x) + 1;
      }
      return x;
    });
    CHECK(count_up(zeros({8}, int32))(0).item<int>() == 100'000);
  });
}

TEST_CASE("500 squarings of one shared node take linear work") {
  on_stack_of(small_stack, [] {
    constexpr std::uint64_t modulus = 1'000'003;
    const auto square_often = [](auto x) {
      for (int step = 0; step < 500; ++step) {
        x = x * x % modulus;
      }
      return x;
    };
    const Tensor x = full({8}, 3, uint64).copy();
    const std::uint64_t expected = square_often(std::uint64_t{3});
    CHECK(count([&] { CHECK(square_often(x)(0).item<std::uint64_t>() == expected); }).kernels < 50);
    CHECK(compile(square_often)(x)(0).item<std::uint64_t>() == expected);
  });
}

TEST_CASE("10,000 inputs are summed in turn, as a tree and as a stack") {
  on_stack_of(small_stack, [] {
    constexpr int inputs = 10'000;
    std::vector<std::array<double, 4>> memory(inputs);
    std::vector<Tensor> terms;
    for (int input = 0; input < inputs; ++input) {
      memory[input].fill(input);
      terms.push_back(view(memory[input]));
    }
    const Numbers expected(4, inputs * (inputs - 1.0) / 2);
    const Counters work = count([&] {
      Tensor total = zeros({4});
      for (const Tensor& term : terms) {
        total = total + term;
      }
      CHECK(numbers(total) == expected);
      CHECK(numbers(sum(stack(terms), 0)) == expected);
      for (std::size_t next = 0; next + 1 < terms.size(); next += 2) {
        terms.push_back(std::move(terms[next]) + std::move(terms[next + 1]));
      }
      CHECK(numbers(terms.back()) == expected);
    });
    CHECK(work.kernels < 2 * inputs);
    CHECK(work.compilations < 40);
  });
}

TEST_CASE("many expressions may wait on borrowed memory, and be evaluated together") {
  on_stack_of(small_stack, [] {
    constexpr int expressions = 200'000;
    std::vector<int> memory(expressions);
    std::vector<Tensor> waiting;
    waiting.reserve(expressions);
    for (int place = 0; place < expressions; ++place) {
      waiting.push_back(view(&memory[place], {1}) + place);
    }
    const Counters work = count([&] { eval(std::span(waiting).last(10'000)); });
    CHECK(work.compilations < 10);
    CHECK(waiting.back().item<int>() == expressions - 1);
  });
}

TEST_CASE("a write among many waiting expressions looks only at those that read its elements") {
  constexpr int elements = 200'000;
  std::vector<int> memory(elements, 1);
  const Tensor own = ones({elements}, int32).copy();
  for (const bool is_borrowed : {true, false}) {
    const auto from = [&](int place, int size) {
      return is_borrowed ? view(&memory[place], {size}) : own(slice(place, place + size));
    };
    std::vector<Tensor> waiting;
    waiting.reserve(elements / 2);
    for (int place = 0; place < elements / 2; ++place) {
      waiting.push_back(from(place, 1 + place % 9) * 2);
    }
    for (int place = elements - 1; place >= elements / 2 - 100; --place) {
      from(place, 1).assign(scalar(0));
    }
    from(3, 1).assign(0);
    waiting.erase(waiting.begin() + 20, waiting.end() - 200);
    CHECK(min(concatenate(waiting)).item<int>() == 2);
  }
}
