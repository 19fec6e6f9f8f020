#include "engine/core/signature.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace frit::engine {
namespace {

using ir::Primitive;

/// A node's first word.
struct Header {
  Primitive primitive;
  DType dtype;
  Op op;
  ir::Fault fault;
  std::uint8_t materialize;
  std::uint8_t rank;
  std::uint8_t reduced_axes;
  std::uint8_t operand_count;
};

// A node is its header, slot or axis, detail (whichever it has of a value, a boundary, a reducer
// and a routine) and shape, and for each operand a node, an offset and strides. The graph's own
// fields come last.
constexpr std::size_t detail_word = 2;

/// Whether the order in which it takes its elements can show in the result.
bool rounds(const ir::SharedReducer& reducer) {
  return !reducer->monoid->only_picks &&
         std::ranges::any_of(reducer->monoid->start, is_float, &Scalar::dtype);
}

/// One of the few numbers that most shifts, masks and scales are.
bool is_common(Scalar number) {
  constexpr std::uint64_t greatest_small = 8;
  const auto value = number.as<std::uint64_t>();
  return value <= greatest_small || std::has_single_bit(value) || std::has_single_bit(value + 1) ||
         value == 10 || value == 100 || value == 1000;
}

}  // namespace

void Signature::clear() {
  words.clear();
  reducers.clear();
  optional_constants.clear();
}

void Signature::add_leaf(Primitive primitive, DType dtype, int slot, std::uint64_t bits) {
  words.push_back(std::bit_cast<std::int64_t>(Header{primitive, dtype, Op::cast}));
  words.push_back(slot);
  words.push_back(static_cast<std::int64_t>(bits));
}

void Signature::add_optional_constant(Scalar number, int slot) {
  optional_constants.push_back(words.size());
  add_leaf(Primitive::constant, number.dtype(), slot, number.bits());
}

void Signature::add_node(const ir::Definition& definition, std::size_t operand_count) {
  const Header header{definition.primitive,
                      definition.dtype,
                      definition.op,
                      definition.fault,
                      static_cast<std::uint8_t>(definition.materialize),
                      static_cast<std::uint8_t>(definition.shape.size()),
                      static_cast<std::uint8_t>(definition.reduced_axes),
                      static_cast<std::uint8_t>(operand_count)};
  words.push_back(std::bit_cast<std::int64_t>(header));
  words.push_back(definition.has_axis() ? definition.axis : 0);
  if (definition.reducer) {
    words.push_back(std::bit_cast<std::int64_t>(definition.reducer.get()));
    reducers.push_back(definition.reducer);
  } else if (definition.routine != nullptr) {
    words.push_back(std::bit_cast<std::int64_t>(definition.routine));
  } else if (definition.has_boundary()) {
    words.push_back(definition.boundary);
  } else {
    words.push_back(static_cast<std::int64_t>(definition.value.bits()));
  }
  for (const std::int64_t extent : definition.shape) {
    words.push_back(extent);
  }
}

void Signature::add_operand(ir::NodeId node, std::int64_t offset, const Dims& strides) {
  words.push_back(node);
  words.push_back(offset);
  for (const std::int64_t stride : strides) {
    words.push_back(stride);
  }
}

void Signature::finish(std::int64_t output_count, std::int64_t frame_size,
                       bool destination_is_aliased) {
  words.insert(words.end(), {output_count, frame_size, destination_is_aliased ? 1 : 0});
  settle_constants();
}

ir::Graph Signature::decode() const {
  ir::Graph graph;
  auto last = words.end();
  graph.destination_is_aliased = *--last != 0;
  graph.frame_size = static_cast<int>(*--last);
  const std::int64_t output_count = *--last;
  graph.outputs.assign(last - output_count, last);

  for (auto next = words.begin(); next != last - output_count;) {
    const auto header = std::bit_cast<Header>(*next++);
    const auto take_dims = [&] {
      return Dims(std::span(std::exchange(next, next + header.rank), header.rank));
    };
    ir::Node node{{header.primitive, header.dtype, header.op, header.fault, header.materialize != 0,
                   header.reduced_axes}};
    (node.has_axis() ? node.axis : node.slot) = static_cast<int>(*next++);
    const std::int64_t detail = *next++;
    if (node.primitive == Primitive::constant) {
      node.value = Scalar::read(node.dtype, &detail);
      node.slot = 0;
    } else if (node.has_boundary()) {
      node.boundary = detail;
    } else if (node.primitive == Primitive::call) {
      node.routine = std::bit_cast<const ir::Routine*>(detail);
    } else if (node.reduces() || node.primitive == Primitive::scan) {
      node.reducer = *std::ranges::find(reducers, std::bit_cast<const ir::Reducer*>(detail),
                                        &ir::SharedReducer::get);
    }
    node.shape = take_dims();
    while (node.operands.size() < header.operand_count) {
      node.operands.push_back({static_cast<ir::NodeId>(*next++), *next++, take_dims()});
    }
    graph.nodes.push_back(std::move(node));
  }
  return graph;
}

std::int64_t Signature::optional_value(std::size_t which) const {
  return words[optional_constants[which] + detail_word];
}

Signature Signature::generalized(const std::vector<bool>& chosen) const {
  Signature general{words, reducers};
  for (std::size_t which = 0; which < chosen.size(); ++which) {
    if (!chosen[which]) {
      continue;
    }
    const std::size_t node = optional_constants[which];
    auto header = std::bit_cast<Header>(words[node]);
    header.primitive = Primitive::parameter;
    general.words[node] = std::bit_cast<std::int64_t>(header);
    general.words[node + detail_word] = 0;
  }
  return general;
}

void Signature::settle_constants() {
  if (optional_constants.empty() || std::ranges::none_of(reducers, rounds)) {
    return;
  }
  std::vector<bool> is_rare;
  for (const std::size_t node : optional_constants) {
    const DType dtype = std::bit_cast<Header>(words[node]).dtype;
    is_rare.push_back(!is_common(Scalar::read(dtype, &words[node + detail_word])));
  }
  *this = generalized(is_rare);
}

}  // namespace frit::engine
