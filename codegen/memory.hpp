#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <map>
#include <optional>
#include <vector>

#include <frit/op.hpp>

#include "codegen/builder.hpp"

// Moving Values between registers and memory, where a bool is a byte.

namespace frit::codegen {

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

Value load(Builder& builder, const Place& place, const Lanes& lanes);

void prefetch_line(Builder& builder, llvm::Value* pointer);
/// Asks for as many cache lines as the lanes cover, some bytes further on. It cannot fault.
void prefetch(Builder& builder, const Place& place, llvm::Value* bytes_ahead, Width width);

/// Each lane's element from its own offset past its place, which need not have a stride.
Value gather(const Place& place, const Value& offsets);

/// Stores the lanes in order, each through `op` with what is there unless that is `cast`.
void scatter(const Place& place, const std::optional<Value>& offsets, const Value& values, Op op,
             const Lanes& lanes);

/// Each lane's record of a few neighbouring elements, such as the x, y and z of a point or one row
/// of a tile. They are loaded as whole vectors and shuffled apart.
class Records {
public:
  /// Whether records of `span` elements are close together, or else fill vectors evenly.
  static bool suit(const Place& place, std::int64_t span);
  /// Nothing is read past the first `span` elements of the last record.
  Records(Builder& builder, const Place& place, std::int64_t span, int lanes);

  Value field(std::int64_t position);

private:
  using Vectors = std::vector<llvm::Value*>;

  Vectors load_close(const Place& place, std::int64_t span) const;
  Vectors load_apart(const Place& place) const;
  /// The elements whose positions are `first` modulo `step`, a power of two.
  const Vectors& every(int step, int first);

  Builder& builder_;
  DType dtype_;
  int stride_;  // from one record to the next, once they are loaded
  int lanes_;
  bool is_reversed_;
  std::map<std::pair<int, int>, Vectors> selections_;
};

/// Vectors at a few consecutive positions, as a stencil reads them. Most such loads would straddle
/// two cache lines, so only the outermost are loaded, and the others are shuffled out of them.
class Neighbours {
public:
  static bool suit(const Place& place, std::int64_t span, const Lanes& lanes);
  Neighbours(Builder& builder, const Place& place, std::int64_t span, Width width);

  Value at(std::int64_t position) const;

private:
  Builder& builder_;
  DType dtype_;
  int lanes_;
  int last_position_;
  std::vector<llvm::Value*>
      vectors_;  // the parts at position 0, and the last part at the last position
};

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
