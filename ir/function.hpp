#pragma once

#include <array>
#include <span>
#include <vector>

#include <frit/op.hpp>
#include <frit/scalar.hpp>

namespace frit::ir {

/// Straight-line code on single elements: the parts of a reduction are written in it.
struct Function {
  struct Instruction {
    enum class Kind : std::uint8_t {
      argument,
      constant,
      operation,
      block_sum,    ///< of its operand over a block of elements; only in `Reducer::block`
      block_count,  ///< the number of elements in that block
    };

    Kind kind = Kind::argument;
    DType dtype = float64;
    Op op = Op::cast;
    Scalar value;
    std::vector<int> operands;  ///< earlier instructions
  };

  std::vector<Instruction> instructions;  ///< the arguments come first
  std::vector<int> results;

  /// In vector instructions.
  int cost() const;

  /// Runs the function on values of any kind. `step(instruction, operands)` gives the value of each
  /// instruction that is not an argument.
  template <class Value, class Step>
  std::vector<Value> run(std::vector<Value> values, const Step& step) const {
    const auto gather = [&](const std::vector<int>& positions) {
      std::vector<Value> gathered;
      gathered.reserve(positions.size());
      for (const int position : positions) {
        gathered.push_back(values[position]);
      }
      return gathered;
    };
    for (const Instruction& instruction : std::span(instructions).subspan(values.size())) {
      values.push_back(step(instruction, gather(instruction.operands)));
    }
    return gather(results);
  }
};

/// A value in a function that is being written. Operations on it append instructions.
class Term {
public:
  Term(Function& function, Function::Instruction instruction);

  DType dtype() const { return function_->instructions[position_].dtype; }
  int position() const { return position_; }

  /// A constant of this term's dtype.
  Term like(Scalar value) const;
  Term cast(DType to) const;
  Term block_sum() const;
  /// In this term's dtype.
  Term block_count() const;

  friend Term apply(Op op, const std::vector<Term>& operands);

private:
  Function* function_;
  int position_;
};

Term apply(Op op, const std::vector<Term>& operands);
inline Term operator+(Term a, Term b) {
  return apply(Op::add, {a, b});
}
inline Term operator-(Term a, Term b) {
  return apply(Op::subtract, {a, b});
}
inline Term operator*(Term a, Term b) {
  return apply(Op::multiply, {a, b});
}
inline Term operator/(Term a, Term b) {
  return apply(Op::divide, {a, b});
}
inline Term operator&(Term a, Term b) {
  return apply(Op::bitwise_and, {a, b});
}
inline Term operator|(Term a, Term b) {
  return apply(Op::bitwise_or, {a, b});
}

using Terms = std::vector<Term>;

/// The function that `body` computes from its arguments.
template <class Body>
Function write_function(const std::vector<DType>& argument_dtypes, const Body& body) {
  Function function;
  Terms arguments;
  for (const DType dtype : argument_dtypes) {
    arguments.emplace_back(function, Function::Instruction{.dtype = dtype});
  }
  for (const Term& result : body(arguments)) {
    function.results.push_back(result.position());
  }
  return function;
}

/// The dtype that `op` returns when its last operand has the given one. Not for casts.
DType result_dtype(Op op, DType last_operand);

}  // namespace frit::ir
