#include "engine/core/capture.hpp"

#include <algorithm>

#include <cmath>

#include "runtime/host.hpp"

namespace frit::engine {
namespace {

using ir::Primitive;

/// A whole number that leaves room for arithmetic in narrow lanes.
bool is_small(Scalar number) {
  const auto value = number.as<double>();
  return std::abs(value) <= 1 << 16 && value == std::trunc(value);
}

}  // namespace

void Capture::clear() {
  signature.clear();
  inputs.clear();
  outputs.clear();
  to_store_first.clear();
  first_reached_.clear();
  stack_.clear();
  has_small_range_.clear();
  pending_count = 0;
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
    signature.add_output(output->visit_number);
  }
  signature.finish(std::ssize(outputs), std::ssize(frame), destination_is_aliased_);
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

ir::NodeId Capture::number_node() {
  has_small_range_.push_back(0);
  return static_cast<ir::NodeId>(has_small_range_.size()) - 1;
}

ir::NodeId Capture::add_leaf(Primitive primitive, DType dtype, int slot, std::uint64_t bits) {
  signature.add_leaf(primitive, dtype, slot, bits);
  return number_node();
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

ir::NodeId Capture::add_number(const Edge& edge, bool is_beside_small_range) {
  const auto slot = static_cast<int>(frame.size());
  frame.push_back(edge.number.bits());
  if (edge.binding == Binding::constant) {
    return add_leaf(Primitive::constant, edge.number.dtype(), slot, edge.number.bits());
  }
  if (edge.binding == Binding::parameter && !is_beside_small_range) {
    return add_leaf(Primitive::parameter, edge.number.dtype(), slot);
  }
  signature.add_optional_constant(edge.number, slot);
  return number_node();
}

Capture::Read Capture::add_operand(const Edge& edge, bool is_beside_small_range) {
  if (!edge.source) {
    return {add_number(edge, is_beside_small_range)};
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
  signature.add_node(cell.definition, cell.operands.size());
  cell.visit_number = number_node();
  // A quotient of floats gains from knowing its divisor, but is not whole.
  has_small_range_.back() = is_small_range && cell.definition.op != Op::divide ? 1 : 0;
  ++pending_count;
  for (std::size_t position = 0; position < reads_.size(); ++position) {
    signature.add_operand(reads_[position].node, reads_[position].offset,
                          cell.operands[position].strides);
  }
}

}  // namespace frit::engine
