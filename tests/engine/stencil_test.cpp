#include "engine/core/evaluate.hpp"
#include "support.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

Tensor life_step(const Tensor& cells) {
  Tensor around = -cells;
  for (const int down : {-1, 0, 1}) {
    for (const int right : {-1, 0, 1}) {
      around = std::move(around) + roll(roll(cells, down, 0), right, 1);
    }
  }
  return astype((around == 3) | ((cells == 1) & (around == 2)), int8);
}

}  // namespace

TEST_CASE("a chain of periodic stencils takes one kernel and one buffer for each step") {
  Tensor cells = uniform({70, 90}, int8, 0, 2);
  for (int step = 0; step < 4; ++step) {
    cells = life_step(cells);
  }
  const Tensor expected = engine::interpret(cells);
  const Counters cost = count([&] { eval(cells); });
  CHECK(cost.kernels == 4);
  CHECK(cost.temporary_bytes == 3 * cells.nbytes());
  CHECK(have_same_bits(cells, expected));
}

TEST_CASE("padding many axes does not take a loop for each combination of their edges") {
  const Tensor padded = pad(uniform({1, 1, 1, 1, 1, 1, 2}), 1, PadMode::edge);
  CHECK(std::ranges::count(explain(padded), '\n') < 200);
  const Tensor expected = engine::interpret(padded);
  CHECK(have_same_bits(padded, expected));
}

TEST_CASE("a reduction of row results is shared out, however few the rows") {
  const Tensor x = uniform({300, 2000});
  CHECK(explain(mean(max(x, 1))).find("on threads") != std::string::npos);
}

TEST_CASE("arithmetic on scalars runs no kernel") {
  const Tensor third = scalar(1.0F) / 3;
  CHECK(third.is_evaluated());
  CHECK(third.is_scalar());
  CHECK(third.item() == Scalar(1.0F / 3));
}

TEST_CASE("a large chain of stencils is one kernel with no buffer, at any thread count") {
  const auto smooth_twice = [](Tensor x) {
    for (int step = 0; step < 2; ++step) {
      x = sqrt(sum(sliding_window_view(pad(x, 1, PadMode::edge), {3, 3}), {2, 3}));
    }
    return x;
  };
  const Tensor image = uniform({1100, 701}, float64, 0, 1);
  const Tensor whole = [&] {
    Tensor x = image;
    for (int step = 0; step < 2; ++step) {
      x = sqrt(sum(sliding_window_view(pad(x, 1, PadMode::edge), {3, 3}), {2, 3})).copy();
    }
    return x;
  }();
  for (const int count_of_threads : {1, 3}) {
    const ThreadCount threads(count_of_threads);
    const Tensor result = smooth_twice(image);
    const Counters cost = count([&] { eval(result); });
    CHECK(cost.kernels == 1);
    CHECK(cost.temporary_bytes == 0);
    CHECK(have_same_bits(result, whole));
  }
}

