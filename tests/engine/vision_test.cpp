#include "support.hpp"

namespace frit::testing {
namespace {

TEST_CASE("pooling fuses with its neighbours") {
  const Tensor image = uniform({3, 64, 200}, float32, -1, 1);
  for (const Tensor& pooled : {max_pool(image, {2, 2}) + 1, avg_pool(image, {2, 2}) * 2}) {
    const Counters counted = count([&] { eval(pooled); });
    CHECK(counted.kernels == 1);
    CHECK(counted.temporary_bytes == 0);
  }
}

TEST_CASE("a window of one pixel gives a copy, and never a view") {
  const Tensor image = ones({4, 4}).copy();
  erode(image, ones({1, 1})).assign(0);
  max_pool(image, {1, 1}).assign(0);
  CHECK(sum(image).item<int>() == 16);
}

TEST_CASE("morphology and pooling work inside a compiled function") {
  const Tensor cross = reshape(array({0, 1, 0, 1, 1, 1, 0, 1, 0}), {3, 3});
  const auto clean = [&](Tensor image) {
    return max_pool(opening(image, cross, {PadMode::edge}), {3, 3}, {.stride = 2, .padding = 1});
  };
  const Tensor image = uniform({37, 90}, uint8, 0, 256);
  CHECK(have_same_bits(compile(clean)(image), clean(image)));
}

TEST_CASE("a quantized image gives what its real values would") {
  const Quantized image = quantize(uniform({3, 20, 30}, float32, -1, 3),
                                   {.dtype = uint8, .axis = 0, .symmetric = false});
  const Tensor real = dequantize(image);
  CHECK(have_same_bits(closing(image, ones({3, 2})), closing(real, ones({3, 2}))));
  CHECK(have_same_bits(max_pool(image, {2, 2}), max_pool(real, {2, 2})));

  const PoolOptions padded{.stride = 2, .padding = 1};
  const Tensor error = dequantize(avg_pool(image, {3, 3}, padded)) - avg_pool(real, {3, 3}, padded);
  CHECK(all(abs(error) < image.scale() / 2));
  CHECK_ERROR(erode(image, ones({3, 3, 3})), "varies within a window");
}

}  // namespace
}  // namespace frit::testing
