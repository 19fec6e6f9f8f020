#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <frit/op.hpp>

#include "codegen/builder.hpp"
#include "codegen/jit.hpp"

// Compiles one operation into a loop of its own, without the rest of the compiler.

namespace frit::codegen::testing {

/// The values of one operand or result.
using Column = std::vector<Scalar>;

struct Call {
  Op op;
  DType result;
  std::vector<DType> inputs;
  /// A last operand that is known at compile time.
  std::optional<Scalar> constant;
};

/// A module with `void kernel(void** columns, int64 count)`. The result is the last column, and the
/// count a positive multiple of the width.
std::unique_ptr<llvm::Module> build_loop(llvm::LLVMContext& context, const Call& call,
                                         const Target& target, Width width);

/// Compiles the call and applies it to every row of the inputs.
Column run(const Call& call, const Target& target, Width width, const std::vector<Column>& inputs);

/// The operands of one row, the constant included.
std::vector<Scalar> operands_at(const Call& call, const std::vector<Column>& inputs,
                                std::size_t row);

/// Such as "add(int8 1, int8 2) on x86-64-v2, 2 x 16 lanes".
std::string describe(const Call& call, const std::vector<Scalar>& operands, const Target& target,
                     Width width);

/// The host, and the narrower CPUs whose code it can run.
const std::vector<Target>& runnable_targets();

/// One element, half a register, one register in several parts, and several registers in a part.
std::vector<Width> widths_for(DType dtype, const Target& target);

/// Limits, zeros, ties, and numbers near where conversions and functions change their behaviour.
Column edge_values(DType dtype);

/// Every combination of edge values (thinned for three operands), then seeded random rows.
std::vector<Column> sample_inputs(const std::vector<DType>& dtypes, int random_rows);

bool is_nan(Scalar value);
/// Whether the bits agree. All NaNs count as one.
bool identical(Scalar a, Scalar b);

}  // namespace frit::codegen::testing
