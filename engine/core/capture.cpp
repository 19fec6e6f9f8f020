#include "engine/core/capture.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/host.hpp"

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

/// A whole number that leaves room for arithmetic in narrow lanes.
bool is_small(Scalar number) {
  const auto value = number.as<double>();
  return std::abs(value) <= 1 << 16 && value == std::trunc(value);
}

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
    } else if (node.primitive == Primitive::join) {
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

void Capture::clear() {
  signature.words.clear();
  signature.reducers.clear();
  signature.optional_constants.clear();
  inputs.clear();

  outputs.clear();
  to_store_first.clear();
  first_reached_.clear();
  stack_.clear();
  has_small_range_.clear();
  pending_count = node_count_ = 0;
  destination_ = nullptr;
  destination_is_aliased_ = false;
}

void Capture::take(std::span<Cell* const> roots, Purpose purpose) {
  clear();
  const std::scoped_lock lock(graph_mutex());
  const std::uint64_t listed = start_walk();
  for (Cell* root : roots) {
    if (!root->is_stored() && std::exchange(root->visit, listed) != listed) {
      outputs.push_back(root);
    }
  }
  frame.assign(ir::Graph::output_slot(outputs.size()), 0);
  walk_ = start_walk();
  for (Cell* output : outputs) {
    if (output->is_write()) {
      destination_ = &output->operands.back();
    }
    walk(*output, purpose);
  }

  // If cells were reached again, they are stored first and this evaluation starts over.
  for (Cell* cell : first_reached_) {
    cell->was_reached = cell->was_reached || to_store_first.empty();
  }
  for (const Cell* output : outputs) {
    signature.words.push_back(output->visit_number);
  }
  signature.words.insert(signature.words.end(),
                         {std::ssize(outputs), std::ssize(frame), destination_is_aliased_ ? 1 : 0});
  signature.settle_constants();
}

void Capture::walk(Cell& root, Purpose purpose) {
  if (root.visit != walk_) {
    stack_.emplace_back(&root, 0);
  }
  while (!stack_.empty()) {
    auto& [cell, next] = stack_.back();
    if (next == cell->operands.size()) {
      add_pending(*cell);
      stack_.pop_back();
      continue;
    }
    const std::shared_ptr<Cell>& source = cell->operands[next++].source;
    if (source && source->visit != walk_ && !source->operands.empty()) {
      // The roots were marked by the walk before this one.
      if (purpose != Purpose::look && source->visit != walk_ - 1) {
        note_reached(source, purpose);
      }
      stack_.emplace_back(source.get(), 0);
    }
  }
}

void Capture::note_reached(const std::shared_ptr<Cell>& cell, Purpose purpose) {
  const bool is_behind_another = !to_store_first.empty() && to_store_first.back()->visit != walk_;
  if (is_behind_another || cell->is_traced) {
    return;
  }
  // A map of a file may be larger than memory.
  const bool is_wanted = cell->is_named() && cell->is_worth_storing() &&
                         cell->bytes() <= runtime::usable_memory_bytes() / 2;
  if (cell->was_reached || (is_wanted && purpose == Purpose::trace)) {
    to_store_first.push_back(cell);
  } else if (is_wanted) {
    first_reached_.push_back(cell.get());
  }
}

ir::NodeId Capture::add_leaf(Primitive primitive, DType dtype, int slot, std::uint64_t bits) {
  signature.words.push_back(std::bit_cast<std::int64_t>(Header{primitive, dtype, Op::cast}));
  signature.words.push_back(slot);
  signature.words.push_back(static_cast<std::int64_t>(bits));
  has_small_range_.push_back(0);
  return node_count_++;
}

ir::NodeId Capture::add_node(const ir::Definition& definition, std::size_t operand_count) {
  const Header header{definition.primitive,
                      definition.dtype,
                      definition.op,
                      definition.fault,
                      static_cast<std::uint8_t>(definition.materialize),
                      static_cast<std::uint8_t>(definition.shape.size()),
                      static_cast<std::uint8_t>(definition.reduced_axes),
                      static_cast<std::uint8_t>(operand_count)};
  std::vector<std::int64_t>& words = signature.words;
  words.push_back(std::bit_cast<std::int64_t>(header));
  words.push_back(definition.has_axis() ? definition.axis : 0);
  if (definition.reducer) {
    words.push_back(std::bit_cast<std::int64_t>(definition.reducer.get()));
    signature.reducers.push_back(definition.reducer);
  } else if (definition.routine != nullptr) {
    words.push_back(std::bit_cast<std::int64_t>(definition.routine));
  } else if (definition.primitive == Primitive::join) {
    words.push_back(definition.boundary);
  } else {
    words.push_back(static_cast<std::int64_t>(definition.value.bits()));
  }
  for (const std::int64_t extent : definition.shape) {
    words.push_back(extent);
  }
  has_small_range_.push_back(0);
  return node_count_++;
}

Capture::Read Capture::add_input(const Edge& edge) {
  const std::shared_ptr<Cell>* cell = &edge.source;
  std::int64_t offset = edge.offset;
  ir::Span span = edge.span();
  bool is_destination = false;
  if (destination_ != nullptr) {
    // All that overlaps the destination must be seen as one input with it, or the overlap is
    // missed.
    const Cell& written = *destination_->source;
    if (edge.source->addresses(span).overlaps(written.addresses(destination_->span()))) {
      const std::ptrdiff_t distance = edge.source->data.load() - written.data.load();
      is_destination =
          edge.source->dtype() == written.dtype() && distance % itemsize(written.dtype()) == 0;
      destination_is_aliased_ = destination_is_aliased_ || !is_destination;
      if (is_destination) {
        cell = &destination_->source;
        offset += distance / itemsize(written.dtype());
        span = destination_->span();
      }
    }
  }

  // Views that overlap, as a stencil's do, are one input. Others each pass the address of their
  // first element, so that where a slice lies is not in the plan.
  Cell& source = **cell;
  if (std::exchange(source.visit, walk_) != walk_) {
    source.visit_number = static_cast<int>(inputs.size());
  }
  auto input =
      std::find_if(inputs.begin() + source.visit_number, inputs.end(), [&](const Input& known) {
        return known.cell == *cell && known.is_destination == is_destination &&
               known.span.overlaps(span);
      });
  if (input == inputs.end()) {
    const auto slot = static_cast<int>(frame.size());
    input =
        inputs.insert(input, {*cell, slot, offset, span,
                              add_leaf(Primitive::input, source.dtype(), slot), is_destination});
    frame.push_back(source.addresses({offset, offset}).low);
  }
  return {input->node, offset - input->origin};
}

/// Whether the cell is likely to hold whole numbers from a range that the compiler can work out,
/// provided that it is told the numbers that go into them.
bool Capture::has_small_range(const Cell& cell) const {
  const ir::Definition& definition = cell.definition;
  if (definition.primitive != Primitive::map) {
    return false;
  }
  const Edge& last = cell.operands.back();
  const DType dtype = last.source ? last.source->dtype() : last.number.dtype();
  if (definition.op == Op::cast && !is_float(dtype) && itemsize(dtype) <= 2) {
    return itemsize(definition.dtype) > itemsize(dtype);
  }
  if (is_float(dtype) && definition.op != Op::divide) {
    return false;
  }
  if (!last.source && (definition.op == Op::floor_divide || definition.op == Op::remainder ||
                       (definition.op == Op::bitwise_and && is_small(last.number)))) {
    return true;
  }
  const auto is_known = [&](const Edge& edge) {
    return !edge.source
               ? is_small(edge.number)
               : !edge.source->operands.empty() && has_small_range_[edge.source->visit_number] != 0;
  };
  // A choice's condition does not count.
  const auto values = std::span(cell.operands).subspan(definition.op == Op::where ? 1 : 0);
  return std::ranges::all_of(values, is_known) &&
         std::ranges::any_of(values, [](const Edge& edge) { return edge.source != nullptr; });
}

Capture::Read Capture::add_operand(const Edge& edge, bool is_beside_small_range) {
  if (!edge.source) {
    const bool is_optional = edge.binding == Binding::preferably_constant ||
                             (edge.binding == Binding::parameter && is_beside_small_range);
    if (is_optional) {
      signature.optional_constants.push_back(signature.words.size());
    }
    const bool is_parameter = edge.binding == Binding::parameter && !is_optional;
    frame.push_back(edge.number.bits());
    return {add_leaf(is_parameter ? Primitive::parameter : Primitive::constant, edge.number.dtype(),
                     static_cast<int>(frame.size()) - 1, is_parameter ? 0 : edge.number.bits())};
  }
  const Cell& source = *edge.source;
  if (!source.operands.empty()) {
    return {source.visit_number, edge.offset};
  }
  if (source.definition.primitive == Primitive::iota) {
    return {add_leaf(Primitive::iota, source.dtype(), 0), edge.offset};
  }
  return add_input(edge);
}

void Capture::add_pending(Cell& cell) {
  reads_.clear();
  cell.depth = 1;
  const bool is_small_range =
      cell.definition.shape.product() >= worth_a_constant && has_small_range(cell);
  for (const Edge& edge : cell.operands) {
    reads_.push_back(add_operand(edge, is_small_range));
    cell.depth = std::max(cell.depth, edge.source ? edge.source->depth + 1 : 1);
  }
  cell.visit = walk_;
  cell.visit_number = add_node(cell.definition, cell.operands.size());
  // A quotient of floats gains from knowing its divisor, but is not whole.
  has_small_range_.back() = is_small_range && cell.definition.op != Op::divide ? 1 : 0;
  ++pending_count;
  for (std::size_t position = 0; position < reads_.size(); ++position) {
    signature.words.push_back(reads_[position].node);
    signature.words.push_back(reads_[position].offset);
    for (const std::int64_t stride : cell.operands[position].strides) {
      signature.words.push_back(stride);
    }
  }
}

}  // namespace frit::engine