TEST_CASE("a chain of stencils gives back its large windows") {
  const auto smooth = [](const Tensor& x) {
    return sqrt(sum(sliding_window_view(x, {3, 3}), {2, 3}));
  };
  const ThreadCount threads(2);
  const Tensor image = uniform({60, 50'000});
  constexpr std::int64_t most_bytes = 256 << 20;
  const MemoryLimit limit(most_bytes);
  CHECK(count([&] { eval(smooth(smooth(smooth(smooth(smooth(image)))))); }).temporary_bytes == 0);
  // Each thread may keep 4 MiB.
  CHECK_NOTHROW(empty({most_bytes - (9 << 20)}, uint8));
}

TEST_CASE("the channels of an image are shared out and windowed one after another") {
  const auto dilate = [](Tensor x) {
    return max(sliding_window_view(pad(std::move(x), {{0, 0}, {1, 1}, {1, 1}}, PadMode::edge),
                                   {3, 3}, {1, 2}),
               {3, 4});
  };
  const Tensor image = uniform({3, 403, 331});
  const Tensor expected = dilate(dilate(image).copy()).copy();
  const ThreadCount threads(3);
  const Tensor result = dilate(dilate(image));
  CHECK(count([&] { eval(result); }).temporary_bytes == 0);
  CHECK(have_same_bits(result, expected));
}

TEST_CASE("a chain of stencils that is assigned to its own input reads the old values") {
  const auto chain = [](const Tensor& x) {
    const Tensor stage = sqrt(x(slice(2, _)) + x(slice(_, -2)));
    return stage(slice(2, _)) + stage(slice(1, -1)) + stage(slice(_, -2));
  };
  const Tensor u = uniform({600'000}, float64, 0, 1);
  const Tensor expected = chain(u).copy();
  u(slice(2, -2)).assign(chain(u));
  CHECK(have_same_bits(u(slice(2, -2)), expected));
}

TEST_CASE("an index out of range is reported from any band") {
  const Tensor table = uniform({50});
  const Tensor indices = uniform({600'000}, int64, 0, 50);
  indices(400'000).assign(scalar(77));
  const Tensor taken = sqrt(abs(take(table, indices)));
  const Tensor smooth = taken(slice(2, _)) + taken(slice(1, -1)) + taken(slice(_, -2));
  CHECK(explain(smooth).find("in bands") != std::string::npos);
  CHECK_ERROR(eval(smooth), "index 77 is out of range");
}

TEST_CASE("large windows are reduced one axis at a time") {
  const auto check = [](const Tensor& x, const Shape& window, const Axes& axes) {
    for (const Tensor& result :
         {sum(sliding_window_view(x, window), axes), max(sliding_window_view(x, window), axes)}) {
      CHECK(explain(result).find("temporary0") != std::string::npos);
      const Tensor expected = engine::interpret(result);
      CHECK(have_same_bits(result, expected));
    }
  };
  check(uniform({45, 61}, uint8, 0, 255), {7, 5}, {2, 3});
  check(transpose(uniform({45, 61}, int16, -99, 99)), {4, 9}, {2, 3});
  check(floor(uniform({1500}, float64, -9, 9)), {120}, {1});
  check(uniform({14, 15, 16}, int32, -99, 99), {3, 4, 5}, {3, 4, 5});
  for (const std::int64_t prime : {31, 101, 211}) {
    check(uniform({1500}, uint8, 0, 255), {prime}, {1});
    check(floor(uniform({3000}, float32, -9, 9))(slice(_, _, 2)), {prime}, {1});
  }
}

TEST_CASE("a weighted window of any length reads the right neighbours") {
  for (const DType dtype : {float32, int64}) {
    for (const std::int64_t length : {4, 7, 8, 9, 16, 17, 32}) {
      const Tensor x = floor(uniform({4999}, dtype, -9, 9)).copy();
      const Tensor result = sum(sliding_window_view(x, {length}) * arange(length).copy(), 1);
      const Tensor expected = engine::interpret(result);
      CHECK(have_same_bits(result, expected));
    }
  }
}

TEST_CASE("a reduction whose elements come in short runs is right, and is shared out") {
  for (const Shape& shape : {Shape{1, 2000, 50, 3}, Shape{2, 700, 9, 20}, Shape{40, 32, 9, 32}}) {
    const Tensor x = uniform(shape, int16, -99, 99);
    for (const Tensor& result : {sum(x, {1, 3}), argmax(x, {1, 3}), x - min(x, {1, 3}, keepdims)}) {
      CHECK(explain(result).find("kernel 1: 1 task") == std::string::npos);
      const Tensor expected = engine::interpret(result);
      CHECK(have_same_bits(result, expected));
    }
  }
}

TEST_CASE("blocks that each have a scale are summed in one kernel, few rows or many") {
  for (const Shape& shape : {Shape{40, 24, 32}, Shape{2, 900, 20}}) {
    const Tensor scales = uniform({shape[0], shape[1], 1}, int32, -9, 9);
    const Tensor total = sum(uniform(shape, int8, -99, 99) * scales, {1, 2});
    const Tensor expected = engine::interpret(total);
    CHECK(count([&] { eval(total); }).kernels == 1);
    CHECK(have_same_bits(total, expected));
  }
}

TEST_CASE("what is read across its rows is loaded as tiles") {
  for (const DType dtype : {uint8, int16, float32, float64}) {
    const Tensor a = uniform({211, 173}, dtype, 0, 99);
    const Tensor b = uniform({173, 211}, dtype, 0, 99, 2);
    const Tensor expected = engine::interpret(a + transpose(b));
    CHECK(explain(a + transpose(b)).find("for i1 in 211") == std::string::npos);
    CHECK(have_same_bits(a + transpose(b), expected));
    a.assign(a + transpose(b));
    CHECK(have_same_bits(a, expected));
  }
}

TEST_CASE("equal rows have equal sums, wherever they stand") {
  for (const int length : {20, 47, 130, 700}) {
    const Tensor rows = tile(uniform({1, length}, float32), {203, 1}).copy();
    const Tensor weights = uniform({length}, float32, -1, 1, 2);
    const Tensor totals = sum(exp(weights * rows) * weights, 1);
    CHECK(min(totals).item() == max(totals).item());
  }
}
