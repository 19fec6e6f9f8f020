#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "codegen/builder.hpp"

// Loops and branches that carry values.

namespace frit::codegen {

using Tuple = std::vector<Value>;

/// How far a loop has come, and what it carries.
struct Progress {
  Value position;
  Tuple carried;
};

/// Calls the body at `position`, `position + step` and so on, while at least `least` elements are
/// left before `end`. Where the bounds are known, no loop is emitted for one step or none.
Progress count_up(const Progress& start, const Value& end, std::int64_t step, std::int64_t least,
                  llvm::function_ref<Tuple(const Progress&)> body);

/// `if_true` where the scalar condition holds, and otherwise what `if_false` emits.
Tuple choose(const Value& condition, const Tuple& if_true, llvm::function_ref<Tuple()> if_false);

/// Emits code that runs only when the i1 is true, which it seldom is.
void if_rare(Builder& builder, llvm::Value* condition, llvm::function_ref<void()> body);

}  // namespace frit::codegen
