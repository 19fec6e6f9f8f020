#include <frit/numeric.hpp>

#include "engine/language/library.hpp"
#include "engine/language/values/out.hpp"

namespace frit::language {
namespace {

Value both(std::pair<Tensor, Tensor> results) {
  return tuple_of_tensors({std::move(results.first), std::move(results.second)});
}

Value with_finite_values(const Value& x, bool copy, double nan, std::optional<double> posinf,
                         std::optional<double> neginf) {
  Tensor result = nan_to_num(to<Tensor>(x), {nan, posinf, neginf});
  const bool is_in_place = !copy && x.is<Tensor>() && !x.get<Tensor>()->is_scalar();
  return deliver(std::move(result), is_in_place ? x : None{});
}

}  // namespace

void add_numeric(Library& library) {
  library.add({
      {"round", "a, decimals=0, out=None", "a to so many decimal places, ties to even", round,
       Role::also_method},
      {"fabs", "x, out=None", "the absolute value, as a float", fabs},
      {"float_power", "a, b, out=None", "a ** b, in float64 at least", float_power},
      {"divmod", "a, b", "a // b and a % b",
       [](const Operand& a, const Operand& b) { return both(divmod(a, b)); }},
      {"modf", "x", "the fractional and the whole part",
       [](Operand x) { return both(modf(std::move(x))); }},
      {"logaddexp", "a, b, out=None", "log(exp(a) + exp(b)), without overflow", logaddexp},
      {"logaddexp2", "a, b, out=None", "log2(exp2(a) + exp2(b)), without overflow", logaddexp2},
      {"expit", "x, out=None", "the logistic function, 1 / (1 + exp(-x))", expit},
      {"logit", "p, out=None", "log(p / (1 - p))", logit},
      {"xlogy", "x, y, out=None", "x * log(y), but 0 where x is 0", xlogy},
      {"sinc", "x", "sin(pi x) / (pi x), and 1 at 0", sinc},
      {"heaviside", "x, h, out=None", "0 below zero, 1 above, and h at zero", heaviside},
      {"isposinf", "x, out=None", "whether x is infinity", isposinf},
      {"isneginf", "x, out=None", "whether x is minus infinity", isneginf},
      {"nan_to_num", "x, copy=True, nan=0.0, posinf=None, neginf=None",
       "x with finite numbers for NaN and the infinities", with_finite_values},
      {"logspace", "start, stop, num=50, endpoint=True, base=10.0, dtype=None",
       "base to num evenly spaced powers", logspace},
      {"polyval", "p, x", "the polynomial with coefficients p, the highest power's first, at x",
       polyval},
  });
  library.add_alias("around", "round");
  library.add_alias("fix", "trunc");
}

}  // namespace frit::language
