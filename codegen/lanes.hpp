#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include "codegen/builder.hpp"

// Work across the lanes of a Value: regrouping them, branching on them, and visiting them in turn.

namespace frit::codegen {

using Values = llvm::SmallVector<Value, 2>;

/// The same elements in parts of another size. Surplus elements are dropped, and missing ones
/// repeat those before them, so they never take a branch that the real ones would not.
Value regroup(const Value& x, Width width);

/// The elements in parts that each fill one vector register, as the target's intrinsics need.
Value in_registers(const Value& x);

/// An i1: whether the condition holds for any element.
llvm::Value* any_element(const Value& condition);

/// `usual`, but `special()` for the elements where the condition holds. The code of `special` runs
/// only if there is such an element, and is laid out as unlikely.
Value unless_rare(const Value& condition, const Value& usual, llvm::function_ref<Value()> special);
Values unless_rare(const Value& condition, const Values& usual,
                   llvm::function_ref<Values()> special);

/// Applies `emit` to one element of each operand at a time, in a loop: slow, but little code.
Value element_by_element(llvm::ArrayRef<Value> operands,
                         llvm::function_ref<Value(llvm::ArrayRef<Value>)> emit);

/// Calls a function of the C library, given by the name of its double form, on each element.
Value call_libm(const std::string& function, llvm::ArrayRef<Value> operands);

/// Calls, for each part, a pure function whose operands and result all have one type.
Value call_function(const std::string& function, llvm::ArrayRef<Value> operands);

/// A phi for each part, with `first` arriving from the given block.
Value start_phi(const Value& first, llvm::BasicBlock* from);
void add_incoming(const Value& phi, const Value& value, llvm::BasicBlock* from);

/// `0, 1, 2, ...` across the lanes and parts.
Value lane_numbers(Builder& builder, DType dtype, Width width);

}  // namespace frit::codegen
