#include "codegen/math/math.hpp"

#include "codegen/floats.hpp"
#include "codegen/lanes.hpp"
#include "ir/error.hpp"

namespace frit::codegen::math {
namespace {

std::string sleef_name(const std::string& function, const std::string& accuracy, const Value& x) {
  std::string_view extension;
  switch (target_of(x).extension) {
    case Extension::sse2: extension = "sse2"; break;
    case Extension::sse4: extension = "sse4"; break;
    case Extension::avx2: extension = "avx2"; break;
    case Extension::avx512: extension = "avx512f"; break;
    case Extension::neon: extension = "advsimd"; break;
  }
  // Only in the variants with these prefixes is an element independent of its neighbours.
  return fmt::format("Sleef_{}_{}{}{}_{}{}", target_of(x).has_fma() ? "finz" : "cinz", function,
                     x.dtype == float32 ? 'f' : 'd', x.width().lanes, accuracy, extension);
}

Value on_registers(Op op, llvm::ArrayRef<Value> operands) {
  const Value& x = operands.front();
  const auto sleef = [&](const std::string& function, const std::string& accuracy = "u10") {
    return call_function(sleef_name(function, accuracy, x), operands);
  };
  const auto sleef_within = [&](double limit, const std::string& function) {
    return unless_rare(abs(x) > limit, sleef(function), [&] { return call_libm(function, x); });
  };
  const bool single = x.dtype == float32;
  switch (op) {
    case Op::power: return sleef("pow");
    case Op::exp: return sleef("exp");
    case Op::exp2: return sleef("exp2");
    case Op::expm1: return sleef("expm1");
    case Op::log: return sleef("log");
    case Op::log2: return sleef("log2");
    case Op::log10: return sleef("log10");
    case Op::log1p: return sleef_within(1e37, "log1p");
    case Op::sin: return sleef("sin");
    case Op::cos: return sleef("cos");
    case Op::tan: return sleef("tan");
    case Op::arcsin: return sleef("asin");
    case Op::arccos: return sleef("acos");
    case Op::arctan: return sleef("atan");
    case Op::arctan2: return sleef("atan2");
    case Op::hypot: return sleef("hypot", "u05");
    case Op::sinh: return sleef_within(single ? 88 : 709, "sinh");
    case Op::cosh: return sleef_within(single ? 88 : 709, "cosh");
    case Op::tanh: return sleef("tanh");
    case Op::arcsinh: return sleef_within(single ? 1e19 : 1e154, "asinh");
    case Op::arccosh: return sleef_within(single ? 1e19 : 1e154, "acosh");
    case Op::arctanh: return sleef("atanh");
    case Op::cbrt: return sleef("cbrt");
    case Op::erf: return sleef("erf");
    case Op::erfc: return sleef("erfc", "u15");
    case Op::gammaln: return sleef("lgamma");
    default: fail("{} is not a math function", info(op).name);
  }
}

}  // namespace

Value emit(Op op, llvm::ArrayRef<Value> operands) {
  // Working on whole registers gives every width the same instructions, and so the same bits.
  llvm::SmallVector<Value, 2> registers;
  for (const Value& operand : operands) {
    registers.push_back(in_registers(operand));
  }
  return regroup(on_registers(op, registers), operands.front().width());
}

}  // namespace frit::codegen::math
