#include <fmt/core.h>
#include <llvm/IR/Module.h>

#include "codegen/floats.hpp"
#include "codegen/lanes.hpp"
#include "codegen/math/functions.hpp"

namespace frit::codegen::math {
namespace {

std::string_view sleef_suffix(Extension extension) {
  switch (extension) {
    case Extension::sse2: return "sse2";
    case Extension::sse4: return "sse4";
    case Extension::avx2: return "avx2";
    case Extension::avx512: return "avx512f";
    case Extension::neon: break;
  }
  return "advsimd";
}

/// SLEEF's hyperbolic functions fail where exp(x) overflows, and their inverses where x * x does.
double exp_limit(const Value& x) {
  return x.dtype == float32 ? 88 : 709;
}
double square_limit(const Value& x) {
  return x.dtype == float32 ? 1e19 : 1e154;
}

/// SLEEF up to a size of `limit`, and the C library beyond it.
Value sleef_within(double limit, const std::string& function, const Value& x) {
  return unless_rare(abs(x) > limit, sleef(function, "u10", x),
                     [&] { return call_libm(function, x); });
}

/// SLEEF's odd functions can lose the last bit, and even the sign, of a subnormal argument.
Value identity_near_zero(const Value& x, const Value& elsewhere) {
  return select(abs(x) < 0x1p-30, x, elsewhere);
}

/// Of one element. Even the C library's lgamma may be 4 ULP off in the dtype's own precision.
Value long_double_gammaln(const Value& x) {
  Builder& builder = *x.builder;
  llvm::Type* wide = target_of(x).extension == Extension::neon
                         ? llvm::Type::getFP128Ty(builder.getContext())
                         : llvm::Type::getX86_FP80Ty(builder.getContext());
  const llvm::FunctionCallee function =
      builder.module().getOrInsertFunction("lgammal_r", wide, wide, builder.getPtrTy());
  llvm::Value* unused_sign = builder.stack_slot(builder.getInt32Ty());
  llvm::Value* result =
      builder.CreateCall(function, {builder.CreateFPExt(x.parts.front(), wide), unused_sign});
  return {&builder, x.dtype, {builder.CreateFPTrunc(result, builder.type(x.dtype))}};
}

}  // namespace

Value sleef(std::string_view function, std::string_view bound, llvm::ArrayRef<Value> operands) {
  const Value& x = operands.front();
  const Target& target = target_of(x);
  // Only in the variants with these prefixes is an element independent of its neighbours.
  const std::string symbol = fmt::format("Sleef_{}_{}{}{}_{}{}", target.has_fma() ? "finz" : "cinz",
                                         function, x.dtype == float32 ? 'f' : 'd', x.width().lanes,
                                         bound, sleef_suffix(target.extension));
  return call_function(symbol, operands);
}

Value tan(const Value& x) {
  return identity_near_zero(x, sleef("tan", "u10", x));
}

Value sinh(const Value& x) {
  return identity_near_zero(x, sleef_within(exp_limit(x), "sinh", x));
}

Value cosh(const Value& x) {
  return sleef_within(exp_limit(x), "cosh", x);
}

Value arcsinh(const Value& x) {
  return identity_near_zero(x, sleef_within(square_limit(x), "asinh", x));
}

Value arccosh(const Value& x) {
  return sleef_within(square_limit(x), "acosh", x);
}

Value arctanh(const Value& x) {
  return identity_near_zero(x, sleef("atanh", "u10", x));
}

Value gammaln(const Value& x) {
  // SLEEF loses accuracy near the zeros at negative x, and overflows early.
  const Value unreliable = (x < 0) | (x > square_limit(x));
  return unless_rare(unreliable, sleef("lgamma", "u10", x), [&] {
    return element_by_element(x, [](auto element) { return long_double_gammaln(element[0]); });
  });
}

}  // namespace frit::codegen::math
