#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/core/cell.hpp"

namespace frit::engine {

/// Smaller arrays than this would never repay compiling a kernel for one number.
inline constexpr std::int64_t worth_a_constant = 4096;

/// A graph spelled as words, without its data or the values of its parameters. Plans are looked up
/// by it and made from nothing else, so a plan cannot be served to a graph that it does not fit.
struct Signature {
  std::vector<std::int64_t> words;
  /// Those whose addresses are among the words.
  std::vector<ir::SharedReducer> reducers;
  /// Where the nodes begin that are constants only by preference.
  std::vector<std::size_t> optional_constants;

  ir::Graph decode() const;
  /// The bits of an optional constant, by its place in that list.
  std::int64_t optional_value(std::size_t which) const;
  /// The same graph with the chosen optional constants as parameters, and the others for good.
  Signature generalized(const std::vector<bool>& chosen) const;
  /// Constants change the lanes of a loop, and so the order of a float sum. Where there is one,
  /// this decides each optional constant by its value, and not by what was compiled before.
  void settle_constants();
};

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
  Read add_input(const Edge& edge);
  ir::NodeId add_leaf(ir::Primitive primitive, DType dtype, int slot, std::uint64_t bits = 0);
  ir::NodeId add_node(const ir::Definition& definition, std::size_t operand_count);
  void add_pending(Cell& cell);

  std::uint64_t walk_ = 0;
  ir::NodeId node_count_ = 0;
  const Edge* destination_ = nullptr;  // of a write
  bool destination_is_aliased_ = false;
  std::vector<std::pair<Cell*, std::size_t>> stack_;  // and the next operand to visit

  std::vector<Cell*> first_reached_;
  std::vector<Read> reads_;
  std::vector<char> has_small_range_;  // by node
};

}  // namespace frit::engine
