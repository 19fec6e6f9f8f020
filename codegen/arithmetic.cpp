#include "codegen/arithmetic.hpp"

namespace frit::codegen {
namespace {

using llvm::CmpInst;
using llvm::Instruction;

std::pair<Value, Value> resolve(const Term& a, const Term& b) {
  const Value& model = a.is_value() ? a.value() : b.value();
  return {a.like(model), b.like(model)};
}

/// An LLVM opcode or predicate for each kind of dtype. Bool counts as unsigned.
template <class Code>
struct ByKind {
  Code floating;
  Code signed_integer;
  Code unsigned_integer = signed_integer;

  Code of(DType dtype) const {
    if (is_float(dtype)) {
      return floating;
    }
    return is_signed(dtype) ? signed_integer : unsigned_integer;
  }
};

Value binary(ByKind<Instruction::BinaryOps> opcodes, const Term& left, const Term& right) {
  const auto [a, b] = resolve(left, right);
  Builder& builder = *a.builder;
  const auto opcode = opcodes.of(a.dtype);
  const auto emit = [&](auto* x, auto* y) { return builder.CreateBinOp(opcode, x, y); };
  return each_part(a.dtype, emit, a, b);
}

/// Floats are combined by their bits.
Value bitwise(Instruction::BinaryOps opcode, const Term& left, const Term& right) {
  const auto [a, b] = resolve(left, right);
  if (is_float(a.dtype)) {
    return reinterpret(binary({opcode, opcode}, bits_of(a), bits_of(b)), a.dtype);
  }
  return binary({opcode, opcode}, a, b);
}

Value compare(ByKind<CmpInst::Predicate> predicates, const Term& left, const Term& right) {
  const auto [a, b] = resolve(left, right);
  Builder& builder = *a.builder;
  const auto predicate = predicates.of(a.dtype);
  const auto emit = [&](auto* x, auto* y) { return builder.CreateCmp(predicate, x, y); };
  return each_part(bool_, emit, a, b);
}

}  // namespace

Value Term::like(const Value& model) const {
  return is_value() ? value() : constant_like(model, std::get<Scalar>(content_));
}

Value constant_like(const Value& model, Scalar number) {
  return model.builder->constant(number.cast(model.dtype), model.width());
}

std::optional<Scalar> known_constant(const Value& x) {
  const auto* known = llvm::dyn_cast<llvm::Constant>(x.parts.front());
  if (known == nullptr || !llvm::all_equal(x.parts)) {
    return std::nullopt;
  }
  if (known->getType()->isVectorTy()) {
    known = known->getSplatValue();
  }
  std::uint64_t bits = 0;
  if (const auto* integer = llvm::dyn_cast_if_present<llvm::ConstantInt>(known)) {
    bits = integer->getZExtValue();
  } else if (const auto* real = llvm::dyn_cast_if_present<llvm::ConstantFP>(known)) {
    bits = real->getValue().bitcastToAPInt().getZExtValue();
  } else {
    return std::nullopt;
  }
  return Scalar::read(x.dtype, &bits);
}

Value operator+(const Term& a, const Term& b) {
  return binary({Instruction::FAdd, Instruction::Add}, a, b);
}
Value operator-(const Term& a, const Term& b) {
  return binary({Instruction::FSub, Instruction::Sub}, a, b);
}
Value operator*(const Term& a, const Term& b) {
  return binary({Instruction::FMul, Instruction::Mul}, a, b);
}
Value operator/(const Term& a, const Term& b) {
  return binary({Instruction::FDiv, Instruction::SDiv, Instruction::UDiv}, a, b);
}
Value operator&(const Term& a, const Term& b) {
  return bitwise(Instruction::And, a, b);
}
Value operator|(const Term& a, const Term& b) {
  return bitwise(Instruction::Or, a, b);
}
Value operator^(const Term& a, const Term& b) {
  return bitwise(Instruction::Xor, a, b);
}
Value operator<<(const Term& a, const Term& b) {
  return binary({Instruction::Shl, Instruction::Shl}, a, b);
}
Value operator>>(const Term& a, const Term& b) {
  return binary({Instruction::AShr, Instruction::AShr, Instruction::LShr}, a, b);
}

Value operator-(const Value& x) {
  if (!is_float(x.dtype)) {
    return 0 - x;
  }
  return each_part(x.dtype, [&](auto* part) { return x.builder->CreateFNeg(part); }, x);
}
Value operator~(const Value& x) {
  return x ^ -1;
}

Value operator==(const Term& a, const Term& b) {
  return compare({CmpInst::FCMP_OEQ, CmpInst::ICMP_EQ}, a, b);
}
Value operator!=(const Term& a, const Term& b) {
  return compare({CmpInst::FCMP_UNE, CmpInst::ICMP_NE}, a, b);
}
Value operator<(const Term& a, const Term& b) {
  return compare({CmpInst::FCMP_OLT, CmpInst::ICMP_SLT, CmpInst::ICMP_ULT}, a, b);
}
Value operator<=(const Term& a, const Term& b) {
  return compare({CmpInst::FCMP_OLE, CmpInst::ICMP_SLE, CmpInst::ICMP_ULE}, a, b);
}
Value operator>(const Term& a, const Term& b) {
  return compare({CmpInst::FCMP_OGT, CmpInst::ICMP_SGT, CmpInst::ICMP_UGT}, a, b);
}
Value operator>=(const Term& a, const Term& b) {
  return compare({CmpInst::FCMP_OGE, CmpInst::ICMP_SGE, CmpInst::ICMP_UGE}, a, b);
}

Value select(const Value& condition, const Term& if_true, const Term& if_false) {
  const auto [a, b] = resolve(if_true, if_false);
  const auto emit = [&](auto*... parts) { return condition.builder->CreateSelect(parts...); };
  return each_part(a.dtype, emit, condition, a, b);
}

// On x86 each of these comparisons and selects is matched to one instruction.
Value at_most(const Value& x, const Term& limit) {
  return select(limit < x, limit, x);
}
Value at_least(const Value& x, const Term& limit) {
  return select(limit > x, limit, x);
}
Value clamp(const Value& x, const Term& low, const Term& high) {
  return at_most(at_least(x, low), high);
}

Value abs(const Value& x) {
  if (is_float(x.dtype)) {
    return intrinsic(llvm::Intrinsic::fabs, x);
  }
  return is_signed(x.dtype) ? select(x < 0, -x, x) : x;
}

Value reinterpret(const Value& x, DType dtype) {
  llvm::Type* type = x.builder->type(dtype, x.width().lanes);
  return each_part(dtype, [&](auto* part) { return x.builder->CreateBitCast(part, type); }, x);
}

Value bits_of(const Value& x) {
  return reinterpret(x, signed_dtype(x.dtype));
}

Value convert(const Value& x, DType dtype) {
  llvm::Type* type = x.builder->type(dtype, x.width().lanes);
  const auto opcode =
      llvm::CastInst::getCastOpcode(x.parts.front(), is_signed(x.dtype), type, is_signed(dtype));
  return each_part(dtype, [&](auto* part) { return x.builder->CreateCast(opcode, part, type); }, x);
}

}  // namespace frit::codegen
