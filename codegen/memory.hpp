#pragma once

#include <map>
#include <optional>
#include <vector>

#include <frit/op.hpp>

#include "codegen/place.hpp"

// Moving Values between registers and memory.

namespace frit::codegen {

Value load(Builder& builder, const Place& place, const Lanes& lanes);

void prefetch_line(Builder& builder, llvm::Value* pointer);
/// Asks for as many cache lines as the lanes cover, some bytes further on. It cannot fault.
void prefetch(Builder& builder, const Place& place, llvm::Value* bytes_ahead, Width width);

/// Each lane's element from its own offset past its place, which need not have a stride.
Value gather(const Place& place, const Value& offsets);

/// Stores the lanes in order, each through `op` with what is there unless that is `cast`.
void scatter(const Place& place, const std::optional<Value>& offsets, const Value& values, Op op,
             const Lanes& lanes);

/// Stack memory with room for a value for each lane, through which values pass between a loop on
/// vectors and one that takes its lanes in turn.
class Tray {
public:
  /// For `lanes` values that each have `each` elements.
  Tray(Builder& builder, DType dtype, int lanes, int each = 1);
  /// With an element of the value for each lane.
  explicit Tray(const Value& value);

  Value take(const Value& lane) const;
  void put(const Value& lane, const Value& value) const;
  /// Every lane's value, one after another.
  Value all(Width width) const;

private:
  Builder& builder_;
  Place place_;
};

/// The stores at the end of one step of a loop.
class Stores {
public:
  Stores(Builder& builder, Lanes lanes) : builder_(builder), lanes_(std::move(lanes)) {}

  /// Stores `fields[k]` at `k` elements past each lane's place.
  void add(const Place& place, const std::map<std::int64_t, Value>& fields, bool may_bypass_cache);
  /// Emits them, past the cache where `bypass` is true at run time and they are all aligned.
  void emit(llvm::Value* bypass);

private:
  struct Run {
    llvm::Value* pointer;
    std::vector<llvm::Value*> vectors;  // one after another
  };

  void store(const Run& run, bool bypass);

  Builder& builder_;
  Lanes lanes_;
  std::vector<Run> bypassing_;
};

}  // namespace frit::codegen
