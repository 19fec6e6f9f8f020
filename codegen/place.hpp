#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <vector>

#include "codegen/builder.hpp"

// Where elements lie in memory, and their form there: a bool is a byte.

namespace frit::codegen {

using Vectors = std::vector<llvm::Value*>;

// Borrowed memory need not be aligned, even to its elements.
inline constexpr llvm::Align unaligned;

/// The elements that one step of a loop works on.
struct Lanes {
  Width width;
  /// Which of them exist. Only unit strides are ever masked.
  std::optional<Value> mask;
};

/// Where the first lane's element is, and how many elements on each further lane's.
struct Place {
  llvm::Value* pointer = nullptr;
  DType dtype = float64;
  llvm::Value* stride = nullptr;

  std::optional<std::int64_t> known_stride() const;
  Place moved(Builder& builder, llvm::Value* elements) const;
  Place moved(Builder& builder, std::int64_t elements) const;
  /// The place of a later lane.
  Place lanes_on(Builder& builder, int lanes) const;
};

llvm::Type* stored_type(Builder& builder, DType dtype, int lanes = 1);
Value from_memory(Builder& builder, DType dtype, const Vectors& parts);
Vectors to_memory(const Value& value);
/// Walks from lane to lane by addition: a table of every lane's offset would not fit in registers.
void for_each_element(Builder& builder, Place place, Width width,
                      llvm::function_ref<void(llvm::Value*, int, int)> visit);

}  // namespace frit::codegen
