// What a call of `a * b + c` on float32 costs, in nanoseconds, as a Markdown table.

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <vector>

#include <frit/frit.hpp>

using namespace frit;

namespace {

constexpr std::array<std::int64_t, 3> sizes{16, 1'000, 100'000};

/// The median over batches. The call is inlined, since an indirect one would rival Eigen's time.
template <class Work>
double nanoseconds_for(std::int64_t size, const Work& work) {
  const std::int64_t calls = std::clamp<std::int64_t>(1'000'000 / size, 1, 1000);
  std::vector<double> batches(201);
  for (double& nanoseconds : batches) {
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t call = 0; call < calls; ++call) {
      work();
      asm volatile("" ::: "memory");  // or the compiler might see that the calls repeat each other
    }
    nanoseconds =
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(batches);
  return batches[batches.size() / 2] / static_cast<double>(calls);
}

struct Operands {
  std::int64_t size;
  Tensor a = arange(size, float32).copy();
  Tensor b = full({size}, 2, float32).copy();
  Tensor c = ones({size}, float32).copy();
  Tensor result = empty({size}, float32);
};

/// `measure` returns its time, and leaves the answer in the operands. Returns whether that is
/// right.
bool print_row(const char* title, double (*measure)(Operands&)) {
  bool is_right = true;
  std::printf("| %s |", title);
  for (const std::int64_t size : sizes) {
    Operands operands{size};
    std::printf(" %.0f |", measure(operands));
    is_right = is_right && array_equal(operands.result, 2 * arange(size) + 1);
  }
  std::printf("\n");
  return is_right;
}

double compiled_into_memory(Operands& x) {
  const auto compiled =
      compile([](const Tensor& a, const Tensor& b, const Tensor& c) { return a * b + c; });
  return nanoseconds_for(x.size, [&] { compiled.into(x.result, x.a, x.b, x.c); });
}

double built_afresh(Operands& x) {
  return nanoseconds_for(x.size, [&] {
    x.result = x.a * x.b + x.c;
    eval(x.result);
  });
}

using Mapped = Eigen::Map<Eigen::ArrayXf>;

Mapped mapped(const Tensor& x) {
  return {x.data<float>(), x.size()};
}

double eigen_into_memory(Operands& x) {
  std::array arrays{mapped(x.result), mapped(x.a), mapped(x.b), mapped(x.c)};
  return nanoseconds_for(x.size, [&] { arrays[0] = arrays[1] * arrays[2] + arrays[3]; });
}

double eigen_into_new_array(Operands& x) {
  const std::array arrays{mapped(x.a), mapped(x.b), mapped(x.c)};
  Eigen::ArrayXf result;
  const double nanoseconds =
      nanoseconds_for(x.size, [&] { result = Eigen::ArrayXf(arrays[0] * arrays[1] + arrays[2]); });
  mapped(x.result) = result;
  return nanoseconds;
}

}  // namespace

int main() {
  std::printf(
      "| `a * b + c` on float32, ns | 16 elements | 1,000 | 100,000 |\n|---|--:|--:|--:|\n");
  bool is_right = print_row("frit, compiled, into the caller's memory", compiled_into_memory);
  is_right &= print_row("frit, built and evaluated afresh", built_afresh);
  is_right &= print_row("Eigen, into the caller's memory", eigen_into_memory);
  is_right &= print_row("Eigen, into a new array", eigen_into_new_array);
  return is_right ? 0 : 1;
}
