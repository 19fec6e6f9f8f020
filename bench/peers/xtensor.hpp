#pragma once

// Each workload in xtensor. It uses vectors and threads only where all operands are contiguous and
// of one shape, so work on rows is a parallel loop over them. They are templates so that only the
// one in use is compiled.

#define XTENSOR_USE_XSIMD
#define XTENSOR_USE_OPENMP
#define XTENSOR_OPENMP_TRESHOLD 10000
#include <algorithm>
#include <array>
#include <cmath>
#include <xtensor/xadapt.hpp>
#include <xtensor/xmath.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xtensor.hpp>

// It includes too little to stand first.
#include <xsimd/stl/algorithms.hpp>

template <int Rank, class T>
auto wrap(T* data, const long* shape) {
  std::array<std::size_t, Rank> extents;
  std::copy_n(shape, Rank, extents.begin());
  return xt::adapt(std::move(data), xt::compute_size(extents), xt::no_ownership(), extents);
}

auto row_of(auto& x, std::size_t number) {
  const auto width = static_cast<long>(x.shape(1));
  return wrap<1>(x.data() + number * width, &width);
}

/// xtensor's own reductions work on one element at a time, so these are xsimd's.
float total_of(const auto& row) {
  return xsimd::reduce(row.data(), row.data() + row.size(), 0.0F);
}

float largest_of(const auto& row) {
  return xsimd::reduce(row.data(), row.data() + row.size(), row(0), [](auto a, auto b) {
    using std::max;
    return max(a, b);
  });
}

void triad(auto a, auto b, auto y) {
  xt::noalias(y) = a + 2.5 * b;
}

void adamw_step(auto p, auto g, auto m, auto v, auto p1, auto m1, auto v1) {
  xt::noalias(m1) = 0.9F * m + 0.1F * g;
  xt::noalias(v1) = 0.999F * v + 0.001F * g * g;
  xt::noalias(p1) = p * 0.99999F - 0.001F / 0.65F * m1 / (xt::sqrt(v1 * 100.0F) + 1e-8F);
}

void black_scholes(auto spot, auto strike, auto years, auto call, auto put) {
  // The outputs hold what is used twice meanwhile.
  auto& d1 = call;
  auto& discounted = put;
  xt::noalias(d1) = (xt::log(spot / strike) + 0.065 * years) / (0.3 * xt::sqrt(years));
  xt::noalias(discounted) = strike * xt::exp(-0.02 * years);
  xt::noalias(call) = spot * (0.5 + 0.5 * xt::erf(d1 * M_SQRT1_2)) -
                      discounted * (0.5 + 0.5 * xt::erf((d1 - 0.3 * xt::sqrt(years)) * M_SQRT1_2));
  xt::noalias(put) = call - spot + discounted;
}

void gelu_tanh(auto x, auto y) {
  xt::noalias(y) = 0.5F * x * (1.0F + xt::tanh(0.7978845608F * (x + 0.044715F * x * x * x)));
}

void haversine(auto lat1, auto lon1, auto lat2, auto lon2, auto km) {
  constexpr double degree = M_PI / 180;
  auto& h = km;
  xt::noalias(h) = xt::square(xt::sin((lat2 - lat1) * (degree / 2))) +
                   xt::cos(lat1 * degree) * xt::cos(lat2 * degree) *
                       xt::square(xt::sin((lon2 - lon1) * (degree / 2)));
  xt::noalias(km) = 12742.0 * xt::atan2(xt::sqrt(h), xt::sqrt(1.0 - h));
}

void equivalent_potential_temperature(auto kelvin, auto hpa, auto humidity, auto theta) {
  auto& vapour = theta;
  xt::noalias(vapour) =
      humidity * 6.112F * xt::exp(17.67F * (kelvin - 273.15F) / (kelvin - 29.65F));
  xt::noalias(theta) = kelvin * xt::exp(0.2854F * xt::log(1000.0F / hpa) +
                                        2490 * 0.622F * vapour / ((hpa - vapour) * kelvin));
}

void softmax_rows(auto x, auto y) {
#pragma omp parallel for
  for (std::size_t row = 0; row < x.shape(0); ++row) {
    const auto in = row_of(x, row);
    auto out = row_of(y, row);
    xt::noalias(out) = xt::exp(in - largest_of(in));
    xt::noalias(out) = out * (1 / total_of(out));
  }
}

void layernorm_rows(auto x, auto gain, auto bias, auto y) {
#pragma omp parallel for
  for (std::size_t row = 0; row < x.shape(0); ++row) {
    const auto in = row_of(x, row);
    auto out = row_of(y, row);
    const float mean = total_of(in) / in.size();
    xt::noalias(out) = xt::square(in - mean);
    const float scale = 1 / std::sqrt(total_of(out) / in.size() + 1e-5F);
    xt::noalias(out) = (in - mean) * scale * gain + bias;
  }
}
