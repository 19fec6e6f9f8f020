#include "engine/core/readers.hpp"

#include <bit>
#include <limits>
#include <ranges>
#include <set>
#include <tuple>

// A new edge goes to the front of its source's list, and a write looks through the list. But a
// write that finds many there sorts them into an index by address, where later writes search them.
// So a list holds its fresh edges first, and then those that are indexed.
namespace frit::engine {
namespace {

constexpr std::size_t most_fresh_edges = 16;

ir::Span bytes_read_by(const Edge& edge) {
  return edge.source->addresses(edge.span());
}

/// Edges of like length are kept together, since only those that begin within that length of a
/// byte can reach it.
class AddressIndex {
public:
  bool is_empty() const { return keys_.empty(); }
  void insert(Edge& edge) { keys_.insert(key_of(edge)); }
  void erase(Edge& edge) { keys_.erase(key_of(edge)); }

  /// Adds the edges that may read any of the bytes.
  void add_near(ir::Span bytes, std::vector<Edge*>& edges) const {
    for (auto next = keys_.begin(); next != keys_.end();) {
      const int bits = std::get<0>(*next);
      const std::int64_t earliest = bytes.low + 1 - (std::int64_t{1} << bits);
      const auto end = keys_.lower_bound({bits, bytes.high + 1, nullptr});
      for (next = keys_.lower_bound({bits, earliest, nullptr}); next != end; ++next) {
        edges.push_back(std::get<2>(*next));
      }
      next = keys_.lower_bound({bits + 1, std::numeric_limits<std::int64_t>::min(), nullptr});
    }
  }

private:
  /// The logarithm of the length, rounded up, and the first byte.
  using Key = std::tuple<int, std::int64_t, Edge*>;

  static Key key_of(Edge& edge) {
    const ir::Span bytes = bytes_read_by(edge);
    return {std::bit_width(static_cast<std::uint64_t>(bytes.size() - 1)), bytes.low, &edge};
  }

  std::set<Key> keys_;
};

struct Shared {
  std::vector<Cell*> exposed;  // those that have fresh edges
  AddressIndex index;
  std::atomic<bool> has_any = false;

  void note_change() {
    has_any.store(!exposed.empty() || !index.is_empty(), std::memory_order_relaxed);
  }
};

Shared& shared() {
  static auto* const instance = new Shared;  // outlives tensors in static storage
  return *instance;
}

void list_exposed(Cell& cell) {
  if (cell.is_exposed && !cell.exposed_place) {
    shared().exposed.push_back(&cell);
    cell.exposed_place = static_cast<int>(shared().exposed.size()) - 1;
    shared().note_change();
  }
}

void unlist_exposed(Cell& cell) {
  if (cell.exposed_place) {
    std::vector<Cell*>& cells = shared().exposed;
    cells.back()->exposed_place = cell.exposed_place;
    cells[*cell.exposed_place] = cells.back();
    cells.pop_back();
    cell.exposed_place.reset();
    shared().note_change();
  }
}

bool is_fresh(const Edge* edge) {
  return edge != nullptr && !edge->is_indexed;
}

void add_fresh_edges(const Cell& cell, std::vector<Edge*>& edges) {
  for (Edge* edge = cell.first_reader; is_fresh(edge); edge = edge->next) {
    edges.push_back(edge);
  }
}

/// From the back, so that the lists stay in order if an allocation fails.
void add_to_index(const std::vector<Edge*>& edges) {
  for (Edge* edge : std::views::reverse(edges)) {
    shared().index.insert(*edge);
    edge->is_indexed = true;
    shared().note_change();
    if (edge == edge->source->first_reader) {
      unlist_exposed(*edge->source);
    }
  }
}

void add_readers(Cell& cell, int count) {
  // Changed only under the mutex, so no read-modify-write is needed.
  cell.reader_count.store(cell.reader_count.load(std::memory_order_relaxed) + count,
                          std::memory_order_relaxed);
}

}  // namespace

void attach(Edge& edge) {
  Cell& source = *edge.source;
  list_exposed(source);
  if (source.first_reader != nullptr) {
    source.first_reader->link = &edge.next;
  }
  edge.next = std::exchange(source.first_reader, &edge);
  edge.link = &source.first_reader;
  add_readers(source, 1);
}

void detach(Edge& edge) {
  if (edge.link == nullptr) {
    return;
  }
  if (std::exchange(edge.is_indexed, false)) {
    shared().index.erase(edge);
    shared().note_change();
  }
  *edge.link = edge.next;
  if (edge.next != nullptr) {
    edge.next->link = edge.link;
  }
  edge.link = nullptr;
  add_readers(*edge.source, -1);
  if (!is_fresh(edge.source->first_reader)) {
    unlist_exposed(*edge.source);
  }
}

void mark_exposed(Cell& cell) {
  cell.is_exposed = true;
  if (is_fresh(cell.first_reader)) {
    list_exposed(cell);
  }
}

bool may_have_readers(const Cell& cell, int known) {
  return cell.is_exposed ? shared().has_any.load(std::memory_order_relaxed)
                         : cell.reader_count > known;
}

Readers readers_of(Cell& cell, ir::Span bytes) {
  std::vector<Edge*> edges;
  if (cell.is_exposed) {
    for (const Cell* source : shared().exposed) {
      add_fresh_edges(*source, edges);
    }
  } else {
    add_fresh_edges(cell, edges);
  }
  if (edges.size() > most_fresh_edges) {
    add_to_index(std::exchange(edges, {}));
  }
  shared().index.add_near(bytes, edges);

  Readers readers;
  for (Edge* edge : edges) {
    const bool shares_memory =
        edge->source.get() == &cell || (cell.is_exposed && edge->source->is_exposed);
    if (shares_memory && !edge->reader->is_write() && bytes_read_by(*edge).overlaps(bytes)) {
      readers[edge->source].push_back(edge);
    }
  }
  return readers;
}

std::vector<std::shared_ptr<Cell>> find_named(std::vector<Cell*> cells, Search search) {
  std::vector<std::shared_ptr<Cell>> named;
  for (const std::uint64_t walk = start_walk(); !cells.empty();) {
    Cell* cell = cells.back();
    cells.pop_back();
    if (cell->is_write() || std::exchange(cell->visit, walk) == walk) {
      continue;
    }
    const bool is_named = cell->is_named();
    if (std::shared_ptr<Cell> alive = is_named ? cell->weak_from_this().lock() : nullptr) {
      named.push_back(std::move(alive));
    }
    for (const Edge* edge = cell->first_reader;
         edge != nullptr && (!is_named || search == Search::all); edge = edge->next) {
      cells.push_back(edge->reader);
    }
  }
  return named;
}

}  // namespace frit::engine
