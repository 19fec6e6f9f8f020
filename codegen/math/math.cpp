#include "codegen/math/math.hpp"

#include "codegen/lanes.hpp"
#include "codegen/math/functions.hpp"
#include "ir/error.hpp"

namespace frit::codegen::math {
namespace {

Value on_registers(Op op, llvm::ArrayRef<Value> operands) {
  const Value& x = operands.front();
  switch (op) {
    case Op::power: return pow(x, operands[1]);
    case Op::exp: return exp(x);
    case Op::exp2: return exp2(x);
    case Op::expm1: return expm1(x);
    case Op::log: return log(x);
    case Op::log2: return log2(x);
    case Op::log10: return log10(x);
    case Op::log1p: return log1p(x);
    case Op::sin: return sin(x);
    case Op::cos: return cos(x);
    case Op::tan: return tan(x);
    case Op::arcsin: return arcsin(x);
    case Op::arccos: return arccos(x);
    case Op::arctan: return arctan(x);
    case Op::arctan2: return arctan2(x, operands[1]);
    case Op::hypot: return hypot(x, operands[1]);
    case Op::sinh: return sinh(x);
    case Op::cosh: return cosh(x);
    case Op::tanh: return tanh(x);
    case Op::arcsinh: return arcsinh(x);
    case Op::arccosh: return arccosh(x);
    case Op::arctanh: return arctanh(x);
    case Op::cbrt: return cbrt(x);
    case Op::erf: return erf(x);
    case Op::erfc: return erfc(x);
    case Op::gammaln: return gammaln(x);
    default: fail("{} is not a math function", info(op).name);
  }
}

}  // namespace

Value emit(Op op, llvm::ArrayRef<Value> operands) {
  // Working on whole registers gives every width the same instructions, and so the same bits.
  Values registers;
  for (const Value& operand : operands) {
    registers.push_back(in_registers(operand));
  }
  return regroup(on_registers(op, registers), operands.front().width());
}

}  // namespace frit::codegen::math
