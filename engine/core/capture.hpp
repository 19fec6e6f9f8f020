#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/core/cell.hpp"
#include "engine/core/signature.hpp"

namespace frit::engine {

/// Smaller arrays than this would never repay compiling a kernel for one number.
inline constexpr std::int64_t worth_a_constant = 4096;

/// The pending graph behind some cells as it is now, ready to run. It can be reused, and then
/// does not allocate.
class Capture {
public:
  struct Input {
    std::shared_ptr<Cell> cell;
    int slot = 0;
    std::int64_t origin = 0;  ///< the element whose address is in the slot
    ir::Span span;            ///< of its first reader
    ir::NodeId node = 0;
    bool is_destination = false;
  };

  Signature signature;
  std::vector<std::uint64_t> frame;
  std::vector<Input> inputs;
  std::vector<Cell*> outputs;  ///< those of the roots that were pending, each once
  int pending_count = 0;
  /// Pending cells on the way that would otherwise be computed again and again.
  std::vector<std::shared_ptr<Cell>> to_store_first;

  enum class Purpose : std::uint8_t {
    look,
    evaluate,  ///< named cells are to be stored when a second evaluation reaches them
    trace,     ///< named cells are to be stored unless they are traced
  };
  void take(std::span<Cell* const> roots, Purpose purpose);
  /// Lets go of the cells.
  void clear();

private:
  struct Read {
    ir::NodeId node = 0;
    std::int64_t offset = 0;
  };

  void walk(Cell& root, Purpose purpose);
  void note_reached(const std::shared_ptr<Cell>& cell, Purpose purpose);
  bool has_small_range(const Cell& cell) const;
  Read add_operand(const Edge& edge, bool is_beside_small_range);
  ir::NodeId add_number(const Edge& edge, bool is_beside_small_range);
  Read add_input(const Edge& edge);
  /// Numbers the node that was just added to the signature.
  ir::NodeId number_node();
  ir::NodeId add_leaf(ir::Primitive primitive, DType dtype, int slot, std::uint64_t bits = 0);
  void add_pending(Cell& cell);

  std::uint64_t walk_ = 0;

  const Edge* destination_ = nullptr;  // of a write
  bool destination_is_aliased_ = false;
  std::vector<std::pair<Cell*, std::size_t>> stack_;  // and the next operand to visit
  std::vector<Cell*> first_reached_;
  std::vector<Read> reads_;
  std::vector<char> has_small_range_;  // by node
};

}  // namespace frit::engine
