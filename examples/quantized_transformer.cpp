// One transformer block with int8 weights and activations, checked against the same in float32.

#include <cmath>
#include <iostream>

#include <frit/frit.hpp>

using namespace frit;

namespace {

constexpr int tokens = 64;
constexpr int heads = 4;
constexpr int width = 128;

/// A layer's weights, with a row for each output.
template <class Matrix>
struct Weights {
  Matrix query, key, value, mix, widen, narrow;
};

Tensor project(Tensor x, const Tensor& weights) {
  return matmul(std::move(x), transpose(weights));
}

/// Multiplies integers. With a scale for each row of either side, the scales leave the sums.
Tensor project(Tensor x, const Quantized& weights) {
  const Quantized rows = quantize(std::move(x), {.axis = 0});
  const Tensor sums = project(astype(rows.values(), int32), astype(weights.values(), int32));
  return astype(sums, float32) * rows.scale() * transpose(weights.scale());
}

Tensor normalize(const Tensor& x) {
  return x / sqrt(mean(x * x, -1, keepdims) + 1e-6);
}

Tensor gelu(const Tensor& x) {
  return x * (1 + erf(x / std::sqrt(2))) / 2;
}

template <class Matrix>
Tensor block(Tensor x, const Weights<Matrix>& weights) {
  const Tensor normal = normalize(x);
  const auto by_head = [&](const Matrix& matrix) {
    return swapaxes(reshape(project(normal, matrix), {tokens, heads, -1}), 0, 1);
  };
  const Tensor scores = matmul(by_head(weights.query), matrix_transpose(by_head(weights.key)));
  const Tensor is_past = arange(tokens) <= arange(tokens)(all, newaxis);
  const Tensor attention =
      softmax(where(is_past, scores / std::sqrt(width / heads), -INFINITY), -1);
  const Tensor gathered = swapaxes(matmul(attention, by_head(weights.value)), 0, 1);
  x = x + project(reshape(gathered, {tokens, width}), weights.mix);
  return x + project(gelu(project(normalize(x), weights.widen)), weights.narrow);
}

Quantized compress(const Tensor& weights) {
  Quantized result = quantize(weights, {.axis = 0});
  eval(result.values(), result.scale());
  return result;
}

}  // namespace

int main() {
  random::Generator generator(1);
  const auto draw = [&](int outputs, int inputs) {
    return (generator.standard_normal({outputs, inputs}, float32) / std::sqrt(inputs)).copy();
  };
  const Weights<Tensor> exact{draw(width, width), draw(width, width),     draw(width, width),
                              draw(width, width), draw(4 * width, width), draw(width, 4 * width)};
  const Weights<Quantized> small{compress(exact.query), compress(exact.key),
                                 compress(exact.value), compress(exact.mix),
                                 compress(exact.widen), compress(exact.narrow)};
  const Tensor x = generator.standard_normal({tokens, width}, float32);

  // The input passes straight through the block, so the error is judged against what is added.
  const Tensor expected = block(x, exact);
  const Tensor error = block(x, small) - expected;
  const auto relative = sqrt(sum(square(error)) / sum(square(expected - x))).item<double>();
  std::cout << "int8 differs from float32 by " << 100 * relative << "%\n";
  return relative > 0 && relative < 0.03 ? 0 : 1;
}
