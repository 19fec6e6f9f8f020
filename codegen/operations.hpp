#pragma once

#include <span>

#include <frit/op.hpp>

#include "codegen/builder.hpp"

namespace frit::codegen {

/// Emits any operation but `check`, with the meaning and operand dtypes of `ir::evaluate`. The
/// operands share one width. Lanes may hold anything, so nothing traps. It may add basic blocks.
Value emit_operation(Op op, DType result, std::span<const Value> operands);

}  // namespace frit::codegen
