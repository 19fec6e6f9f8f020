#include "engine/core/growth.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "engine/core/capture.hpp"
#include "engine/core/evaluate.hpp"
#include "engine/core/instruments.hpp"
#include "engine/core/readers.hpp"
#include "engine/core/tracing.hpp"

namespace frit::engine {
namespace {

constexpr int most_pending_depth = 128;
constexpr int most_pending_nodes = 512;
constexpr std::int64_t most_held_bytes = std::int64_t{256} << 20;

/// A cell's counts take shared nodes many times over, and nodes that have since been stored. This
/// corrects them, and judges.
bool is_really_too_large(Cell& cell) {
  Capture capture;
  capture.take(std::array{&cell}, Capture::Purpose::look);
  const std::scoped_lock lock(graph_mutex());
  cell.node_count = capture.pending_count;
  cell.held_bytes = 0;
  std::int64_t unnamed_bytes = 0;
  std::map<const Cell*, long> references;
  for (const Capture::Input& input : capture.inputs) {
    ++references[input.cell.get()];
  }
  for (const auto& [input, count] : references) {
    cell.held_bytes += input->bytes();
    unnamed_bytes += input->is_named(count) ? 0 : input->buffer.size();
  }
  return cell.depth > most_pending_depth || cell.node_count > most_pending_nodes ||
         (unnamed_bytes > most_held_bytes && unnamed_bytes / 4 > cell.bytes() && cell.depth > 4);
}

/// Evaluates the other named cells that share the cell's graph. They are a loop's variables: stored
/// together they take one pass, and the graph is cut where one step ends, so its kernels recur.
void evaluate_relatives(Cell& cell) {
  std::vector<std::shared_ptr<Cell>> relatives;
  std::ptrdiff_t wanted = 0;
  {
    const std::scoped_lock lock(graph_mutex());
    std::vector<Cell*> behind{&cell};
    const std::uint64_t walk = start_walk();
    for (std::size_t next = 0; next < behind.size(); ++next) {
      for (const Edge& edge : behind[next]->operands) {
        if (edge.source && !edge.source->operands.empty() &&
            std::exchange(edge.source->visit, walk) != walk) {
          behind.push_back(edge.source.get());
        }
      }
    }
    relatives = find_named(std::move(behind), Search::all);
    const auto is_wanted = [&](const std::shared_ptr<Cell>& relative) {
      return relative.get() != &cell && !relative->is_traced &&
             (relative->bytes() <= cell.bytes() || relative->is_worth_storing());
    };
    wanted =
        std::stable_partition(relatives.begin(), relatives.end(), is_wanted) - relatives.begin();
  }
  relatives.resize(wanted);  // outside the lock, since letting go of a cell takes it
  try {
    evaluate_exactly(relatives);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The fault is a relative's, and is raised again when that one is asked for.
  }
}

}  // namespace

void admit(Cell& cell) {
  if (WithoutFusion::most_bytes != 0 && !cell.is_write()) {
    if (cell.bytes() > WithoutFusion::most_bytes) {
      throw WithoutFusion::TooLarge();
    }
    cell.definition.materialize = true;
  }
  std::unique_lock lock = cell.connect();
  const bool may_be_too_large = cell.depth > most_pending_depth ||
                                cell.node_count > 2 * most_pending_nodes ||
                                cell.held_bytes > most_held_bytes;
  if (may_be_too_large && cell.is_traced) {
    cell.definition.materialize = cell.depth > most_pending_depth;
    cell.depth = cell.definition.materialize ? 0 : cell.depth;
    cell.node_count = 0;
  }
  lock.unlock();
  if (cell.is_traced) {
    Tracing::admit_cell();
  } else if (may_be_too_large && is_really_too_large(cell)) {
    evaluate_relatives(cell);
    if (is_really_too_large(cell)) {
      evaluate(std::array{&cell});
    }
  }
}

}  // namespace frit::engine
