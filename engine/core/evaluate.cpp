#include "engine/core/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include <frit/creation.hpp>
#include <frit/evaluation.hpp>

#include "engine/core/build.hpp"
#include "engine/core/instruments.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/plan.hpp"
#include "engine/core/tracing.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"
#include "ir/interpret.hpp"
#include "ir/print.hpp"
#include "runtime/job.hpp"
#include "runtime/locks.hpp"
#include "runtime/thread_pool.hpp"

namespace frit::engine {
namespace {

constexpr int most_pending_depth = 128;
constexpr int most_pending_nodes = 512;
constexpr std::int64_t most_held_bytes = std::int64_t{256} << 20;

struct Workspace {
  Capture capture;
  std::vector<runtime::Buffer> results;
};

/// The loan of the thread's workspace, whose vectors keep their memory between evaluations.
class Loan {
public:
  Loan() : workspace_(spare != nullptr ? std::exchange(spare, nullptr) : new Workspace) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    workspace_->capture.clear();
    workspace_->results.clear();
    static thread_local const Sweeper sweeper;
    if (spare == nullptr && !is_exiting) {
      spare = workspace_.release();
    }
  }

  Workspace* operator->() const { return workspace_.get(); }

private:
  struct Sweeper {
    ~Sweeper() {
      delete std::exchange(spare, nullptr);
      is_exiting = true;
    }
  };

