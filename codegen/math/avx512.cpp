#include "codegen/math/avx512.hpp"

#include <llvm/IR/IntrinsicsX86.h>

#include "codegen/arithmetic.hpp"

namespace frit::codegen::math::avx512 {
namespace {

using namespace llvm::Intrinsic;

/// Calls an intrinsic that ends in a fallback for masked lanes, a mask and a rounding mode.
llvm::Value* call_unmasked(const Value& x, ID for_float32, ID for_float64,
                           llvm::SmallVector<llvm::Value*, 5> arguments) {
  constexpr int current_rounding = 4;
  Builder& builder = *x.builder;
  arguments.append({llvm::PoisonValue::get(x.parts.front()->getType()),
                    builder.getInt(llvm::APInt::getAllOnes(x.width().lanes)),
                    builder.getInt32(current_rounding)});
  return builder.CreateIntrinsic(x.dtype == float32 ? for_float32 : for_float64, {}, arguments);
}

llvm::Value* constant_vector(llvm::Type* element, std::span<const double> numbers) {
  llvm::SmallVector<llvm::Constant*, 16> elements;
  for (const double number : numbers) {
    elements.push_back(llvm::ConstantFP::get(element, number));
  }
  return llvm::ConstantVector::get(elements);
}

}  // namespace

bool available(const Value& x) {
  return target_of(x).extension == Extension::avx512;
}

int table_size(const Value& x) {
  return 2 * x.width().lanes;
}

Value look_up(std::span<const double> table, const Value& index) {
  Builder& builder = *index.builder;
  const DType dtype = *find_dtype(Kind::floating, itemsize(index.dtype));
  llvm::Value* low = constant_vector(builder.type(dtype), table.first(table.size() / 2));
  llvm::Value* high = constant_vector(builder.type(dtype), table.last(table.size() / 2));
  const ID id = dtype == float32 ? x86_avx512_vpermi2var_ps_512 : x86_avx512_vpermi2var_pd_512;
  const auto emit = [&](auto* part) { return builder.CreateIntrinsic(id, {}, {low, part, high}); };
  return each_part(dtype, emit, index);
}

Value scale(const Value& x, const Value& exponent) {
  const auto emit = [&](auto* a, auto* b) {
    return call_unmasked(x, x86_avx512_mask_scalef_ps_512, x86_avx512_mask_scalef_pd_512, {a, b});
  };
  return each_part(x.dtype, emit, x, exponent);
}

Value rough_reciprocal_root(const Value& x) {
  const ID id = x.dtype == float32 ? x86_avx512_rsqrt14_ps_512 : x86_avx512_rsqrt14_pd_512;
  const auto emit = [&](auto* part) {
    return x.builder->CreateIntrinsic(
        id, {},
        {part, llvm::PoisonValue::get(part->getType()),
         x.builder->getInt(llvm::APInt::getAllOnes(x.width().lanes))});
  };
  return each_part(x.dtype, emit, x);
}

Value exponent(const Value& x) {
  const auto emit = [&](auto* part) {
    return call_unmasked(x, x86_avx512_mask_getexp_ps_512, x86_avx512_mask_getexp_pd_512, {part});
  };
  return each_part(x.dtype, emit, x);
}

Value significand(const Value& x) {
  constexpr int from_three_quarters = 0b0011;
  constexpr int positive_or_nan = 0b1100;
  const auto emit = [&](auto* part) {
    return call_unmasked(x, x86_avx512_mask_getmant_ps_512, x86_avx512_mask_getmant_pd_512,
                         {part, x.builder->getInt32(from_three_quarters | positive_or_nan)});
  };
  return each_part(x.dtype, emit, x);
}

}  // namespace frit::codegen::math::avx512
