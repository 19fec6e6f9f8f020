#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <random>

#include "codegen/floats.hpp"
#include "harness.hpp"
#include "ir/evaluate.hpp"

namespace frit::codegen::testing {
namespace {

using std::numbers::pi;

/// FRIT_SWEEP=n draws n arguments of each kind, instead of a few, and prints the worst errors.
const char* const requested_sweep = std::getenv("FRIT_SWEEP");
const int sweep_size = requested_sweep != nullptr ? std::atoi(requested_sweep) : 3000;

struct Interval {
  double low = -infinity;
  double high = infinity;
};

struct Function {
  Op op;
  /// Where to look closely, besides the whole range.
  std::vector<Interval> arguments;
  Interval range = {};
  double most_ulp = 3.5;
};

const std::vector<Function> functions{
    {Op::exp, {{-1, 1}, {-105, 90}, {-746, 710}}, {0, infinity}, 2},
    {Op::exp2, {{-1, 1}, {-151, 129}, {-1076, 1025}}, {0, infinity}},
    {Op::expm1, {{-1, 1}, {-40, 90}, {700, 710}}, {-1, infinity}},
    {Op::log, {{0.3, 3}, {0, 1e-38}, {0, 1e-308}}, {}, 2},
    {Op::log2, {{0.3, 3}}},
    {Op::log10, {{0.3, 3}}},
    {Op::log1p, {{-1, 2}}},
    {Op::sin, {{-7, 7}, {0, 5000}, {0, 1e5}, {0, 1e7}, {0, 2e12}}, {-1, 1}},
    {Op::cos, {{-7, 7}, {0, 5000}, {0, 1e5}, {0, 1e7}, {0, 2e12}}, {-1, 1}},
    {Op::tan, {{-7, 7}, {0, 5000}, {0, 1e5}, {0, 1e7}, {0, 2e12}}},
    {Op::arcsin, {{-1, 1}, {0.49, 0.55}}, {-pi / 2, pi / 2}},
    {Op::arccos, {{-1, 1}}, {0, pi}},
    {Op::arctan, {{-3, 3}}, {-pi / 2, pi / 2}},
    {Op::arctan2, {{-3, 3}}, {-pi, pi}},
    {Op::hypot, {{-3, 3}, {0, 1e-15}, {0, 1e-38}, {0, 1e-145}, {0, 1e-308}}, {0, infinity}},
    {Op::sinh, {{-3, 3}, {0.3, 0.5}, {0, 40}, {87, 90}, {708, 711}}},
    {Op::cosh, {{-3, 3}, {0, 40}, {87, 90}, {708, 711}}, {1, infinity}},
    {Op::tanh, {{-1, 1}, {0, 0.2}, {1, 4}, {0, 20}}, {-1, 1}},
    {Op::arcsinh, {{-3, 3}, {0, 0.6}, {0, 100}}},
    {Op::arccosh, {{1, 3}, {1, 1.15}, {1, 1.001}, {-100, 100}}, {0, infinity}},
    {Op::arctanh, {{-1, 1}, {0, 0.3}, {0.999, 1.001}}},
    {Op::cbrt, {{-9, 9}, {0, 1e-37}, {0, 1e-307}}},
    {Op::erf, {{-1.5, 1.5}, {0, 6.5}}, {-1, 1}},
    {Op::erfc, {{-6, 11}, {0, 2}, {0, 28}}, {0, 2}},
    {Op::gammaln, {{0, 4}, {0.99, 1.01}, {1.99, 2.01}, {-20, 20}, {-5, 0}, {-3, -2}, {-1e7, 0}}},
    {Op::power, {{0, 4}, {-20, 20}}},
};

void append_uniform(Column& column, DType dtype, Interval interval, std::mt19937_64& random) {
  std::uniform_real_distribution<double> distribution(interval.low, interval.high);
  for (int i = 0; i < sweep_size; ++i) {
    column.push_back(Scalar(distribution(random)).cast(dtype));
  }
}

/// In units of the last place of the exact result. Zeros, infinities and NaN must match outright.
double ulp_error(Scalar got, long double exact) {
  const DType dtype = got.dtype();
  const Scalar rounded = Scalar(static_cast<double>(exact)).cast(dtype);
  const auto value = got.as<double>();
  if (exact == 0 || !std::isfinite(exact) || std::isnan(value)) {
    return identical(got, rounded) ? 0 : infinity;
  }
  if (std::signbit(value) != std::signbit(exact)) {
    return infinity;
  }
  // Overflow counts as reaching the next power of two.
  const long double top = std::ldexp(1.0L, exponent_bias(dtype) + 1);
  const long double size = std::min(std::abs(exact), top);
  const int exponent = std::clamp(std::ilogb(size), 1 - exponent_bias(dtype), exponent_bias(dtype));
  const long double difference = std::abs(std::min<long double>(std::abs(value), top) - size);
  return static_cast<double>(std::ldexp(difference, fraction_bits(dtype) - exponent));
}

void check_accuracy(const Function& function, const Call& call, const std::vector<Column>& inputs) {
  std::vector<long double> exact;
  for (std::size_t row = 0; row < inputs.front().size(); ++row) {
    const std::vector<Scalar> operands = operands_at(call, inputs, row);
    exact.push_back(
        *ir::math_function(call.op, operands.front().as<double>(), operands.back().as<double>()));
  }
  const auto low = Scalar(function.range.low).cast(call.result).as<double>();
  const auto high = Scalar(function.range.high).cast(call.result).as<double>();
  std::string report;
  for (const Target& target : runnable_targets()) {
    const Width width{target.vector_bytes / itemsize(call.result), 1};
    const Column got = run(call, target, width, inputs);
    std::vector<double> errors;
    for (std::size_t row = 0; row < got.size(); ++row) {
      const auto value = got[row].as<double>();
      errors.push_back(value < low || value > high ? infinity : ulp_error(got[row], exact[row]));
    }
    const auto worst = std::ranges::max_element(errors) - errors.begin();
    CHECK_MESSAGE(errors[worst] <= function.most_ulp,
                  describe(call, operands_at(call, inputs, worst), target, width), " is ",
                  to_string(got[worst]), ", not ", to_string(static_cast<double>(exact[worst])));
    report += fmt::format("  {} {:.2f}", target.cpu, errors[worst]);
  }
  if (requested_sweep != nullptr) {
    fmt::print("{:8} {:5} {}{}\n", info(call.op).name,
               call.constant ? to_string(*call.constant) : "", name(call.result), report);
  }
}

Call call_of(Op op, DType dtype) {
  return {op, dtype, std::vector(info(op).arity, dtype)};
}

std::vector<Column> arguments_for(const Function& function, const Call& call) {
  std::vector<Column> inputs = sample_inputs(call.inputs, sweep_size);
  std::mt19937_64 random(2);
  for (const Interval interval : function.arguments) {
    for (Column& column : inputs) {
      append_uniform(column, call.result, interval, random);
    }
  }
  return inputs;
}

const Function& function_of(Op op) {
  return *std::ranges::find(functions, op, &Function::op);
}

TEST_CASE("math functions are within their error bounds and ranges") {
  for (const Function& function : functions) {
    for (const DType dtype : {float32, float64}) {
      const Call call = call_of(function.op, dtype);
      check_accuracy(function, call, arguments_for(function, call));
    }
  }
}

TEST_CASE("math: sin, cos and tan are accurate next to multiples of pi / 2") {
  for (const DType dtype : {float32, float64}) {
    Column arguments;
    for (std::int64_t multiple = 1; multiple >> 43 == 0;
         multiple += 1 + 5 * multiple / sweep_size) {
      const long double nearby = multiple * std::numbers::pi_v<long double> / 2;
      arguments.push_back(Scalar(static_cast<double>(nearby)).cast(dtype));
    }
    for (const Op op : {Op::sin, Op::cos, Op::tan}) {
      check_accuracy(function_of(op), call_of(op, dtype), {arguments});
    }
  }
}

TEST_CASE("math: power is accurate where a large exponent magnifies the logarithm's error") {
  for (const DType dtype : {float32, float64}) {
    std::mt19937_64 random(3);
    Column bases;
    append_uniform(bases, dtype, {0.5, 2}, random);
    append_uniform(bases, dtype, {1.45, 1.55}, random);
    append_uniform(bases, dtype, {0.9, 1.1}, random);
    const double reach = exponent_bias(dtype) + fraction_bits(dtype);
    std::uniform_real_distribution<double> result_exponent(-reach, reach);
    Column exponents;
    for (const Scalar base : bases) {
      const double exponent = result_exponent(random) / std::log2(base.as<double>());
      exponents.push_back(Scalar(exponent).cast(dtype));
    }
    check_accuracy(function_of(Op::power), call_of(Op::power, dtype), {bases, exponents});
  }
}

TEST_CASE("math: constant powers are accurate over the whole range") {
  for (const DType dtype : {float32, float64}) {
    for (const double exponent : {0., 1., 2., 3., 5., 8., -1., -2., -3., -4., -8., 1.5, 2.5, 3.5,
                                  7.5, -0.5, -1.5, -2.5, -3.5}) {
      const Call call{Op::power, dtype, {dtype}, Scalar(exponent).cast(dtype)};
      check_accuracy(function_of(Op::power), call, arguments_for(function_of(Op::power), call));
    }
  }
}

TEST_CASE("math: a constant power of 0.5 is the square root") {
  const Column bases = edge_values(float64);
  const Column got = run({Op::power, float64, {float64}, 0.5}, Target::host(), {2, 1}, {bases});
  for (std::size_t row = 0; row < bases.size(); ++row) {
    CHECK(identical(got[row], std::sqrt(bases[row].as<double>())));
  }
}

TEST_CASE("math: results that people expect to be whole are") {
  const auto check_whole = [](Op op, DType dtype, const std::vector<std::vector<double>>& rows) {
    std::vector<Column> inputs(info(op).arity);
    for (const auto& row : rows) {
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        inputs[i].push_back(Scalar(row[i]).cast(dtype));
      }
    }
    const Call call = call_of(op, dtype);
    for (const Target& target : runnable_targets()) {
      const Column got = run(call, target, {}, inputs);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        CHECK_MESSAGE(got[row].as<double>() == rows[row].back(),
                      describe(call, operands_at(call, inputs, row), target, {}));
      }
    }
  };
  for (const DType dtype : {float32, float64}) {
    std::vector<std::vector<double>> powers_of_ten;
    for (int exponent = -20; exponent <= 22; ++exponent) {
      powers_of_ten.push_back({std::pow(10.0, exponent), static_cast<double>(exponent)});
    }
    check_whole(Op::log10, dtype, powers_of_ten);
    std::vector<std::vector<double>> cubes;
    for (int root = -256; root <= 256; ++root) {
      cubes.push_back({std::pow(root, 3), static_cast<double>(root)});
    }
    check_whole(Op::cbrt, dtype, cubes);
    check_whole(Op::cosh, dtype, {{0, 1}});
    check_whole(Op::log2, dtype, {{1, 0}, {8, 3}, {0x1p-140, -140}});
    check_whole(Op::exp2, dtype, {{0, 1}, {3, 8}, {-140, 0x1p-140}});
    check_whole(Op::exp, dtype, {{0, 1}});
    check_whole(Op::cos, dtype, {{0, 1}, {pi, -1}});
    check_whole(Op::sin, dtype, {{pi / 2, 1}});
    check_whole(Op::tanh, dtype, {{30, 1}, {-infinity, -1}});
    check_whole(Op::erf, dtype, {{7, 1}, {-infinity, -1}});
    check_whole(Op::erfc, dtype, {{0, 1}, {-7, 2}, {28, 0}});
    check_whole(Op::arccos, dtype, {{1, 0}});
    check_whole(Op::hypot, dtype, {{3, 4, 5}, {-7, 0, 7}, {0, 0, 0}});
    check_whole(Op::power, dtype,
                {{2, 10, 1024},
                 {10, 2, 100},
                 {10, 5, 1e5},
                 {3, 2, 9},
                 {-3, 3, -27},
                 {5, 3, 125},
                 {7, 1, 7},
                 {9, 0.5, 3}});
  }
}

TEST_CASE("math: a result depends on neither the width nor the neighbours") {
  std::size_t turn = 0;
  for (const Function& function : functions) {
    for (const DType dtype : {float32, float64}) {
      const Target& target = runnable_targets()[turn++ / 2 % runnable_targets().size()];
      const Call call = call_of(function.op, dtype);
      const std::vector<Column> inputs = sample_inputs(call.inputs, 1000);
      const Column alone = run(call, target, {}, inputs);
      const Width width = widths_for(dtype, target)[1 + turn % 3];
      CHECK_MESSAGE(std::ranges::equal(alone, run(call, target, width, inputs), identical),
                    describe(call, {}, target, width));
    }
  }
}

}  // namespace
}  // namespace frit::codegen::testing