  // Plain values, since static destructors may evaluate after the thread's own have run.
  static inline thread_local Workspace* spare = nullptr;
  static inline thread_local bool is_exiting = false;
  std::unique_ptr<Workspace> workspace_;
};

void run(const Loan& loan) {
  Capture& capture = loan->capture;
  if (capture.outputs.empty()) {
    return;
  }
  const std::shared_ptr<const Plan> plan = plan_for(capture.signature);
  capture.frame.resize(plan->frame_size());
  for (std::size_t output = 0; output < capture.outputs.size(); ++output) {
    loan->results.emplace_back(capture.outputs[output]->bytes());
    capture.frame[ir::Graph::output_slot(output)] =
        std::bit_cast<std::uint64_t>(loan->results.back().data());
  }
  plan->run(capture.frame.data());
  for (std::size_t output = 0; output < loan->results.size(); ++output) {
    capture.outputs[output]->store(std::move(loan->results[output]));
  }
}

/// Captures the roots, once the named cells that deserve it are stored.
void prepare(const Loan& loan, std::span<Cell* const> roots) {
  for (const Cell* root : roots) {
    if (root->is_traced) {
      Tracing::refuse_reading();
    }
  }
  loan->capture.take(roots, Capture::Purpose::evaluate);
  while (!loan->capture.to_store_first.empty()) {
    try {
      evaluate_exactly(loan->capture.to_store_first);
    } catch (const Error&) {
      // The fault may be in an element that the roots do not need.
      loan->capture.take(roots, Capture::Purpose::look);
      break;
    }
    loan->capture.take(roots, Capture::Purpose::evaluate);
  }
}

std::vector<Cell*> cells_of(std::span<const Tensor> tensors) {
  std::vector<Cell*> cells;
  for (const Tensor& tensor : tensors) {
    cells.push_back(Handle::cell(tensor).get());
  }
  return cells;
}

/// A cell's counts take shared nodes many times over, and nodes that have since been stored. This
/// corrects them, and judges.
bool is_really_too_large(Cell& cell) {
  const Loan loan;
  loan->capture.take(std::array{&cell}, Capture::Purpose::look);
  const std::scoped_lock lock(graph_mutex());
  cell.node_count = loan->capture.pending_count;
  cell.held_bytes = 0;
  std::int64_t unnamed_bytes = 0;
  std::map<const Cell*, long> references;
  for (const Capture::Input& input : loan->capture.inputs) {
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

void evaluate_exactly(std::span<const std::shared_ptr<Cell>> cells) {
  std::vector<Cell*> roots;
  for (const std::shared_ptr<Cell>& cell : cells) {
    roots.push_back(cell.get());
  }
  const Loan loan;
  loan->capture.take(roots, Capture::Purpose::look);
  run(loan);
}

void evaluate(std::span<Cell* const> roots) {
  const Loan loan;
  prepare(loan, roots);
  run(loan);
}

void evaluate_into(void* destination, const Tensor& x) {
  const Tensor dense = copy_of(x, x.dtype());
  if (dense.is_evaluated()) {
    std::copy_n(Handle::address(dense), dense.nbytes(), static_cast<std::byte*>(destination));
    return;
  }
  const Loan loan;
  prepare(loan, std::array{Handle::cell(dense).get()});
  const std::shared_ptr<const Plan> plan = plan_for(loan->capture.signature);
  std::vector<std::uint64_t>& frame = loan->capture.frame;
  frame.resize(plan->frame_size());
  frame[ir::Graph::output_slot(0)] = std::bit_cast<std::uint64_t>(destination);
  plan->run(frame.data());
}

void evaluate_write(Cell& write, const Tensor& target) {
  const Loan loan;
  prepare(loan, std::array{&write});
  const std::shared_ptr<const Plan> plan = plan_for(loan->capture.signature);
  std::vector<std::uint64_t>& frame = loan->capture.frame;
  frame.resize(plan->frame_size());
  if (!plan->is_slow_write() || !Watch::can_stop()) {
    plan->run(frame.data());
    return;
  }
  const Tensor original = copy_of(target, target.dtype());
  eval(original);
  try {
    plan->run(frame.data());
  } catch (const Interrupted&) {
    const runtime::WatchedBy nobody(nullptr);
    target.assign(original);
    throw;
  }
}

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

Tensor interpret(const Tensor& x) {
  Tensor result = empty(x.shape(), x.dtype());
  if (x.size() > 0) {
    const Tensor dense = copy_of(x, x.dtype());
    Capture capture;
    capture.take(std::array{Handle::cell(dense).get()}, Capture::Purpose::look);
    if (capture.outputs.empty()) {
      return dense;
    }
    capture.frame[ir::Graph::output_slot(0)] =
        std::bit_cast<std::uint64_t>(Handle::address(result));
    ir::interpret(capture.signature.decode(), capture.frame);
    raise_fault(capture.frame.data());
  }
  return result;
}

}  // namespace frit::engine

namespace frit {

using engine::Handle;

void eval(std::span<const Tensor> tensors) {
  if (tensors.size() != 1) {
    engine::evaluate(engine::cells_of(tensors));
  } else if (!tensors[0].is_evaluated()) {
    engine::evaluate(std::array{Handle::cell(tensors[0]).get()});
  }
}

Tensor materialize(Tensor x) {
  if (is_complex(x.dtype())) {
    return engine::from_pairs(materialize(engine::as_pairs(std::move(x))));
  }
  const Shape shape = x.shape();
  const DType dtype = x.dtype();
  return engine::make_map({.dtype = dtype, .materialize = true}, shape,
                          engine::edges(Handle::to_edge(std::move(x))));
}

std::string explain(std::span<const Tensor> tensors, Detail detail) {
  engine::Capture capture;
  capture.take(engine::cells_of(tensors), engine::Capture::Purpose::look);
  if (capture.outputs.empty()) {
    return "0 kernels: already evaluated\n";
  }
  const runtime::NoFork no_fork;
  const ir::StandardFloats standard;
  const ir::Graph graph = capture.signature.decode();
  const ir::Program program = ir::lower(graph, engine::machine());
  std::vector<const ir::Nest*> nests;
  nests.reserve(program.launches.size());
  for (const ir::Launch& launch : program.launches) {
    if (!launch.call) {
      nests.push_back(&launch.nest);
    }
  }

  std::string text = detail.ir ? ir::to_string(graph) + "\n" : "";
  text += ir::to_string(program, graph, detail.ir);
  if (detail.llvm) {
    text += "\n" + codegen::llvm_text(nests, codegen::Target::current());
  }
  if (detail.assembly) {
    text += "\n" + codegen::assembly_text(nests, codegen::Target::current());
  }
  return text;
}

std::string explain(const Tensor& tensor, Detail detail) {
  return explain({&tensor, 1}, detail);
}

Counters counters() {
  return engine::thread_counters();
}

int thread_count() {
  return runtime::thread_count();
}

void set_thread_count(int count) {
  if (count < 1 || count > runtime::max_threads) {
    fail("the thread count must be from 1 to {}, not {}", runtime::max_threads, count);
  }
  runtime::set_thread_count(count);
}

}  // namespace frit
