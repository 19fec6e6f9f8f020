#include "engine/core/write.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>

#include "engine/core/build.hpp"
#include "engine/core/evaluate.hpp"
#include "engine/core/mapping.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/shape.hpp"
#include "engine/core/traced_write.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

// A read this many times smaller than a write that it overlaps is copied, sparing the write from
// staging all of its values: in `m -= m[0]`, one row.
constexpr std::int64_t small_read_ratio = 8;

std::int64_t length(ir::Span span) {
  return span.high - span.low + 1;
}

/// The edges that read the bytes, by their sources. The graph's mutex must be held.
using Readers = std::map<std::shared_ptr<Cell>, std::vector<Edge*>>;

Readers readers_of(Cell& cell, ir::Span bytes) {
  Readers readers;
  const auto search = [&](Cell& source) {
    if (!source.addresses(source.elements).overlaps(bytes)) {
      return;
    }
    for (Edge* edge = source.first_reader; edge != nullptr; edge = edge->next) {
      if (!edge->reader->is_write() && source.addresses(edge->span()).overlaps(bytes)) {
        readers[edge->source].push_back(edge);
      }
    }
  };
  if (!cell.is_exposed) {
    search(cell);
    return readers;
  }
  for (Cell* source : exposed_cells_with_readers()) {
    search(*source);
  }
  return readers;
}

/// Walks from the readers to the nearest cells that tensors name.
std::vector<std::shared_ptr<Cell>> named_dependents(const Readers& readers) {
  std::vector<Cell*> waiting;
  for (const auto& [source, edges] : readers) {
    for (const Edge* edge : edges) {
      waiting.push_back(edge->reader);
    }
  }
  return find_named(std::move(waiting), Search::nearest);
}

ir::Span span_of(const std::vector<Edge*>& edges) {
  ir::Span all = edges[0]->span();
  for (const Edge* edge : edges) {
    all = {std::min(all.low, edge->span().low), std::max(all.high, edge->span().high)};
  }
  return all;
}

void redirect_to_copy(const Cell& source, const std::vector<Edge*>& edges) {
  const ir::Span span = span_of(edges);
  const std::shared_ptr<Cell> copy = make_stored(source.dtype(), length(span));
  std::memcpy(copy->data, source.data + span.low * itemsize(source.dtype()), copy->bytes());
  for (Edge* edge : edges) {
    edge->redirect(copy, span.low);
  }
}

void protect(const Tensor& target, const Cell* write, bool may_evaluate) {
  Cell& cell = *Handle::cell(target);
  const ir::Span bytes =
      cell.addresses(ir::span_of(target.shape(), target.strides(), Handle::offset(target)));
  // Declared before the lock, since letting go of a cell takes it.
  Readers readers;
  std::vector<std::shared_ptr<Cell>> named;
  std::unique_lock lock(graph_mutex());
  readers = readers_of(cell, bytes);
  named = named_dependents(readers);

  if (named.empty()) {
    for (const auto& [source, edges] : readers) {
      for (Edge* edge : edges) {
        if (write != nullptr &&
            length(source->addresses(edge->span())) * small_read_ratio <= target.nbytes()) {
          redirect_to_copy(*source, {edge});
        }
      }
    }
    return;
  }

  double saving = 0;  // in bytes, of evaluating over copying
  for (const auto& [source, edges] : readers) {
    saving += static_cast<double>(length(source->addresses(span_of(edges))));
  }
  for (const std::shared_ptr<Cell>& dependent : named) {
    saving -= static_cast<double>(dependent->bytes());
  }
  if (!may_evaluate || saving < 0) {
    for (const auto& [source, edges] : readers) {
      redirect_to_copy(*source, edges);
    }
    return;
  }
  lock.unlock();
  try {
    evaluate_exactly(named);
  } catch (const Error&) {
    // An expression that cannot be evaluated must not make an unrelated write fail.
    protect(target, write, false);
  }
}

