// Prints one line, through kernels, math from SLEEF, a sort, BLAS, a formula and an exception.

#include <iostream>
#include <vector>

#include <frit/frit.hpp>

#ifdef WITH_FORMATS
#include <frit/formats.hpp>
#endif

int main() {  // NOLINT(bugprone-exception-escape)
  using namespace frit;
#ifdef WITH_FORMATS
  add_common_formats();
#endif
  const std::vector<float> prices{4, 1, 9};
  const Formula formula = compile("rint(arcsinh(sinh(sqrt(sort(price)))))", {"price"});
  const Tensor square = ones({100, 100});
  const Tensor x = reshape(arange(100'000.0), {100, 1000});
  std::cout << formula(view(prices)) << ' ' << max(matmul(square, square)) << ' '
            << rint(sum(softmax(x, -1))) << ' ' << sum(astype(x, int64) % 7);
  try {
    compile("1 +* 2", {});
  } catch (const FormulaError& error) {
    std::cout << " column " << error.position().column << '\n';
  }
}
