#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <frit/dims.hpp>
#include <frit/op.hpp>
#include <frit/scalar.hpp>

#include "ir/reducer.hpp"
#include "ir/routine.hpp"

namespace frit::ir {

using NodeId = int;

/// How a node reads another. Every node's elements are numbered in C order, and the point `p` of
/// the reader's shape reads number `offset + strides · p`. All views are this: a slice, a
/// transpose, a reshape, and a broadcast, whose stride is 0.
struct Access {
  NodeId node = 0;
  std::int64_t offset = 0;
  Dims strides;
  int accumulator = 0;  ///< which one, of a `partial`

  bool operator==(const Access&) const = default;
};

enum class Primitive : std::uint8_t {
  input,      ///< memory; its elements are numbered from an address, in both directions
  parameter,  ///< one number, given at each run
  constant,   ///< one number, known to the compiler
  iota,       ///< each element is its own number
  map,        ///< `op` of the operands
  reduce,     ///< `reducer` over the last `reduced_axes` axes of the shape
  partial,    ///< a reduce that leaves its accumulators for each chunk of its first reduced axis
  scan,       ///< `reducer` over the elements up to each one along `axis`
  join,       ///< the first operand before `boundary` on `axis`, and the second from there on
  gather,     ///< the second operand, as many elements further on as the first says
  call,       ///< `routine` of the operands
  /// Stores the first operand to the last, which is an input. With another between them it
  /// scatters: in order, that many elements further on, and through `op` unless that is `cast`.
  write,
};

/// What a failed `check` means.
enum class Fault : std::uint8_t { none, negative_power, index_out_of_range, all_nan };

/// A failed `check` leaves its `Fault`, the value and the limit at the start of the frame.
inline constexpr int report_words = 3;

/// All of a node but its operands.
struct Definition {
  Primitive primitive = Primitive::input;
  DType dtype = float64;
  Op op = Op::cast;
  Fault fault = Fault::none;
  bool materialize = false;  ///< the user wants it in memory
  int reduced_axes = 0;
  int axis = 0;
  /// Of a join. A gather that has one adds offsets from 0 up to it, but not including it.
  std::int64_t boundary = 0;
  Scalar value;
  Shape shape;
  SharedReducer reducer;
  const Routine* routine = nullptr;

  bool reduces() const { return primitive == Primitive::reduce || primitive == Primitive::partial; }
  bool has_axis() const { return primitive == Primitive::scan || primitive == Primitive::join; }
  bool has_boundary() const {
    return primitive == Primitive::join || primitive == Primitive::gather;
  }
  int kept_axes() const { return shape.size() - reduced_axes; }
  /// The number of elements in the result.
  std::int64_t size() const;
  Shape kept_shape() const { return std::span(shape.begin(), kept_axes()); }
  /// The points at which an operand is read. A join's second operand counts from the boundary.
  Shape operand_shape(std::size_t position) const;

  bool operator==(const Definition&) const = default;
};

struct Node : Definition {
  std::vector<Access> operands;
  /// Where a run finds an input's address or a parameter's value: see `Graph::frame_size`.
  int slot = 0;
  /// The reduced axes were put in the order of memory, and are no longer in logical order.
  bool reordered = false;
  /// Of a partial, the steps of the first reduced axis in each chunk. A scan that has a chunk is
  /// shared out too: its last operands are a partial's accumulators, from which each task starts.
  std::int64_t chunk = 0;
  /// This reduce merges the chunks of a partial.
  bool merges = false;

  bool is_computed() const { return !operands.empty(); }
  bool scatters() const { return primitive == Primitive::write && operands.size() == 3; }
  /// How many of the operands are a partial's accumulators, for a scan in chunks.
  std::size_t carried_in() const {
    return primitive == Primitive::scan && chunk != 0 ? reducer->monoid->start.size() : 0;
  }
  /// The operands, less a write's destination.
  std::span<const Access> reads() const {
    return std::span(operands).first(operands.size() - (primitive == Primitive::write ? 1 : 0));
  }

  bool operator==(const Node&) const = default;
};

/// A program on whole tensors, each node after those that it reads. No node is empty.
struct Graph {
  std::vector<Node> nodes;
  std::vector<NodeId> outputs;
  /// A run passes a frame of 64-bit words: the report of a fault, the outputs' addresses, and then
  /// the slots of the inputs and parameters.
  int frame_size = report_words;
  /// A write's destination may overlap an input other than its own.
  bool destination_is_aliased = false;

  static constexpr int output_slot(std::size_t output) {
    return static_cast<int>(output) + report_words;
  }
  NodeId size() const { return static_cast<NodeId>(nodes.size()); }
};

using NodeRule = std::function<Node(const Node& original, Node node, Graph& rewritten)>;

/// A graph with what `replace` returns in place of each node. `node` is `original` with its
/// operands already those of the new graph, to which `replace` may add further nodes first.
Graph rewrite_nodes(const Graph& graph, const NodeRule& replace);

using Frame = std::span<std::uint64_t>;

Dims c_order_strides(const Shape& shape);

/// `values[order[0]], values[order[1]], ...`
Dims permute(const Dims& values, const Dims& order);
/// `0, 1, ..., count - 1`
Dims first_axes(int count);

/// The least and greatest element numbers that a view reaches.
struct Span {
  std::int64_t low = 0;
  std::int64_t high = 0;

  std::int64_t size() const { return high - low + 1; }
  bool overlaps(const Span& other) const { return low <= other.high && other.low <= high; }
};
/// The least span that holds both.
Span hull(Span a, Span b);
Span span_of(const Shape& shape, const Dims& strides, std::int64_t offset);

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) {
  return (a + b - 1) / b;
}
constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) {
  return divide_up(a, b) * b;
}

}  // namespace frit::ir
