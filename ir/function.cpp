#include "ir/function.hpp"

namespace frit::ir {

using Instruction = Function::Instruction;

int Function::cost() const {
  int total = 0;
  for (const Instruction& instruction : instructions) {
    if (instruction.kind == Instruction::Kind::operation) {
      total += info(instruction.op).cost;
    }
  }
  return total;
}

Term::Term(Function& function, Instruction instruction)
    : function_(&function), position_(static_cast<int>(function.instructions.size())) {
  function.instructions.push_back(std::move(instruction));
}

Term Term::like(Scalar value) const {
  return {*function_,
          {.kind = Instruction::Kind::constant, .dtype = dtype(), .value = value.cast(dtype())}};
}

Term Term::cast(DType to) const {
  return {
      *function_,
      {.kind = Instruction::Kind::operation, .dtype = to, .op = Op::cast, .operands = {position_}}};
}

Term Term::block_sum() const {
  return {*function_,
          {.kind = Instruction::Kind::block_sum, .dtype = dtype(), .operands = {position_}}};
}

Term Term::block_count() const {
  return {*function_, {.kind = Instruction::Kind::block_count, .dtype = dtype()}};
}

Term apply(Op op, const Terms& operands) {
  Instruction instruction{.kind = Instruction::Kind::operation,
                          .dtype = result_dtype(op, operands.back().dtype()),
                          .op = op};
  for (const Term& operand : operands) {
    instruction.operands.push_back(operand.position());
  }
  return {*operands.front().function_, std::move(instruction)};
}

DType result_dtype(Op op, DType last_operand) {
  switch (info(op).rule) {
    case TypeRule::compare:
    case TypeRule::test:
    case TypeRule::logical: return bool_;
    case TypeRule::count_bits: return uint8;
    default: return last_operand;
  }
}

}  // namespace frit::ir
