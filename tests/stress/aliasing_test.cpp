#include "oracle.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

TEST_CASE("borrowed views may overlap in any way, as inputs and destination") {
  using Bytes = std::vector<std::uint8_t>;
  struct Layout {
    DType dtype;
    std::int64_t first_byte;
    Dims strides;
  };
  std::mt19937 generator(1);
  const auto below = [&](std::int64_t bound) { return static_cast<int>(generator() % bound); };
  const auto combine = [](const Tensor& a, const Tensor& b) { return a * 3 + b; };
  const auto compiled = compile(combine);

  for (int round = 0; round < 240; ++round) {
    CAPTURE(round);
    const Shape shape = round % 4 == 0 ? Shape{70, 70} : Shape{3, 21};
    const auto random_layout = [&] {
      const std::array<Dims, 5> strides{Dims{shape[1], 1}, Dims{shape[1], 1}, Dims{1, shape[0]},
                                        Dims{-shape[1], -1}, Dims{2 * shape[1], 2}};
      Layout layout{below(4) == 0 ? int16 : int32, 0, strides[below(strides.size())]};
      const int shift = below(2) == 0 ? below(3) : below(shape.product());
      layout.first_byte =
          (shift - ir::span_of(shape, layout.strides, 0).low) * itemsize(layout.dtype);
      return layout;
    };
    const auto over = [&](Bytes& memory, const Layout& layout) {
      return view({&memory[layout.first_byte], layout.dtype, shape, layout.strides, true});
    };
    Bytes memory(shape.product() * 16);
    std::ranges::generate(memory, [&] { return below(256); });
    const std::array layouts{random_layout(), random_layout(), random_layout()};

    // The oracle reads one copy and writes another.
    Bytes original = memory;
    Bytes expected = memory;
    over(expected, layouts[0])
        .assign(engine::interpret(combine(over(original, layouts[1]), over(original, layouts[2]))));

    const Tensor bystander = round % 3 == 0 ? ~over(memory, layouts[1]) : Tensor();
    if (round % 5 == 0) {
      compiled.into(over(memory, layouts[0]), over(memory, layouts[1]), over(memory, layouts[2]));
    } else {
      over(memory, layouts[0]) = combine(over(memory, layouts[1]), over(memory, layouts[2]));
    }
    REQUIRE(memory == expected);
    REQUIRE((round % 3 != 0 || have_same_bits(bystander, ~over(original, layouts[1]))));
  }
}

TEST_CASE("each of many waiting expressions keeps the values that it saw") {
  constexpr int size = 3000;
  std::mt19937 generator(2);
  const auto below = [&](int bound) { return static_cast<int>(generator() % bound); };
  for (const bool is_borrowed : {true, false}) {
    std::vector<int> memory(size);
    const Tensor own = zeros({size}, int32).copy();
    std::vector<int> expected(size);
    const auto range = [&](int first, int length) {
      return is_borrowed ? view(&memory[first], {length}) : own(slice(first, first + length));
    };
    std::vector<std::pair<Tensor, std::vector<int>>> waiting;
    for (int round = 1; round < 3000; ++round) {
      const int length = 1 + below(1 << below(7));
      const int first = below(size - length);
      if (round % 100 < 70) {
        waiting.emplace_back(+range(first, length),
                             std::vector(&expected[first], &expected[first + length]));
      } else {
        range(first, length).assign(round);
        std::fill_n(&expected[first], length, round);
        waiting.erase(waiting.begin() + below(static_cast<int>(waiting.size())));
      }
    }
    for (const auto& [expression, values] : waiting) {
      REQUIRE(expression.to_vector<int>() == values);
    }
  }
}

TEST_CASE("a view that overlaps itself can be read, and not written") {
  std::vector<int> memory{1, 2, 3, 4};
  const Tensor windows = view(memory.data(), {3, 2}, Dims{1, 1});
  CHECK_ERROR(windows.assign(0), "read-only");
  view(memory)(slice(1, _)) = sum(windows, 1);
  CHECK(memory == std::vector{1, 3, 5, 7});
}

TEST_CASE("borrowed memory need not be aligned, even where stores bypass the cache") {
  const TinyCaches caches(true);
  const Tensor x = digits({20'000});
  std::vector<std::byte> memory(x.nbytes() + 64);
  for (const int shift : {1, 4, 8, 20}) {
    const Tensor unaligned = view({&memory[shift], float64, x.shape(), {}, true});
    unaligned.assign(x + 1);
    CHECK(have_same_bits(unaligned - 1, x));
    CHECK(have_same_bits(sort(unaligned) - 1, sort(x)));
    CHECK(have_same_bits(argmax(unaligned), argmax(x)));
    CHECK(have_same_bits(take(unaligned, flatnonzero(unaligned)) - 1, x));
  }
}

TEST_CASE("an expression outlives its operands' handles, and their owner goes with its last use") {
  std::weak_ptr<const void> owner;
  const Tensor expression = [&] {
    const auto memory = std::make_shared<std::vector<double>>(100'000, 2.0);
    owner = memory;
    const Tensor borrowed = view({memory->data(), float64, {100'000}, {}, false, memory});
    const Tensor own = full({100'000}, 3.0).copy();
    return sum(borrowed(slice(_, _, 2)) * own(slice(50'000, _)));
  }();
  // It would get the memory of `own`, if that had been freed.
  const Tensor squatter = zeros({100'000}).copy();
  CHECK(!owner.expired());
  CHECK(expression.item<double>() == 300'000);
  CHECK(owner.expired());
}

TEST_CASE("an owner's destructor may use the engine") {
  const std::array<double, 4> memory{1, 2, 3, 4};
  double total = 0;
  const auto at_release = [&](const void* /*memory*/) { total = sum(arange(5) * 2).item<int>(); };
  Tensor borrowed = view({memory.data(), float64, {4}, {}, false, {memory.data(), at_release}});
  const Tensor doubled = std::move(borrowed) * 2;
  eval(doubled);
  CHECK(total == 20);
}

TEST_CASE("a small output may also feed a larger one") {
  for (const Shape& shape : {Shape{5, 7}, Shape{300, 3}, Shape{200, 300}}) {
    const Tensor x = digits(shape);
    for (const Axes& axes : {Axes(0), Axes(1), Axes()}) {
      const Tensor small = sum(x, axes, keepdims) + 1;
      const Tensor slice_of_input = x(slice(_, 1)) * 2;
      const std::array outputs{small, x * small + slice_of_input, slice_of_input};
      std::vector<Tensor> expected;
      std::ranges::transform(outputs, std::back_inserter(expected), engine::interpret);
      eval(outputs);
      CHECK(std::ranges::equal(outputs, expected, have_same_bits));
    }
  }
}
