#include "engine/core/cell.hpp"

#include <algorithm>

#include "engine/core/readers.hpp"
#include "engine/core/tracing.hpp"
#include "runtime/in_turn.hpp"
#include "runtime/locks.hpp"

namespace frit::engine {

std::mutex& graph_mutex() {
  return runtime::mutex_of(runtime::Lock::graph);
}

std::uint64_t current_trace() {
  return Tracing::current_number();
}

std::uint64_t start_walk() {
  static constinit std::uint64_t walks = 0;
  return ++walks;
}

Edge::Edge(Tensor&& x, const Dims& steps)  // NOLINT(modernize-pass-by-value): one copy less
    : source(Handle::take_cell(x)), offset(Handle::offset(x)), strides(steps) {
  if (is_complex(x.dtype())) {
    refuse_complex(x.dtype());
  }
}

ir::Span Edge::span() const {
  const ir::Span points = ir::span_of(
      reader->definition.operand_shape(this - reader->operands.data()), strides, offset);
  return {points.low + reach.low, points.high + reach.high};
}

void Edge::redirect(std::shared_ptr<Cell> copy, std::int64_t first) {
  detach(*this);
  source = std::move(copy);
  offset -= first;
  attach(*this);
}

Cell::~Cell() {
  if (operands.empty()) {
    return;
  }
  {
    const std::scoped_lock lock(graph_mutex());
    std::ranges::for_each(operands, detach);
  }
  runtime::release_in_turn(std::move(operands));
}

bool Cell::is_named(long known) const {
  // The const overload converts its pointer through a strong reference, which might be the last.
  return const_cast<Cell*>(this)->weak_from_this().use_count() > reader_count + known;
}

bool Cell::is_local_to_trace() const {
  return made_in != 0 && made_in == current_trace() && !is_exposed &&
         (is_stored() || !operands.empty());
}

std::shared_ptr<Cell> Cell::give_up_contents() {
  auto heir = make_cell(dtype());
  const std::scoped_lock lock(graph_mutex());
  heir->definition = definition;
  heir->operands.swap(operands);
  for (Edge& edge : heir->operands) {
    edge.reader = heir.get();
  }
  heir->data = data.load();
  heir->elements = elements;
  heir->buffer = std::move(buffer);
  heir->is_traced = is_traced;
  heir->depth = depth;
  heir->node_count = node_count;
  heir->held_bytes = std::exchange(held_bytes, 0);
  while (first_reader != nullptr) {
    first_reader->redirect(heir, 0);
  }
  data = nullptr;
  return heir;
}

std::int64_t Cell::bytes() const {
  return (is_stored() ? elements.size() : definition.size()) * itemsize(dtype());
}

ir::Span Cell::addresses(ir::Span span) const {
  const auto base = reinterpret_cast<std::intptr_t>(data.load());
  return {base + span.low * itemsize(dtype()), base + (span.high + 1) * itemsize(dtype()) - 1};
}

void Cell::note_rare_use() const {
  if (!is_stored()) {
    return;
  }
  if (is_exposed) {
    require_unchanged(data);
  }
  if (!is_scalar) {
    const bool is_borrowed = buffer.data() == nullptr;
    Tracing::note_use(is_borrowed ? 0 : made_in);
  }
}

std::unique_lock<std::mutex> Cell::connect() {
  constexpr std::int64_t saturated = std::int64_t{1} << 56;
  std::unique_lock lock(graph_mutex());
  depth = node_count = 1;
  for (Edge& edge : operands) {
    edge.reader = this;
    if (const Cell* source = edge.source.get()) {
      attach(edge);
      is_traced = is_traced || source->is_traced;
      depth = std::max(depth, source->depth + 1);
      node_count += source->node_count;
      held_bytes = std::min(held_bytes + source->held_bytes, saturated);
    }
  }
  return lock;
}

void Cell::store(runtime::Buffer result) {
  Edges dropped;
  {
    const std::scoped_lock lock(graph_mutex());
    if (is_stored()) {
      return;
    }
    std::ranges::for_each(operands, detach);
    dropped.swap(operands);
    buffer = std::move(result);
    elements = {0, definition.size() - 1};
    depth = node_count = 0;
    held_bytes = buffer.size();
    data.store(buffer.data(), std::memory_order_release);
  }
  runtime::release_in_turn(std::move(dropped));
}

void Cell::expose() {
  if (!is_exposed) {
    const std::scoped_lock lock(graph_mutex());
    mark_exposed(*this);
  }
}

std::shared_ptr<Cell> make_cell(DType dtype) {
  return runtime::share_block<Cell>(dtype);
}

std::shared_ptr<Cell> make_cell(const ir::Definition& definition, Edges operands) {
  return runtime::share_block<Cell>(definition, std::move(operands));
}

std::shared_ptr<Cell> make_stored(DType dtype, std::int64_t size) {
  auto cell = make_cell(dtype);
  cell->buffer = runtime::Buffer(size * itemsize(dtype));
  cell->elements = {0, size - 1};
  cell->held_bytes = cell->buffer.size();
  cell->data.store(cell->buffer.data(), std::memory_order_relaxed);
  return cell;
}

Tensor Handle::of_number(Scalar number) {
  Tensor x(make_stored(number.dtype(), 1), {});
  number.write(x.cell_->buffer.data());
  mark_as_result(x);
  return x;
}

std::optional<Scalar> Handle::settled_number(const Tensor& x) {
  if (!x.cell_->is_scalar || !x.cell_->is_stored() || is_complex(x.dtype_)) {
    return std::nullopt;
  }
  return Scalar::read(x.dtype_, address(x));
}

}  // namespace frit::engine
