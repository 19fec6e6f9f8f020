#include "support.hpp"

namespace frit::testing {
namespace {

const std::vector<QuantizationScheme> schemes{
    {},
    {.dtype = uint8, .symmetric = false},
    {.axis = 0},
    {.axis = -1, .symmetric = false},
    {.block = 32},
    {.dtype = uint8, .axis = 0, .block = 16, .symmetric = false},
};

Quantized stored(const Quantized& x) {
  return {x.values().copy(), x.scale().copy(), x.zero_point().copy()};
}

TEST_CASE("quantizing rounds ties to even and saturates") {
  const Tensor x = array({-100.0, -0.75, 0.25, 0.75, 1.25, 1e30});
  CHECK(numbers(quantize(x, 0.5, 0, int8).values()) == Numbers{-128, -2, 0, 2, 2, 127});
  const Quantized shifted = quantize(x, 0.5, 11, uint8);
  CHECK(numbers(shifted.values()) == Numbers{0, 9, 11, 13, 13, 255});
  CHECK(numbers(dequantize(shifted)) == Numbers{-5.5, -1, 0, 1, 1, 122});
  CHECK(dequantize(shifted).dtype() == float32);
}

TEST_CASE("the shape of the scale says what shares it") {
  const Tensor values = ones({2, 4}, int8);
  const auto real = [&](Tensor scale) { return numbers(Quantized(values, std::move(scale), -1)); };
  const Tensor two = array({1.0, 3.0});
  CHECK(real(two(all, newaxis)) == Numbers{2, 2, 2, 2, 6, 6, 6, 6});
  CHECK(real(two) == Numbers{2, 2, 6, 6, 2, 2, 6, 6});
  CHECK(real(two * two(all, newaxis)) == Numbers{2, 2, 6, 6, 6, 6, 18, 18});
  CHECK_ERROR(real(ones({3})), "do not divide");
  CHECK_ERROR(real(ones({1, 1, 1})), "do not divide");
}

TEST_CASE("scales chosen from the data use the range, and err by half a step at most") {
  const Tensor x = (uniform({64, 128}, float32, -1, 3) * uniform({64, 1}, float32, 0.1, 9)).copy();
  for (const QuantizationScheme& scheme : schemes) {
    const Quantized q = quantize(x, scheme);
    const Tensor step = Quantized(ones(x.shape(), int8), q.scale());
    CHECK(max(abs(q - x) / step).item<double>() < 0.5001);
    CHECK(max(q.values()).item<std::uint64_t>() == iinfo(scheme.dtype).max);
    CHECK(numbers(quantize(zeros({32, 32}), scheme)) == Numbers(1024, 0));
    CHECK(dequantize(quantize(zeros({0, 32}), scheme)).shape() == Shape{0, 32});
  }
  CHECK(quantize(x, {.axis = 1}).scale().shape() == Shape{1, 128});
  CHECK(quantize(x, {.block = 32}).scale().shape() == Shape{64, 4});
}

TEST_CASE("dequantizing, computing and quantizing are one kernel") {
  for (const QuantizationScheme& scheme : schemes) {
    const Quantized a = stored(quantize(uniform({64, 128}, float32, -1, 1, 1), scheme));
    const Quantized b = stored(quantize(uniform({64, 128}, float32, -1, 1, 2), scheme));
    const auto check_fused = [](const Quantized& result) {
      const Counters used = count([&] { eval(result.values()); });
      CHECK(used.kernels == 1);
      CHECK(used.temporary_bytes == 0);
    };
    check_fused(quantize(tanh(a * b) + a, a.scale(), a.zero_point(), scheme.dtype));
    check_fused(quantize(tanh(a * b) + a, 0.02, 0, int8));
  }
}

TEST_CASE("scales for rows or blocks are found in the kernel that uses them") {
  const Tensor x = uniform({64, 512}, float32);
  for (const QuantizationScheme& scheme : {QuantizationScheme{.axis = 0}, {.block = 32}}) {
    const Quantized q = quantize(x * x, scheme);
    CHECK(count([&] { eval(q.values(), q.scale()); }).kernels == 1);
  }
}

TEST_CASE("quantization refuses what has no meaning") {
  const Tensor x = ones({4});
  CHECK_ERROR(quantize(x, {.dtype = int16}), "int8 or uint8");
  CHECK_ERROR(quantize(x, {.block = 0}), "blocks of 0");
  CHECK_ERROR(quantize(x, -1, 0, int8), "positive");
  CHECK_ERROR(quantize(x, 1, 200, int8), "out of range");
  CHECK_ERROR(quantize(x, 1, 0.5, int8), "zero point");
  CHECK_ERROR(quantize(x, arange(4), 0, int8), "float");
  CHECK_ERROR(quantize(make_complex(x, x)), "complex");
}

}  // namespace
}  // namespace frit::testing
