#pragma once

#include <map>
#include <memory>
#include <vector>

#include "engine/core/cell.hpp"

// Which edges read each cell, and each byte. The graph's mutex must be held for all of these but
// `may_have_readers`.
namespace frit::engine {

/// Makes an edge known to its source.
void attach(Edge& edge);
/// Does nothing to an edge that is not attached.
void detach(Edge& edge);
/// Has the cell's readers found from any other cell that lies over its memory.
void mark_exposed(Cell& cell);

/// Whether a pending cell may read the cell's memory, beyond the `known` edges.
bool may_have_readers(const Cell& cell, int known = 0);

/// The edges that read any of these bytes of a stored cell, by their sources. Writes are left out.
using Readers = std::map<std::shared_ptr<Cell>, std::vector<Edge*>>;
Readers readers_of(Cell& cell, ir::Span bytes);

/// The cells that tensors name, among the given ones and all that read them: only the nearest, or
/// also those beyond.
enum class Search : std::uint8_t { nearest, all };
std::vector<std::shared_ptr<Cell>> find_named(std::vector<Cell*> cells, Search search);

}  // namespace frit::engine
