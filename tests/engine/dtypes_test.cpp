#include <bit>
#include <cmath>

#include "support.hpp"

namespace frit::testing {
namespace {

/// By search among the upper halves of float32s, so that it shares nothing with the conversions.
double nearest_bfloat16(long double exact) {
  const auto value = [](std::uint32_t bits) -> long double {
    return bits == 0x7f80 ? 0x1p128L : std::bit_cast<float>(bits << 16);
  };
  const long double size = std::abs(exact);
  std::uint32_t below = 0;
  for (std::uint32_t step = 0x4000; step > 0; step /= 2) {
    below += below + step < 0x7f80 && value(below + step) <= size ? step : 0;
  }
  const long double middle = (value(below) + value(below + 1)) / 2;
  const bool rounds_up = size > middle || (size == middle && below % 2 == 1);
  const double nearest = std::bit_cast<float>((below + (rounds_up ? 1 : 0)) << 16);
  return exact < 0 ? -nearest : nearest;
}

TEST_CASE("bfloat16 arithmetic is rounded correctly after each operation") {
  const auto spread = [](unsigned seed) {
    return astype(sinh(uniform({3000}, float64, -20, 20, seed)), bfloat16).copy();
  };
  const Tensor a = spread(1);
  const Tensor b = spread(2);
  const Tensor result = (a * b + a) / b - sqrt(abs(a));
  CHECK(result.dtype() == bfloat16);

  const auto round = nearest_bfloat16;
  const Numbers others = numbers(b);
  Numbers expected;
  for (const long double x : numbers(a)) {
    const long double y = others[expected.size()];
    expected.push_back(round(round(round(round(x * y) + x) / y) - round(std::sqrt(std::abs(x)))));
  }
  CHECK(numbers(result) == expected);
}

TEST_CASE("casts to bfloat16 round once, however near a tie") {
  const Numbers reals{0x1.01p0,   0x1.0100000001p0,   0x1.02ffffffffp0, 0x1.03p0,
                      0x1p-134,   0x1.000001p-134,    0x1.7fffffp-133,  0x1.fefffffffp127,
                      0x1.ffp127, -0x1.0100000001p90, 1e-300,           1e300};
  const std::vector<std::int64_t> integers{
      257, 259, 0x40400001, 0x4040000000000001, -0x4040000000000001, 0x40bfffffffffffff};
  const auto check = [](const auto& inputs) {
    const Numbers compiled = numbers(astype(array(inputs), bfloat16));
    for (std::size_t place = 0; place < inputs.size(); ++place) {
      CHECK(compiled[place] == nearest_bfloat16(inputs[place]));
      CHECK(Scalar(inputs[place]).cast(bfloat16).template as<double>() == compiled[place]);
    }
  };
  check(reals);
  check(integers);
  check(std::vector<std::int32_t>{0x40400001, -0x40bfffff});
}

TEST_CASE("a fused multiply-add of bfloat16 rounds once") {
  const Tensor a = full({2}, 7, bfloat16);  // 7 * 37 is a tie between 258 and 260
  CHECK(numbers(fma(a, 37, astype(array({-1e-30, 1e-30}), bfloat16))) == Numbers{258, 260});
}

TEST_CASE("bfloat16 is promoted as float16 is, and sums in float32") {
  CHECK(promote_types(bfloat16, uint8) == bfloat16);
  CHECK(promote_types(int16, bfloat16) == float32);
  CHECK(promote_types(bfloat16, float16) == float32);
  CHECK(promote_types(bfloat16, complex64) == complex64);
  CHECK_FALSE(can_cast(float16, bfloat16));
  CHECK(exp(ones({1}, bfloat16) * 2.5).dtype() == bfloat16);
  CHECK(finfo(bfloat16).max == 0x1.fep127);

  const Tensor total = sum(astype(arange(1024) % 4 == 0, bfloat16) + 1);
  CHECK(total.dtype() == bfloat16);
  CHECK(total.item<double>() == 1280);
  CHECK(to_string(astype(array({0.1, 3.14159}), bfloat16)) == "[0.1  3.14]");
}

TEST_CASE("a view of a temporary as another dtype fuses") {
  const Tensor x = uniform({1000}, float32, 1, 2);
  Tensor exponents;
  const Counters used = count([&] { eval(exponents = view(x * 4, int32) >> 23); });
  CHECK(used.kernels == 1);
  CHECK(numbers(exponents) == Numbers(1000, 129));
  CHECK(numbers(compile([](Tensor y) { return view(y, int32) >> 23; })(x)) == Numbers(1000, 127));
}

TEST_CASE("a view as another dtype keeps the memory alive, and read-only if it was") {
  const Tensor bytes = view(array({0x01020304}), uint8);
  CHECK(numbers(bytes) == Numbers{4, 3, 2, 1});
  CHECK_FALSE(view(broadcast_to(bytes, {2, 4}), int8).is_writable());
  CHECK(view(bytes, bool_).to_vector<bool>() == std::vector<bool>(4, true));
}

}  // namespace
}  // namespace frit::testing
