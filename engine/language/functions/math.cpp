#include <array>
#include <cmath>
#include <numbers>

#include <frit/watch.hpp>

#include "engine/language/library.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/operators.hpp"
#include "ir/error.hpp"

// Python's math module. Unlike NumPy's functions, these return Python numbers, which are weak.
namespace frit::language {
namespace {

using Real = double (*)(double);

constexpr auto real_functions = std::to_array<std::pair<std::string_view, Real>>({
    {"acos", ::acos},     {"acosh", ::acosh}, {"asin", ::asin},   {"asinh", ::asinh},
    {"atan", ::atan},     {"atanh", ::atanh}, {"cbrt", ::cbrt},   {"cos", ::cos},
    {"cosh", ::cosh},     {"erf", ::erf},     {"erfc", ::erfc},   {"exp", ::exp},
    {"exp2", ::exp2},     {"expm1", ::expm1}, {"fabs", ::fabs},   {"gamma", ::tgamma},
    {"lgamma", ::lgamma}, {"log10", ::log10}, {"log1p", ::log1p}, {"log2", ::log2},
    {"sin", ::sin},       {"sinh", ::sinh},   {"sqrt", ::sqrt},   {"tan", ::tan},
    {"tanh", ::tanh},
});

// Python raises an error where C makes a NaN, or an infinity of a finite number.
double checked(std::string_view function, double result, double x, double y = 0) {
  if (std::isnan(result) && !std::isnan(x) && !std::isnan(y)) {
    fail("{} is outside the domain of {}", x, function);
  }
  if (std::isinf(result) && std::isfinite(x) && std::isfinite(y)) {
    fail("{} has no finite result for {}", function, x);
  }
  return result;
}

void add_real_function(Library& library, std::string_view name, Real function) {
  const std::string path = fmt::format("math.{}", name);
  const auto body = [path, function](Invocation& call) {
    const auto x = call.next<double>();
    call.is_converting = false;
    return checked(path, function(x), x);
  };
  library.add({{path, "x", "the C library's function, of one Python number", Binding(1, body)}});
}

double logarithm(double x, std::optional<double> base) {
  const double natural = checked("math.log", std::log(x), x);
  return base ? real_number(number_binary(Op::divide, natural, logarithm(*base, {}))) : natural;
}

template <Real round>
Integer rounded(const Value& x) {
  const Value number = to_number(x);
  return number.is<double>() ? truncate(round(real_number(number))) : *whole_number(number);
}

Integer factorial(Integer n) {
  if (n < 0) {
    fail("a negative number has no factorial");
  }
  Integer product = 1;
  for (; n > 1; --n) {
    product = checked_multiply(product, n);
  }
  return product;
}

Integer greatest_common_divisor(Integer a, Integer b) {
  while (b != 0) {
    a = std::exchange(b, a % b);
  }
  return a < 0 ? -a : a;
}

Value product(Values factors) {
  Value result = 1;
  for (Value& factor : factors) {
    Watch::check();
    if (factor.is<Sequence>() || factor.is<std::string>()) {  // which would be repeated
      refuse_type(factor, "numbers or arrays to multiply");
    }
    result = binary(Op::multiply, std::move(result), std::move(factor));
  }
  return result;
}

bool is_close(double a, double b, double relative, double absolute) {
  const double allowed = std::max(relative * std::max(std::abs(a), std::abs(b)), absolute);
  return a == b || (std::isfinite(a) && std::isfinite(b) && std::abs(a - b) <= allowed);
}

}  // namespace

void add_math(Library& library) {
  using std::numbers::pi;
  for (const auto& [name, function] : real_functions) {
    add_real_function(library, name, function);
  }
  library.add({
      {"math.log", "x, base=None", "the logarithm, natural by default", logarithm},
      {"math.pow", "x, y", "x to the power y, as a float",
       [](double x, double y) { return checked("math.pow", std::pow(x, y), x, y); }},
      {"math.fmod", "x, y", "the remainder with the sign of x",
       [](double x, double y) { return checked("math.fmod", std::fmod(x, y), x, y); }},
      {"math.atan2", "y, x", "the angle of the point (x, y)", ::atan2},
      {"math.hypot", "x, y", "the distance of the point (x, y) from the origin", ::hypot},
      {"math.copysign", "x, y", "the size of x with the sign of y", ::copysign},
      {"math.degrees", "x", "radians as degrees", [](double x) { return x * (180 / pi); }},
      {"math.radians", "x", "degrees as radians", [](double x) { return x * (pi / 180); }},
      {"math.floor", "x", "the nearest int at or below", rounded<::floor>},
      {"math.ceil", "x", "the nearest int at or above", rounded<::ceil>},
      {"math.trunc", "x", "the nearest int towards zero", rounded<::trunc>},
      {"math.isnan", "x", "whether x is NaN", [](double x) { return std::isnan(x); }},
      {"math.isinf", "x", "whether x is infinite", [](double x) { return std::isinf(x); }},
      {"math.isfinite", "x", "whether x is neither infinite nor NaN",
       [](double x) { return std::isfinite(x); }},
      {"math.isclose", "a, b, *, rel_tol=1e-09, abs_tol=0.0",
       "whether a and b are within either tolerance", is_close},
      {"math.factorial", "n", "the product of 1 to n", factorial},
      {"math.gcd", "a, b", "the greatest common divisor", greatest_common_divisor},
      {"math.prod", "iterable", "the product of the items", product},
  });
  for (const std::string_view name : {"e", "inf", "nan", "pi"}) {
    library.add_alias(fmt::format("math.{}", name), name);
  }
  library.add_constant("math.tau", 2 * pi);
}

}  // namespace frit::language
