#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "codegen/builder.hpp"

// Loops and branches that carry Values.

namespace frit::codegen {

using Values = std::vector<Value>;

/// How far a loop has come, and what it carries.
struct Progress {
  Value position;
  Values carried;
};

/// Calls the body at `position`, `position + step` and so on, while at least `least` elements are
/// left before `end`. Where the bounds are known, no loop is emitted for one step or none.
Progress count_up(const Progress& start, const Value& end, std::int64_t step, std::int64_t least,
                  llvm::function_ref<Values(const Progress&)> body);

/// `if_true` where the scalar condition holds, and otherwise what `if_false` emits.
Values choose(const Value& condition, const Values& if_true, llvm::function_ref<Values()> if_false);

/// Emits code that runs only when the i1 is true, which it seldom is.
void if_rare(Builder& builder, llvm::Value* condition, llvm::function_ref<void()> body);

}  // namespace frit::codegen
