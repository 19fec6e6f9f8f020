#include "oracle.hpp"
#include "workloads.hpp"

using namespace frit;
using namespace frit::testing;

namespace {

using Programs = std::vector<std::function<Tensor()>>;

/// Each program follows each other one, with the caches left as that one left them.
void check_told_apart(const Programs& programs) {
  for (std::size_t first = 0; first < programs.size(); ++first) {
    engine::forget_plans();
    for (std::size_t turn = 0; turn < programs.size(); ++turn) {
      const std::size_t program = (first + turn) % programs.size();
      INFO("program ", program, ", starting from ", first);
      const Tensor result = programs[program]();
      const Tensor expected = engine::interpret(result);
      eval(result);
      CHECK(have_same_bits(result, expected));
    }
  }
}

/// Work of 4,096 elements or more has kernels with more in them that is constant.
constexpr std::array extents{6, 66};

}  // namespace

TEST_CASE("programs that differ only in a dtype have their own kernels") {
  const Tensor bits = uniform({5000}, int32, -2e9, 2e9);
  Programs programs;
  for (const DTypeInfo& row : real_dtype_table.subspan(1)) {
    const Tensor x = view({bits.raw_data(), row.dtype, {2500}});
    programs.emplace_back([x] { return x > flip(x); });
  }
  check_told_apart(programs);
}

TEST_CASE("programs that differ only in a stride, an axis or an extent of 1 have their own") {
  for (const int n : extents) {
    const Tensor wide = digits({2 * n, 2 * n});
    const Tensor x = digits({n, n}, float64, 2);
    const auto plus = [&](const Tensor& other) { return [=] { return x * 8 + other; }; };
    const Tensor corner = wide(slice(_, n), slice(_, n));
    check_told_apart({plus(corner), plus(corner.copy()), plus(transpose(corner)),
                      plus(flip(corner, 0)), plus(flip(corner, 1)),
                      plus(wide(slice(_, n), slice(_, _, 2))), plus(corner(slice(_, 1))),
                      plus(corner(all, slice(_, 1))), plus(corner(slice(_, 1), slice(_, 1)))});
    check_told_apart({[&] { return sum(x, 0); }, [&] { return sum(x, 1); },
                      [&] { return cumsum(x, 0); }, [&] { return cumsum(x, 1); },
                      [&] { return x - sum(x, 0, keepdims); },
                      [&] { return x - sum(x, 1, keepdims); }, [&] { return roll(x, 1, 0); },
                      [&] { return roll(x, 1, 1); }, [&] { return roll(x, 2, 1); }});
  }
}

TEST_CASE("programs that differ only in the sign of a zero have their own results") {
  for (const int n : extents) {
    const Tensor x = (digits({n, n}) * -0.0).copy();
    const Tensor bytes = digits({n, n}, uint8);
    Programs programs;
    for (const double zero : {0.0, -0.0}) {
      programs.emplace_back([=] { return x + zero; });
      programs.emplace_back([=] { return 1 / (x * zero); });
      programs.emplace_back([=] { return astype(bytes + 1, float32) / zero; });
      programs.emplace_back([=] { return pad(x, 1, PadMode::constant, zero); });
      programs.emplace_back([=] { return full({n, n}, zero); });
    }
    check_told_apart(programs);
  }
}

TEST_CASE("programs that differ only in which inputs are the same array have their own kernels") {
  for (const int n : extents) {
    const Tensor a = digits({n * n + 2}, int32, 1);
    const Tensor b = digits({n * n + 2}, int32, 2);
    const auto at = [&](const Tensor& x, int first) { return x(slice(first, first + n * n)); };
    const auto mix = [](const Tensor& p, const Tensor& q, const Tensor& r) {
      return [=] { return p * 64 + q * 8 + r; };
    };
    check_told_apart({mix(at(a, 0), at(a, 0), at(a, 0)), mix(at(a, 0), at(a, 0), at(b, 0)),
                      mix(at(a, 0), at(b, 0), at(a, 0)), mix(at(a, 0), at(b, 0), at(b, 0)),
                      mix(at(a, 0), at(a, 1), at(a, 2)), mix(at(a, 0), at(a, 2), at(a, 1))});

    const auto difference = compile([](const Tensor& p, const Tensor& q) { return p - q; });
    CHECK(!any(difference(a, a)).item<bool>());
    CHECK(have_same_bits(difference(a, b), engine::interpret(a - b)));
  }
}

TEST_CASE("programs that differ only in which nodes are outputs have their own kernels") {
  for (const int n : extents) {
    const Tensor x = digits({n, n});
    const auto nodes = [&] {
      const Tensor first = x + 1;
      const Tensor second = first * first;
      return std::array{first, second, second - sum(first, 0)};
    };
    std::vector<Tensor> expected;
    std::ranges::transform(nodes(), std::back_inserter(expected), engine::interpret);
    for (const Dims& chosen : {Dims{2}, {0, 2}, {1, 2}, {2, 1}, {2, 0}, {0, 1, 2}, {2, 2}}) {
      const std::array fresh = nodes();
      std::vector<Tensor> outputs;
      for (const std::int64_t node : chosen) {
        outputs.push_back(fresh[node]);
      }
      eval(outputs);
      CHECK(std::ranges::equal(fresh, expected, have_same_bits));
    }
  }
}

TEST_CASE("a number that has been a constant is right as an argument, and the reverse") {
  const Tensor x = uniform({5000}, int32, -1e9, 1e9);
  for (const int divisor : {7, 8, 9, 10, 11, 12, 7, 0, -1, -7, 8}) {
    CHECK(is_as_interpreted(floor_divide(x, divisor) % 5));
    CHECK(is_as_interpreted(floor_divide(x, 5) % divisor));
  }
}
