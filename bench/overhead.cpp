// What a call costs when the arrays are too small for the kernel to matter.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include <frit/frit.hpp>

using namespace frit;

namespace {

/// Prints the median time of one call, over batches that are long enough for the clock.
template <class Work>
void report(const char* title, const Work& work) {
  constexpr int calls = 1000;
  std::vector<double> batches(201);
  for (double& nanoseconds : batches) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) {
      work();
    }
    nanoseconds =
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(batches);
  std::printf("%8.0f ns  %s\n", batches[batches.size() / 2] / calls, title);
}

constexpr auto multiply_add = [](const Tensor& a, const Tensor& b, const Tensor& c) {
  return a * b + c;
};

std::array<Tensor, 3> operands(std::int64_t size) {
  return {arange(size, float32).copy(), full({size}, 2, float32).copy(),
          ones({size}, float32).copy()};
}

}  // namespace

int main() {
  const auto compiled = compile(multiply_add);
  const std::array few = operands(16);
  std::vector<float> memory(16);
  const Tensor out = view(memory);
  report("a compiled a * b + c into the caller's memory, 16 float32",
         [&] { compiled.into(out, few[0], few[1], few[2]); });

  const std::array many = operands(1000);
  Tensor result;
  report("building and evaluating a * b + c, 1,000 float32", [&] {
    result = multiply_add(many[0], many[1], many[2]);
    eval(result);
  });
  return memory.back() == 31 && result(-1).item<float>() == 1999 ? 0 : 1;
}
