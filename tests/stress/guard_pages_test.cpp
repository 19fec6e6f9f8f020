#include "guard_pages.hpp"

#include "oracle.hpp"
#include "process.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

/// Runs `work` with the guard on each side in turn. All of it is on one thread, so that a crash is
/// reported with what was being tried.
void beside_guards(const std::function<void()>& work) {
  const ThreadCount threads(1);
  for (const GuardPages::Side side : {GuardPages::Side::after, GuardPages::Side::before}) {
    const GuardPages guards(side);
    on_new_thread(work);
  }
}

/// Matrices of one shape, each of which reaches both ends of its memory.
std::vector<Tensor> layouts(std::int64_t rows, std::int64_t columns, DType dtype) {
  const auto stepped = [&](int step) {
    return digits({rows, columns * std::abs(step)}, dtype)(all, slice(_, _, step));
  };
  std::vector<Tensor> views{stepped(1),
                            stepped(-1),
                            stepped(2),
                            stepped(-3),
                            transpose(digits({columns, rows}, dtype)),
                            flip(digits({rows, columns + 1}, dtype), 0)(all, slice(1, _))};
  std::ranges::transform(views, views.begin(), without_margins);
  return views;
}

void for_each_matrix(std::initializer_list<Shape> shapes, std::initializer_list<DType> dtypes,
                     const std::function<void(const Tensor&)>& work) {
  beside_guards([&] {
    for (const Shape& shape : shapes) {
      for (const DType dtype : dtypes) {
        for (const Tensor& x : layouts(shape[0], shape[1], dtype)) {
          INFO(name(dtype), " of shape ", to_string(shape), " and strides ",
               to_string(x.strides()));
          work(x);
        }
      }
    }
  });
}

}  // namespace

TEST_CASE("a kernel that goes one element past either end is caught") {
  for (const GuardPages::Side side : {GuardPages::Side::after, GuardPages::Side::before}) {
    CHECK(outcome_in_child([&] {
            const GuardPages guards(side);
            const Tensor x = digits({1000}, uint8);
            eval(sum(engine::Handle::restride(x, {1000}, {1},
                                              side == GuardPages::Side::after ? 1 : -1)));
            return true;
          }) == "Segmentation fault");
  }
}

TEST_CASE("masked tails stay within vectors of every length") {
  beside_guards([] {
    for (const DType dtype : {uint8, float16, float32, float64}) {
      for (int length = 1; length <= 130; ++length) {
        INFO(name(dtype), " of length ", length);
        const Tensor x = digits({length}, dtype);
        CHECK(is_as_interpreted(x + flip(x)));
        CHECK(is_as_interpreted(astype(x, int64) > 3));
        CHECK(is_as_interpreted(max(x)));
        CHECK(is_as_interpreted(cumsum(x)));
      }
    }
  });
}

TEST_CASE("shuffled, tiled and reversed loads and stores stay within their buffers") {
  for_each_matrix({{1399, 3}, {601, 7}, {257, 16}, {241, 17}, {67, 67}, {3, 1399}, {5, 9}},
                  {uint8, float32}, [](const Tensor& x) {
                    const Tensor dense = x.copy();
                    CHECK(are_equal(dense, engine::interpret(x)));
                    CHECK(is_as_interpreted(x + x(0)));
                    x.assign(flip(dense, 0) + 1);
                    CHECK(are_equal(x, engine::interpret(flip(dense, 0) + 1)));
                  });
}

TEST_CASE("reductions and scans of short rows and of columns stay within their buffers") {
  for_each_matrix({{1399, 3}, {331, 13}, {171, 25}, {65, 65}, {17, 259}}, {int16, float64},
                  [](const Tensor& x) {
                    for (const int axis : {0, 1}) {
                      CHECK(is_as_interpreted(x - max(x, axis, keepdims)));
                      CHECK(is_as_interpreted(cumsum(x, axis, {.dtype = x.dtype()})));
                    }
                  });
}

TEST_CASE("stencils and their windows stay within their buffers") {
  const TinyCaches caches(true);
  for_each_matrix({{131, 37}, {41, 131}}, {uint8, float32}, [](const Tensor& x) {
    CHECK(is_as_interpreted(blurred(x)));
    CHECK(is_as_interpreted(blurred(floor(sqrt(blurred(pad(x, 1, PadMode::edge)))))));
    CHECK(is_as_interpreted(max(sliding_window_view(x, {5, 7}), {2, 3})));
  });
}

TEST_CASE("gathers, scatters, sorts, searches and products stay within their buffers") {
  for_each_matrix({{67, 71}, {613, 7}}, {int8, float32}, [](const Tensor& x) {
    const Tensor dense = x.copy();
    const Tensor ends = array({0, -1, 0, -1, -1});
    const std::array<Tensor (*)(const Tensor&), 6> routines{
        [](const Tensor& a) { return sort(a); },
        [](const Tensor& a) { return argsort(a, 0); },
        [](const Tensor& a) { return argmax(a); },
        [](const Tensor& a) { return flatnonzero(a); },
        [](const Tensor& a) { return first_index(a > 7); },
        [](const Tensor& a) { return matmul(a, transpose(a)); }};
    for (const auto routine : routines) {
      CHECK(are_equal(routine(x), routine(dense)));
    }
    CHECK(is_as_interpreted(x(ends, ends)));
    x(ends, ends) = 9;
    CHECK(x(-1, -1).item<int>() == 9);
  });
}

TEST_CASE("a small table is looked up rightly, and read no further than its ends") {
  beside_guards([] {
    for (const auto& [dtype, size] : std::vector<std::pair<DType, int>>{{uint8, 1},
                                                                        {bool_, 64},
                                                                        {int8, 129},
                                                                        {uint8, 256},
                                                                        {uint8, 257},
                                                                        {float16, 33},
                                                                        {int16, 256},
                                                                        {float32, 17},
                                                                        {int32, 128},
                                                                        {float64, 8},
                                                                        {int64, 63},
                                                                        {float64, 65}}) {
      INFO(size, " of ", name(dtype));
      const Tensor table =
          astype(uniform({size}, int32, -100, 100) * digits({size}, int32), dtype).copy();
      const Tensor indices = uniform({4200}, size % 2 == 0 ? int16 : int64, -size, size);
      CHECK(is_as_interpreted(take(table, indices)));
      CHECK(is_as_interpreted(
          take(without_margins(table(slice(_, _, 3))), indices % ((size + 2) / 3))));
    }
    const Tensor rows = uniform({12, 3}, float32);
    CHECK(is_as_interpreted(take(rows, digits({4200}, uint8), 0)));
    CHECK(is_as_interpreted(take(rows, digits({4200}, uint8) % 3, 1)));
  });
}
