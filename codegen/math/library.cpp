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

/// Of one element. Even the C library's lgamma may be 4 ULP off in the dtype's own precision.
Value wider_gammaln(const Value& x) {
  Builder& builder = *x.builder;
  llvm::Type* long_double = target_of(x).extension == Extension::neon
                                ? llvm::Type::getFP128Ty(builder.getContext())
                                : llvm::Type::getX86_FP80Ty(builder.getContext());
  llvm::Type* wide = x.dtype == float32 ? builder.getDoubleTy() : long_double;
  const llvm::FunctionCallee function = builder.module().getOrInsertFunction(
      x.dtype == float32 ? "lgamma_r" : "lgammal_r", wide, wide, builder.getPtrTy());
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

Value gammaln(const Value& x) {
  // SLEEF loses accuracy near the zeros at negative x, and fails early at both ends of the range.
  const Value usual = sleef("lgamma", "u10", x);
  const Value unreliable = ((x < 0) & (abs(usual) < 0x1p-6)) | (abs(x) > 1e19);
  return unless_rare(unreliable, usual, [&] {
    // The C library is slow, except at 1.
    return element_by_element(select(unreliable, x, 1),
                              [](auto element) { return wider_gammaln(element[0]); });
  });
}

}  // namespace frit::codegen::math
