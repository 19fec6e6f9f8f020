#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "support.hpp"

namespace frit::testing {
namespace {

bool calls(const char* routine, const Tensor& x) {
  return explain(x).find(routine) != std::string::npos;
}

TEST_CASE("a thin, tiny or integer product fuses with its neighbours") {
  const Tensor a = uniform({300, 200});
  const Tensor x = uniform({200});
  const Tensor points = uniform({1000, 3});
  const Tensor small = uniform({1000, 4, 4});
  const Tensor integers = uniform({40, 40}, int32, 0, 9);
  for (const Tensor& product :
       {matmul(a * 2, x) + 1, dot(exp(x), x), matmul(points, points(slice(0, 3))) * 2,
        matmul(small, small), matmul(integers, integers), einsum("ij,ij->i", a, a)}) {
    const Counters counted = count([&] { eval(product); });
    CHECK(counted.kernels == 1);
    CHECK(counted.temporary_bytes == 0);
  }
}

TEST_CASE("BLAS reads transposes and slices where they lie") {
  const Tensor a = uniform({300, 200}, float32);
  const Tensor product = matmul(transpose(a), a(all, slice(5, 100)));
  CHECK(calls("gemm", product));
  CHECK(count([&] { eval(product); }).temporary_bytes == 0);
}

TEST_CASE("only half of a matrix times its own transpose is computed") {
  const Tensor a = uniform({100, 70});
  CHECK(calls("syrk", matmul(transpose(a), a)));
  CHECK(calls("syrk", einsum("ij,kj", a, a)));
}

TEST_CASE("einsum applies a chain of matrices to a vector from the right") {
  const Tensor a = uniform({100, 100});
  CHECK(calls("gemm", einsum("ij,jk,kl", a, a, a)));
  CHECK_FALSE(calls("gemm", einsum("ij,jk,kl,l", a, a, a, a(0))));
}

TEST_CASE("a product has the same bits at any thread count") {
  for (const Shape& shape : {Shape{517, 333}, Shape{9, 50'001}, Shape{700, 13, 21}}) {
    const Tensor a = uniform(shape, float32, -1, 1);
    const Tensor b = uniform(shape, float32, -1, 1, 2);
    const auto product_on = [&](int threads) {
      const ThreadCount setting(threads);
      return (matmul(a, matrix_transpose(b)) + matmul(a, matrix_transpose(a))).copy();
    };
    const Tensor serial = product_on(1);
    CHECK(have_same_bits(serial, product_on(2)));
    CHECK(have_same_bits(serial, product_on(7)));
  }
}

TEST_CASE("BLAS starts no thread, and is hidden from the host program") {
  const ThreadCount setting(1);
  const Tensor a = uniform({300, 300});
  eval(matmul(a, a));
#ifndef __SANITIZE_THREAD__  // which has a thread of its own
  CHECK(std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}) == 1);
#endif
  CHECK(dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_NOLOAD) == nullptr);
}

TEST_CASE("more threads than BLAS has buffers may multiply at once") {
  std::vector<double> results(80);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (double& result : results) {
      threads.emplace_back([&result, value = threads.size() + 1.0] {
        const Tensor a = full({200, 200}, value).copy();
        const std::vector<double> product = numbers(matmul(a, a));
        result = std::ranges::count(product, 200 * value * value);
      });
    }
  }
  CHECK(results == Numbers(80, 200 * 200));
}

TEST_CASE("products work inside a compiled function") {
  const auto layer =
      compile([](Tensor x, Tensor weights) { return maximum(matmul(x, weights), 0); });
  const Tensor weights = uniform({40, 30}, float64, -1, 1);
  for (const unsigned seed : {2, 3}) {
    const Tensor x = uniform({50, 40}, float64, -1, 1, seed);
    CHECK(have_same_bits(layer(x, weights), maximum(matmul(x, weights), 0)));
  }
}

}  // namespace
}  // namespace frit::testing