bool is_same_view(const Tensor& a, const Tensor& b) {
  return Handle::cell(a) == Handle::cell(b) && Handle::offset(a) == Handle::offset(b) &&
         a.shape() == b.shape() && a.strides() == b.strides();
}

}  // namespace

void protect_readers(const Tensor& target, const Cell* write) {
  if (is_complex(target.dtype())) {
    protect_readers(as_pairs(target), write);
    return;
  }
  const Cell& cell = *Handle::cell(target);
  if (cell.is_exposed) {
    allow_writes(Handle::address(target));
  }
  const int own_edges = write != nullptr ? 1 : 0;
  if (target.size() > 0 && cell.may_have_readers(own_edges)) {
    protect(target, write, true);
  }
}

Tensor fit_to(Tensor value, const Shape& shape) {
  const Shape original = value.shape();
  while (value.ndim() > shape.size() && value.shape()[0] == 1) {
    value = std::move(value)(0);
  }
  if (!broadcasts_to(value.shape(), shape)) {
    fail("cannot assign a value of shape {} to a destination of shape {}", to_string(original),
         to_string(shape));
  }
  return value;
}

void check_in_place(Op op, const Tensor& result, const Tensor& target) {
  if (kind(result.dtype()) > kind(target.dtype())) {
    fail("{}: cannot store the {} result in place in {}", info(op).name, name(result.dtype()),
         name(target.dtype()));
  }
  if (result.shape() != target.shape()) {
    fail("{}: cannot store a result of shape {} in place in shape {}", info(op).name,
         to_string(result.shape()), to_string(target.shape()));
  }
}

void require_assignable(const Tensor& target, const Tensor& values) {
  if (is_complex(values.dtype()) && !is_complex(target.dtype())) {
    fail("cannot assign complex numbers to {}; take their real part first", name(target.dtype()));
  }
  if (!target.is_writable()) {
    fail("cannot assign to {}", target.is_scalar() ? "a scalar" : "a read-only tensor");
  }
}

void carry_out(const Tensor& target, const ir::Definition& definition, Edges operands) {
  const auto write = make_cell(definition, std::move(operands));
  write->connect();
  protect_readers(target, write.get());
  evaluate_write(*write, target);
}

}  // namespace frit::engine

namespace frit {

using namespace engine;

void Tensor::assign(Operand value) const {
  Tensor source = fit_to(
      value.tensor() != nullptr ? std::move(*value.tensor()) : asarray(std::move(value), dtype_),
      shape_);
  require_assignable(*this, source);
  if (is_complex(dtype_)) {
    as_pairs(*this).assign(as_pairs(with_dtype(std::move(source), dtype_)));
    return;
  }
  if (size() == 0 || is_same_view(source, *this)) {
    return;
  }
  if (cell_->is_traced || source.cell_->is_traced) {
    assign_traced(*this, std::move(source));
    return;
  }
  eval(*this);
  if (size() == 1 && source.is_evaluated()) {
    const Scalar element = source.item().cast(dtype_);
    protect_readers(*this);
    element.write(Handle::address(*this));
    return;
  }

  // The cast is also what goes to a buffer if the write must be staged.
  Edge staged = edge_to(astype(std::move(source), dtype_), shape_);
  Edges operands = edges(std::move(staged), edge_to(*this, shape_));
  ir::Definition definition{.primitive = ir::Primitive::write, .dtype = dtype_, .shape = shape_};
  reorder_axes(definition, operands, memory_order(shape_, std::array{&strides_}));
  carry_out(*this, definition, std::move(operands));
}

void Tensor::operator=(Operand value) && {
  assign(std::move(value));
}

void update(Tensor& target, Op op, Operand value) {
  Tensor result = apply(op, target, std::move(value));
  if (target.is_scalar()) {
    if (!Handle::cell(result)->is_traced) {
      eval(result);
    }
    target = std::move(result);
    return;
  }
  check_in_place(op, result, target);
  target.assign(std::move(result));
}

}  // namespace frit
