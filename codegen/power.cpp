#include "codegen/power.hpp"

#include <cmath>

#include "codegen/floats.hpp"
#include "codegen/lanes.hpp"
#include "codegen/math/avx512.hpp"
#include "codegen/math/math.hpp"

namespace frit::codegen {
namespace {

Value repeated_product(const Value& x, std::uint64_t count) {
  if (count <= 1) {
    return count == 0 ? constant_like(x, 1) : x;
  }
  const Value root = repeated_product(x, count / 2);
  Value square = root * root;
  return count % 2 == 0 ? square : square * x;
}

/// Squares and multiplies until no element has any bits of its exponent left.
Value integer_power(const Value& base, const Value& exponent) {
  Builder& builder = *base.builder;
  const Value exponent_bits = reinterpret(exponent, unsigned_dtype(exponent.dtype));
  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* loop = builder.block("power");
  llvm::BasicBlock* after = builder.block("power_done");
  builder.CreateBr(loop);

  builder.SetInsertPoint(loop);
  const Value product = start_phi(constant_like(base, 1), before);
  const Value factor = start_phi(base, before);
  const Value bits = start_phi(exponent_bits, before);
  Value next_product = select((bits & 1) != 0, product * factor, product);
  const Value next_bits = bits >> 1;
  add_incoming(product, next_product, loop);
  add_incoming(factor, factor * factor, loop);
  add_incoming(bits, next_bits, loop);
  builder.CreateCondBr(any_element(next_bits != 0), loop, after);

  builder.SetInsertPoint(after);
  return next_product;
}

bool is_whole(double number) {
  return number == std::trunc(number);
}

/// How many roundings reach the result of `power_by_products`, counting one that is squared twice.
double roundings(double exponent) {
  const double size = std::abs(exponent);
  return (is_whole(size) ? size - 1 : std::ceil(size)) + (exponent < 0 ? 1 : 0);
}

Value positive_power(const Value& x, double exponent) {
  const auto whole = static_cast<std::uint64_t>(exponent);
  if (is_whole(exponent)) {
    return repeated_product(x, whole);
  }
  // Unlike sqrt, pow treats -0.0 and -infinity as positive.
  const Value base = select(x == -infinity, infinity, x + 0.0);
  return whole == 0 ? sqrt(base) : repeated_product(base, whole) * sqrt(base);
}

/// For a whole or half exponent.
Value power_by_products(const Value& x, double exponent) {
  if (exponent >= 0) {
    return positive_power(x, exponent);
  }
  if (exponent >= -1) {
    return 1 / positive_power(x, -exponent);
  }
  // The denominator could overflow or be subnormal where the result is neither zero nor infinite.
  // So the base moves towards 1 by an even power of two, and the numerator makes up for it.
  const double step = 2 * std::ceil((fraction_bits(x.dtype) + 3) / (-2 * exponent));
  const Value large = abs(x) > 1;
  const auto towards_one = [&](double bits) {
    return select(large, constant_like(x, std::exp2(-bits)), std::exp2(bits));
  };
  return towards_one(step * -exponent) / positive_power(x * towards_one(step), -exponent);
}

/// For a negative half exponent, without the divider, which takes longer than all of this. With y
/// near 1 / sqrt(x) and d = x y^2 - 1, the result is y^(-2 exponent) (1 + d)^exponent.
Value power_of_reciprocal_root(const Value& x, double exponent) {
  // With half of its bits, y has an exact square.
  const Value y =
      clear_low_bits(math::avx512::rough_reciprocal_root(x), fraction_bits(x.dtype) / 2 + 1);
  const Value square = y * y;
  const Value d = multiply_add(x, square, -1);
  const auto whole = static_cast<std::uint64_t>(-exponent);
  const Value leading = whole == 0 ? y : repeated_product(square, whole) * y;

  std::vector<double> binomials{exponent};
  for (int term = 2; term <= (x.dtype == float32 ? 2 : 4); ++term) {
    binomials.push_back(binomials.back() * (exponent - term + 1) / term);
  }
  Value series = constant_like(x, binomials.back());
  for (auto binomial = binomials.rbegin() + 1; binomial != binomials.rend(); ++binomial) {
    series = multiply_add(series, d, *binomial);
  }
  const Value usual = multiply_add(leading, series * d, leading);
  return unless_rare(~(abs(usual) < infinity), usual,
                     [&] { return power_by_products(x, exponent); });
}

std::optional<Value> constant_float_power(const Value& x, double exponent) {
  // The last rounding costs half a ULP and each earlier one less than a whole: 3.5 in all.
  constexpr int most_roundings = 4;
  constexpr int largest_exponent = 8;
  if (exponent == 0.5) {
    return sqrt(x);
  }
  if (!is_whole(2 * exponent) || std::abs(exponent) > largest_exponent) {
    return std::nullopt;
  }
  if (roundings(exponent) <= most_roundings) {
    if (exponent < 0 && !is_whole(exponent) && math::avx512::available(x)) {
      return regroup(power_of_reciprocal_root(in_registers(x), exponent), x.width());
    }
    return power_by_products(x, exponent);
  }
  if (x.dtype == float32) {
    return convert(power_by_products(convert(x, float64), exponent), float32);
  }
  return std::nullopt;
}

}  // namespace

Value power(const Value& base, const Value& exponent) {
  const auto known = known_constant(exponent);
  if (!is_float(base.dtype)) {
    return known ? repeated_product(base, known->bits()) : integer_power(base, exponent);
  }
  if (known) {
    if (auto result = constant_float_power(base, known->as<double>())) {
      return *std::move(result);
    }
  }
  return math::emit(Op::power, {base, exponent});
}

}  // namespace frit::codegen
