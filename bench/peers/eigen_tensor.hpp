#pragma once

// Each workload in Eigen's Tensor module. Reductions are stored before they are broadcast, and
// extents of 1 are known at compile time, as its manual advises. They are templates so that only
// the one in use is compiled.

#define EIGEN_USE_THREADS
#include <algorithm>
#include <cstdint>
#include <unsupported/Eigen/CXX11/Tensor>

template <class T, int Rank>
using Tensor = Eigen::Tensor<T, Rank, Eigen::RowMajor>;
template <long Value>
using Fixed = Eigen::type2index<Value>;
template <long... Values>
using Axes = Eigen::IndexList<Fixed<Values>...>;

template <int Rank, class T>
auto wrap(T* data, const long* shape) {
  Eigen::array<long, Rank> extents;
  std::copy_n(shape, Rank, extents.data());
  return Eigen::TensorMap<Tensor<T, Rank>, Eigen::Aligned>(data, extents);
}

inline Eigen::ThreadPool pool(THREADS);
inline const Eigen::ThreadPoolDevice device(&pool, THREADS);

/// A tensor with the values of an expression.
template <class T, class... Extents>
auto stored(const auto& expression, Extents... extents) {
  Tensor<T, sizeof...(Extents)> result(extents...);
  result.device(device) = expression;
  return result;
}

/// A matrix of `x`'s shape in which every column is the vector.
auto as_columns(const auto& vector, const auto& x) {
  Eigen::IndexList<long, Fixed<1>> shape;
  Eigen::IndexList<Fixed<1>, long> repeats;
  shape.set(0, x.dimension(0));
  repeats.set(1, x.dimension(1));
  return vector.reshape(shape).broadcast(repeats);
}

/// The same for rows.
auto as_rows(const auto& vector, const auto& x) {
  Eigen::IndexList<Fixed<1>, long> shape;
  Eigen::IndexList<long, Fixed<1>> repeats;
  shape.set(1, x.dimension(1));
  repeats.set(0, x.dimension(0));
  return vector.reshape(shape).broadcast(repeats);
}

void triad(auto a, auto b, auto y) {
  y.device(device) = a + b * 2.5;
}

void adamw_step(auto p, auto g, auto m, auto v, auto p1, auto m1, auto v1) {
  m1.device(device) = m * 0.9F + g * 0.1F;
  v1.device(device) = v * 0.999F + g.square() * 0.001F;
  p1.device(device) = p * 0.99999F - m1 * (0.001F / 0.65F) / ((v1 * 100.0F).sqrt() + 1e-8F);
}

void gelu_tanh(auto x, auto y) {
  y.device(device) = x * 0.5F * (((x + x.cube() * 0.044715F) * 0.7978845608F).tanh() + 1.0F);
}

void equivalent_potential_temperature(auto kelvin, auto hpa, auto humidity, auto theta) {
  // The output holds the vapour pressure meanwhile, since that is used twice.
  theta.device(device) =
      humidity * 6.112F * ((kelvin - 273.15F) * 17.67F / (kelvin - 29.65F)).exp();
  theta.device(device) = kelvin * ((hpa.inverse() * 1000.0F).log() * 0.2854F +
                                   theta * (2490 * 0.622F) / ((hpa - theta) * kelvin))
                                      .exp();
}

void softmax_rows(auto x, auto y) {
  const auto largest = stored<float>(x.maximum(Axes<1>()), x.dimension(0));
  y.device(device) = (x - as_columns(largest, x)).exp();
  const auto scale = stored<float>(y.sum(Axes<1>()).inverse(), x.dimension(0));
  y.device(device) = y * as_columns(scale, x);
}

void layernorm_rows(auto x, auto gain, auto bias, auto y) {
  const auto mean = stored<float>(x.mean(Axes<1>()), x.dimension(0));
  const auto centred = x - as_columns(mean, x);
  const auto scale =
      stored<float>((centred.square().mean(Axes<1>()) + 1e-5F).rsqrt(), x.dimension(0));
  y.device(device) = centred * as_columns(scale, x) * as_rows(gain, x) + as_rows(bias, x);
}

void cosine_scores(auto corpus, auto query, auto score) {
  const Tensor<float, 0> query_squares = query.square().sum();
  const Eigen::array<Eigen::IndexPair<int>, 1> pairs{{{1, 0}}};
  score.device(device) = corpus.contract(query, pairs);
  score.device(device) = score * (corpus.square().sum(Axes<1>()) * query_squares()).rsqrt();
}

void logistic_loss(auto margin, auto y, auto loss) {
  const auto softplus = margin.cwiseMax(0.0) + (-margin.abs()).exp().log1p();
  loss.device(device) = (softplus - margin * y).mean();
}

void summary_statistics(auto x, auto centre, auto variance, auto skew, auto kurtosis, auto low,
                        auto high) {
  centre.device(device) = x.mean();
  const auto d = x - centre();
  variance.device(device) = d.square().mean();
  skew.device(device) = d.cube().mean();
  kurtosis.device(device) = d.square().square().mean();
  skew() /= std::pow(variance(), 1.5);
  kurtosis() /= variance() * variance();
  low.device(device) = x.minimum();
  high.device(device) = x.maximum();
}

void standardize_columns(auto x, auto z) {
  const auto mean = stored<double>(x.mean(Axes<0>()), x.dimension(1));
  z.device(device) = x - as_rows(mean, x);
  const auto scale = stored<double>(z.square().mean(Axes<0>()).rsqrt(), x.dimension(1));
  z.device(device) = z * as_rows(scale, x);
}

void transpose_add_2d(auto a, auto b, auto y) {
  y.device(device) = a + b.shuffle(Eigen::array<int, 2>{1, 0});
}

auto diffused(const auto& u) {
  const Eigen::array<long, 3> inside{u.dimension(0) - 2, u.dimension(1) - 2, u.dimension(2) - 2};
  const auto at = [&](long i, long j, long k) {
    return u.slice(Eigen::array<long, 3>{i, j, k}, inside);
  };
  return at(1, 1, 1) * 0.4 +
         (at(2, 1, 1) + at(0, 1, 1) + at(1, 2, 1) + at(1, 0, 1) + at(1, 1, 2) + at(1, 1, 0)) * 0.1;
}

void heat_3d_two_steps(auto u, auto w) {
  const auto v =
      stored<double>(diffused(u), u.dimension(0) - 2, u.dimension(1) - 2, u.dimension(2) - 2);
  w.device(device) = diffused(v);
}
