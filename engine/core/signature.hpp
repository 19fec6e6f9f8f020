#pragma once

#include <cstdint>

#include <vector>

#include "ir/graph.hpp"

namespace frit::engine {

/// A graph spelled as words, without its data or the values of its parameters. Plans are looked up
/// by it and made from nothing else, so a plan cannot be served to a graph that it does not fit.
struct Signature {
  std::vector<std::int64_t> words;
  /// Those whose addresses are among the words.
  std::vector<ir::SharedReducer> reducers;
  /// Where the nodes begin that are constants only by preference.
  std::vector<std::size_t> optional_constants;

  // A graph is written node by node, each followed by its operands, and then come its own fields.
  void clear();
  void add_leaf(ir::Primitive primitive, DType dtype, int slot, std::uint64_t bits = 0);
  /// `slot` has the same number, for the variant in which it is a parameter.
  void add_optional_constant(Scalar number, int slot);
  void add_node(const ir::Definition& definition, std::size_t operand_count);
  void add_operand(ir::NodeId node, std::int64_t offset, const Dims& strides);
  void add_output(ir::NodeId node) { words.push_back(node); }
  void finish(std::int64_t output_count, std::int64_t frame_size, bool destination_is_aliased);

  ir::Graph decode() const;
  /// The bits of an optional constant, by its place in that list.
  std::int64_t optional_value(std::size_t which) const;
  /// The same graph with the chosen optional constants as parameters, and the others for good.
  Signature generalized(const std::vector<bool>& chosen) const;

private:
  /// Constants change the lanes of a loop, and so the order of a float sum. Where there is one,
  /// this decides each optional constant by its value, and not by what was compiled before.
  void settle_constants();
};

}  // namespace frit::engine
