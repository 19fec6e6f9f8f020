#include "engine/core/evaluate.hpp"

#include <algorithm>
#include <bit>

#include <frit/creation.hpp>
#include <frit/evaluation.hpp>

#include "engine/core/build.hpp"

#include "engine/core/capture.hpp"
#include "engine/core/instruments.hpp"
#include "engine/core/pairs.hpp"
#include "engine/core/plan_cache.hpp"
#include "engine/core/tracing.hpp"
#include "ir/error.hpp"
#include "ir/float_mode.hpp"
#include "ir/interpret.hpp"

#include "runtime/job.hpp"
#include "runtime/per_thread.hpp"
#include "runtime/thread_pool.hpp"

namespace frit::engine {
namespace {

struct Workspace {
  Capture capture;
  std::vector<runtime::Buffer> results;
};

/// The loan of the thread's workspace, whose vectors keep their memory between evaluations.
class Loan {
public:
  Loan() : workspace_(spare_ ? std::move(spare_) : std::make_unique<Workspace>()) {}
  Loan(const Loan&) = delete;
  ~Loan() {
    workspace_->capture.clear();
    workspace_->results.clear();
    spare_ = std::move(workspace_);
  }

  Workspace* operator->() const { return workspace_.get(); }

private:
  std::unique_ptr<Workspace>& spare_ = runtime::per_thread<std::unique_ptr<Workspace>>();
  std::unique_ptr<Workspace> workspace_;
};

/// The plan that is about to be run on the capture, whose frame is given the room for it.
std::shared_ptr<const Plan> plan_with_frame(Capture& capture) {
  for (const Capture::Input& input : capture.inputs) {
    input.cell->note_use();
  }
  std::shared_ptr<const Plan> plan = plan_for(capture.signature);
  capture.frame.resize(plan->frame_size());
  return plan;
}

void run(const Loan& loan) {
  Capture& capture = loan->capture;
  if (capture.outputs.empty()) {
    return;
  }
  const std::shared_ptr<const Plan> plan = plan_with_frame(capture);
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

}  // namespace

std::vector<Cell*> cells_of(std::span<const Tensor> tensors) {
  std::vector<Cell*> cells;
  for (const Tensor& tensor : tensors) {
    cells.push_back(Handle::cell(tensor).get());
  }
  return cells;
}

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
  const std::shared_ptr<const Plan> plan = plan_with_frame(loan->capture);
  std::vector<std::uint64_t>& frame = loan->capture.frame;
  frame[ir::Graph::output_slot(0)] = std::bit_cast<std::uint64_t>(destination);
  plan->run(frame.data());
}

void evaluate_write(Cell& write, const Tensor& target) {
  const Loan loan;
  prepare(loan, std::array{&write});
  const std::shared_ptr<const Plan> plan = plan_with_frame(loan->capture);
  std::vector<std::uint64_t>& frame = loan->capture.frame;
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
