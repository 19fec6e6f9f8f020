#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "ir/index.hpp"

namespace frit::ir {

using ExpressionId = int;

/// A value for one element. Expressions form a graph with no duplicates.
struct Expression {
  enum class Kind : std::uint8_t {
    constant,
    parameter,  ///< the word in the frame at the slot of address `source`
    load,       ///< from address `source`
    index,      ///< address `source` itself, as a number
    gather,     ///< from as many elements past address `source` as its operand says
    scatter,    ///< writes its first operand there in the same way, through `op` unless that is
                ///< `cast`
    operation,
    accumulator,  ///< number `which` of fold `source`, once its loop is done
    running,      ///< the same after the current step of the loop: a scan
    block_count,  ///< the elements in the current block of variable `source`
    is_first,     ///< whether the loop over variable `source` is on its first step
  };

  Kind kind = Kind::constant;
  DType dtype = float64;
  Op op = Op::cast;
  Fault fault = Fault::none;
  int source = 0;
  int which = 0;
  int table_size = 0;  ///< of a gather from so few elements that registers hold them; else 0
  Scalar value;
  /// What must be computed first. An accumulator's are the values that its fold takes in.
  std::vector<ExpressionId> operands;

  bool has_address() const { return kind >= Kind::parameter && kind <= Kind::scatter; }
  auto operator<=>(const Expression&) const = default;
};

/// Accumulators that are carried around the loop over `variable`.
struct Fold {
  VariableId variable = 0;
  std::shared_ptr<const Monoid> monoid;
  std::shared_ptr<const Function> step;  ///< (accumulators..., values...) to accumulators
  std::vector<ExpressionId> values;
  std::vector<ExpressionId> initial;  ///< a scan's accumulators before its loop

  auto operator<=>(const Fold&) const = default;
};

struct Step {
  enum class Kind : std::uint8_t {
    compute,
    store,   ///< to address `target`
    spill,   ///< to scratch row `target`
    reload,  ///< from scratch row `target`, in place of computing it again
    loop,    ///< number `target`
  };

  Kind kind = Kind::compute;
  ExpressionId expression = 0;
  int target = 0;

  auto operator<=>(const Step&) const = default;
};

/// An integer that is either in the code or passed to it.
struct Quantity {
  std::int64_t value = 0;  ///< or the number of the argument
  bool is_argument = false;

  auto operator<=>(const Quantity&) const = default;
};

/// A loop takes as many steps as it can at each of its paces in turn.
struct Pace {
  int lanes = 1;
  int parts = 1;        ///< vectors in flight
  bool masked = false;  ///< lanes past the end are switched off

  int elements() const { return lanes * parts; }
  auto operator<=>(const Pace&) const = default;
};

/// Strips of columns are walked a few rows at a time, one strip after another, so that memory is
/// read nearly in order. Between its turns a strip keeps what it carries in scratch.
struct Segments {
  VariableId rows = 0;  ///< of the one loop inside
  Quantity length;
  Quantity scratch_offset;  ///< of a word for each column, for each accumulator in turn

  auto operator<=>(const Segments&) const = default;
};

/// A loop on vectors inside another runs for each of the outer loop's lanes in turn.
struct Loop {
  VariableId variable = 0;
  /// It covers the current block of this variable, and not its whole extent.
  std::optional<VariableId> within;
  bool is_divided = false;  ///< it covers the steps that the call is given
  /// It takes one step, whose number the call is given in place of a task's.
  bool is_layer = false;
  std::int64_t block = 0;  ///< for a loop over blocks, the elements in each
  std::vector<Pace> paces{Pace{}};
  /// When stores bypass the cache, the loop opens at its last pace until this address is aligned.
  std::optional<int> aligned_address;
  std::optional<Segments> segments;
  /// Addresses to prefetch at each step, and how many bytes ahead; with 0, not at all.
  std::vector<std::pair<int, Quantity>> prefetches;
  std::vector<int> folds;
  std::vector<int> scans;  ///< the folds that run on through it
  std::vector<Step> body;

  bool is_vector() const { return paces[0].lanes > 1; }
  auto operator<=>(const Loop&) const = default;
};

/// A position in a buffer that moves with the loops.
struct Stream {
  Quantity slot;  ///< where the frame holds the buffer's address
  DType dtype = float64;
  Quantity offset;
  std::vector<std::pair<VariableId, Quantity>> strides;
  std::int64_t span = 1;  ///< its addresses lie less than this far past it
  bool may_bypass_cache = false;

  auto operator<=>(const Stream&) const = default;
};

struct Address {
  int stream = 0;
  std::int64_t delta = 0;

  auto operator<=>(const Address&) const = default;
};

/// The loop IR: all that the code generator sees of one function. Large extents, offsets and
/// strides are not in it, and equal nests are the same code, so no cache of code can go wrong.
///
/// A call runs the steps of the divided loop from `begin` to `end`, which are some of the task's.
struct Nest {
  std::vector<Expression> expressions;
  std::vector<Fold> folds;
  std::vector<Loop> loops;
  std::vector<Step> body;
  std::vector<Stream> streams;
  std::vector<Address> addresses;
  std::vector<Quantity> extents;  ///< by variable
  /// Each one's offset in bytes, and the variable whose current block it holds, if not all steps.
  std::vector<std::pair<Quantity, std::optional<VariableId>>> scratch_rows;
  Quantity chunk;           ///< the steps in each task
  Quantity bypasses_cache;  ///< 1 or 0
  /// The address of a `StopTest`, for a task that cannot be cut short enough. Its long loops call
  /// that now and then, and the task ends there if it says so.
  std::optional<Quantity> stop_test;

  auto operator<=>(const Nest&) const = default;
};

using StopTest = std::int64_t (*)();
using NestFunction = void (*)(const std::int64_t* arguments, std::uint64_t* frame, void* scratch,
                              std::int64_t task, std::int64_t begin, std::int64_t end);

}  // namespace frit::ir
