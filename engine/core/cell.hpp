#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <frit/tensor.hpp>

#include "engine/core/mapping.hpp"
#include "ir/graph.hpp"
#include "runtime/buffer.hpp"
#include "runtime/small_blocks.hpp"

namespace frit::engine {

/// Guards every cell's operands and readers. It is never held while compiling or computing.
std::mutex& graph_mutex();

/// The number of the trace that this thread is making, or 0.
std::uint64_t current_trace();
/// On all threads. While there are none, a read need not ask about its own.
inline constinit std::atomic<int> traces_under_way = 0;

/// How a number that is an operand reaches the kernel.
enum class Binding : std::uint8_t {
  parameter,
  preferably_constant,  ///< faster as a constant, and gives the same bits either way
  constant,
};

/// An operand of a pending cell: a view of another cell, or a number.
struct Edge {
  /// Takes over the handle, so that it no longer names the cell. A complex tensor is an error.
  Edge(Tensor&& x, const Dims& steps);
  Edge(std::shared_ptr<Cell> cell, Dims steps)
      : source(std::move(cell)), strides(std::move(steps)) {}
  Edge(Scalar value, int rank, Binding how)
      : strides(Dims::filled(rank, 0)), number(value), binding(how) {}

  std::shared_ptr<Cell> source;
  std::int64_t offset = 0;
  Dims strides;
  Scalar number;
  Binding binding = Binding::parameter;
  bool is_indexed = false;  ///< by the addresses that it reads
  ir::Span reach;           ///< of the offsets that a gather or scatter adds

  // The source's list of readers.
  Cell* reader = nullptr;
  Edge* next = nullptr;
  Edge** link = nullptr;

  /// The elements of the source that it reads.
  ir::Span span() const;
  /// Reads the same elements from a cell whose element 0 is this source's element `first`.
  void redirect(std::shared_ptr<Cell> copy, std::int64_t first);
};

using Edges = runtime::BlockVector<Edge>;

/// The array behind a tensor: a node that is pending until it is stored, once and in C order.
struct Cell : std::enable_shared_from_this<Cell> {
  explicit Cell(DType dtype) { definition.dtype = dtype; }
  Cell(const ir::Definition& node, Edges reads)  // NOLINT(modernize-pass-by-value): one copy less
      : definition(node), operands(std::move(reads)) {}
  Cell(const Cell&) = delete;
  Cell& operator=(const Cell&) = delete;
  ~Cell();

  ir::Definition definition;
  Edges operands;

  std::atomic<std::byte*> data = nullptr;  ///< element 0, once stored
  ir::Span elements;                       ///< that there is memory for
  runtime::Buffer buffer;
  std::shared_ptr<const void> owner;  ///< of borrowed memory

  Edge* first_reader = nullptr;
  std::atomic<int> reader_count = 0;
  /// Its address is known outside, so other cells may lie over the same memory.
  std::atomic<bool> is_exposed = false;
  bool is_scalar = false;
  std::optional<int> exposed_place;  ///< in the list that readers.cpp keeps
  std::uint64_t made_in = current_trace();
  bool is_traced = false;    ///< it depends on an argument of a function that is being compiled
  bool was_reached = false;  ///< an evaluation has computed it on the way, and not stored it

  // Upper bounds on the pending graph behind it.
  int depth = 0;
  int node_count = 0;
  std::int64_t held_bytes = 0;

  // For whoever is walking the graph.
  std::uint64_t visit = 0;
  int visit_number = 0;

  DType dtype() const { return definition.dtype; }
  /// A write is never preserved: it is this thread's, or another's to elements between ours.
  bool is_write() const { return definition.primitive == ir::Primitive::write; }
  bool is_stored() const { return data.load(std::memory_order_acquire) != nullptr; }
  /// Whether a tensor refers to it, beyond the `known` references that the caller holds.
  bool is_named(long known = 0) const;
  /// Whether the function that is being traced made it, so that nothing outside sees it change.
  bool is_local_to_trace() const;
  std::int64_t bytes() const;
  /// A pairwise intermediate is not: it would take far more memory than computing it again saves
  /// time.
  bool is_worth_storing() const {
    return bytes() <= std::max<std::int64_t>(1 << 20, 2 * held_bytes);
  }
  /// The addresses of the first and last byte of these elements.
  ir::Span addresses(ir::Span span) const;

  /// Comes before any use of its memory. It throws if that is a file which has changed, and tells a
  /// function that is being traced that it depends on the elements.
  void note_use() const {
    if (mapped_files > 0 || traces_under_way > 0) [[unlikely]] {
      note_rare_use();
    }
  }

  /// Makes the operands known to their sources. Other threads can then reach it, so it returns the
  /// graph's mutex still held.
  std::unique_lock<std::mutex> connect();
  /// Takes the result and lets go of the operands, unless another thread was first.
  void store(runtime::Buffer result);
  void expose();
  /// Moves its elements, pending or stored, and its readers to a new cell.
  std::shared_ptr<Cell> give_up_contents();

private:
  void note_rare_use() const;
};

/// A cell with neither operands nor memory.
std::shared_ptr<Cell> make_cell(DType dtype);
/// A cell whose operands do not know of it yet.
std::shared_ptr<Cell> make_cell(const ir::Definition& definition, Edges operands);
std::shared_ptr<Cell> make_stored(DType dtype, std::int64_t size);

/// A number that no earlier walk has marked cells with. The graph's mutex must be held.
std::uint64_t start_walk();

/// The engine's way into a tensor.
struct Handle {
  static const std::shared_ptr<Cell>& cell(const Tensor& x) { return x.cell_; }
  static std::int64_t offset(const Tensor& x) { return x.offset_; }
  /// For reading or writing its elements. Null unless it is stored.
  static std::byte* address(const Tensor& x) {
    std::byte* data = x.cell_->data.load(std::memory_order_acquire);
    x.cell_->note_use();
    return data == nullptr ? nullptr : data + x.offset_ * itemsize(x.dtype_);
  }

  /// A cell's elements in C order.
  static Tensor whole(std::shared_ptr<Cell> cell, const Shape& shape) {
    return {std::move(cell), shape};
  }
  /// Another view of the same cell, starting `shift` elements further on.
  static Tensor restride(Tensor x, Shape shape, Dims strides, std::int64_t shift = 0) {
    x.shape_ = std::move(shape);
    x.strides_ = std::move(strides);
    x.offset_ += x.size() == 0 ? 0 : shift;
    return x;
  }
  /// The same cell, counted in real elements or in complex ones.
  static Tensor recount(Tensor x, DType dtype, std::int64_t offset) {
    x.dtype_ = dtype;
    x.offset_ = offset;
    return x;
  }
  static Tensor read_only(Tensor x) {
    x.writable_ = false;
    return x;
  }
  /// Marks a 0-d result as one of NumPy's scalars.
  static void mark_as_result(Tensor& x) {
    if (x.ndim() == 0) {
      x.cell_->is_scalar = true;
      x.writable_ = false;
    }
  }
  static Tensor as_result(Tensor x) {
    mark_as_result(x);
    return x;
  }
  /// Gives up the handle, so that it no longer names the cell. A complex tensor is an error.
  static Edge to_edge(Tensor x) { return {std::move(x), x.strides_}; }
  static std::shared_ptr<Cell> take_cell(Tensor& x) { return std::move(x.cell_); }
  /// One of NumPy's scalars, stored.
  static Tensor of_number(Scalar number);
  /// The value of a real scalar that is stored, and so can never change.
  static std::optional<Scalar> settled_number(const Tensor& x);
};

}  // namespace frit::engine
