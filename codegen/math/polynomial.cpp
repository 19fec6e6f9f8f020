#include "codegen/math/polynomial.hpp"

#include "codegen/floats.hpp"
#include "codegen/math/avx512.hpp"

namespace frit::codegen::math {
namespace {

using Coefficient = llvm::function_ref<Value(int power)>;

/// The terms `first`, `first + stride` and so on below `count`, as a polynomial in x.
Value horner(const Value& x, Coefficient coefficient, int first, int count, int stride = 1) {
  if (first + stride >= count) {
    return coefficient(first);
  }
  const Value higher = horner(x, coefficient, first + stride, count, stride);
  return multiply_add(higher, x, coefficient(first));
}

Value evaluate(const Value& x, Coefficient coefficient, int count) {
  constexpr int longest_chain = 8;
  if (count <= longest_chain) {
    return horner(x, coefficient, 0, count);
  }
  // Even and odd terms form two chains, which halves the latency for one more multiplication. The
  // lowest two terms decide the rounding error, so they stay in Horner's order.
  const Value square = x * x;
  const Value even = horner(square, coefficient, 2, count, 2);
  const Value odd = horner(square, coefficient, 3, count, 2);
  const Value higher = multiply_add(odd, x, even);
  return multiply_add(multiply_add(higher, x, coefficient(1)), x, coefficient(0));
}

}  // namespace

Value polynomial(const Value& x, const Numbers& coefficients) {
  const auto numbers = coefficients.of(x);
  const auto coefficient = [&](int power) { return constant_like(x, numbers[power]); };
  return evaluate(x, coefficient, static_cast<int>(numbers.size()));
}

Value odd_series(const Value& x, const Numbers& coefficients) {
  const Value square = x * x;
  return multiply_add(square * x, polynomial(square, coefficients), x);
}

Value subtract_multiple(const Value& x, const Value& n, const Numbers& terms) {
  Value rest = x;
  for (const double term : terms.of(x)) {
    rest = multiply_add(n, -term, rest);
  }
  return rest;
}

Rounded round_product(const Value& x, double factor, double step) {
  const double shift = rounding_shift(x.dtype) * step;
  const Value shifted = factor == 1 ? x + shift : multiply_add(x, factor, shift);
  return {shifted - shift, bits_of(shifted)};
}

Value piecewise(const Value& x, const Value& piece, const Numbers& pieces) {
  const auto columns = pieces.of(x);
  const std::size_t size = avx512::table_size(x);
  const auto coefficient = [&](int power) {
    return avx512::look_up(columns.subspan(power * size, size), piece);
  };
  return evaluate(x, coefficient, static_cast<int>(columns.size() / size));
}

}  // namespace frit::codegen::math
