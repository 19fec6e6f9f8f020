// Softmax of each row of a caller's memory, in one kernel with no temporary.

#include <cmath>
#include <iostream>
#include <vector>

#include <frit/frit.hpp>

using namespace frit;

int main() {
  constexpr int rows = 256;
  constexpr int columns = 1024;
  std::vector<float> scores(std::size_t{rows} * columns);
  for (std::size_t position = 0; position < scores.size(); ++position) {
    scores[position] = 500 + 5 * std::sin(static_cast<float>(position));
  }

  const Tensor x = view(scores, {rows, columns});
  const Tensor e = exp(x - max(x, -1, keepdims));
  const Tensor weights = e / sum(e, -1, keepdims);  // nothing has run yet
  std::cout << explain(weights);

  eval(weights);
  const Counters cost = counters();
  std::cout << weights << '\n';

  const double ratio = (weights(0, 1) / weights(0, 0)).item<double>();
  const bool is_right = all(abs(sum(weights, -1) - 1) < 1e-5) &&
                        std::abs(ratio / std::exp(scores[1] - scores[0]) - 1) < 1e-5;
  return is_right && cost.kernels == 1 && cost.temporary_bytes == 0 ? 0 : 1;
}
