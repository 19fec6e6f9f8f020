#include "engine/core/protect.hpp"

#include <cstring>

#include "engine/core/evaluate.hpp"
#include "engine/core/mapping.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/readers.hpp"

namespace frit::engine {
namespace {

// A read this many times smaller than a write that it overlaps is copied, sparing the write from
// staging all of its values: in `m -= m[0]`, one row.
constexpr std::int64_t small_read_ratio = 8;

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
    all = hull(all, edge->span());
  }
  return all;
}

void redirect_to_copy(const Cell& source, const std::vector<Edge*>& edges) {
  const ir::Span span = span_of(edges);
  const std::shared_ptr<Cell> copy = make_stored(source.dtype(), span.size());
  std::memcpy(copy->data, source.data + span.low * itemsize(source.dtype()), copy->bytes());
  source.note_use();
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
            source->addresses(edge->span()).size() * small_read_ratio <= target.nbytes()) {
          redirect_to_copy(*source, {edge});
        }
      }
    }
    return;
  }

  double saving = 0;  // in bytes, of evaluating over copying
  for (const auto& [source, edges] : readers) {
    saving += static_cast<double>(source->addresses(span_of(edges)).size());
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

}  // namespace

void protect_readers(const Tensor& target, const Cell* write) {
  if (is_complex(target.dtype())) {
    protect_readers(as_pairs(target), write);
    return;
  }
  const Cell& cell = *Handle::cell(target);
  if (cell.is_exposed && mapped_files > 0) {
    allow_writes(Handle::address(target));
  }
  const int own_edges = write != nullptr ? 1 : 0;
  if (target.size() > 0 && may_have_readers(cell, own_edges)) {
    protect(target, write, true);
  }
}

}  // namespace frit::engine
