#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include <frit/compile.hpp>
#include <frit/creation.hpp>

#include "engine/core/build.hpp"
#include "engine/core/capture.hpp"
#include "engine/core/evaluate.hpp"
#include "engine/core/plan_cache.hpp"
#include "engine/core/protect.hpp"
#include "engine/core/rehearsal.hpp"
#include "engine/core/tracing.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

using Tensors = Traces::Tensors;

ir::Span bytes_of(const Tensor& x, ir::Span elements) {
  const auto first = std::bit_cast<std::intptr_t>(Handle::address(x));
  return {first + elements.low * itemsize(x.dtype()),
          first + (elements.high + 1) * itemsize(x.dtype()) - 1};
}

std::vector<const Tensor*> pointers_to(std::span<const Tensor> tensors) {
  std::vector<const Tensor*> pointers;
  pointers.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    pointers.push_back(&tensor);
  }
  return pointers;
}

void assign_each(Tensors destinations, std::vector<Tensor> results) {
  if (destinations.size() != results.size()) {
    fail("the function has {} results, and {} destinations were given", results.size(),
         destinations.size());
  }
  for (std::size_t result = 0; result < results.size(); ++result) {
    destinations[result]->assign(std::move(results[result]));
  }
}

/// The function's plan for arguments of one form.
class Trace {
public:
  Trace(Traces::Body body, Tensors arguments) {
    std::vector<Tensor> placeholders;
    for (const Tensor* argument : arguments) {
      const Layout& layout = arguments_.emplace_back(layout_of(*argument));
      placeholders.push_back(placeholder({layout.dtype, layout.shape, layout.strides}));
    }
    std::vector<Tensor> results = [&] {
      const Tracing tracing;
      std::vector<Tensor> returned = body.call(body.function, pointers_to(placeholders));
      can_be_kept_ = !tracing.used_outside_values();
      return returned;
    }();

    Capture capture = capture_results(results);
    for (const Capture::Input& input : capture.inputs) {
      const auto placeholder = std::ranges::find(placeholders, input.cell, Handle::cell);
      if (placeholder != placeholders.end()) {
        arguments_[placeholder - placeholders.begin()].slots.push_back(input.slot);
      } else if (input.cell->is_traced) {
        fail("a compiled function cannot use a traced value that is not from its own arguments");
      } else {
        captured_.push_back(input.cell);
      }
    }
    if (!capture.outputs.empty()) {
      plan_ = plan_for(capture.signature);
      frame_ = std::move(capture.frame);
      frame_.resize(plan_->frame_size());
    }
  }

  /// Not if the function looked at the elements of a tensor that it captured, which may change.
  bool can_be_kept() const { return can_be_kept_; }

  bool suits(Tensors arguments) const {
    return std::ranges::equal(arguments, arguments_, [](const Tensor* given, const Layout& layout) {
      return layout.dtype == given->dtype() && layout.shape == given->shape() &&
             layout.strides == given->strides();
    });
  }

  std::vector<Tensor> call(Tensors arguments) const {
    std::vector<Tensor> results;
    results.reserve(results_.size());
    for (const Layout& layout : results_) {
      results.push_back(empty(layout.shape, layout.dtype));
    }
    run(arguments, [&](std::size_t result) -> const Tensor& { return results[result]; });
    for (Tensor& result : results) {
      result = Handle::as_result(std::move(result));
    }
    return results;
  }

  void call_into(Tensors destinations, Tensors arguments) const {
    if (destinations.size() == results_.size() && can_write_directly(destinations, arguments)) {
      for (const Tensor* destination : destinations) {
        protect_readers(*destination);
      }
      run(arguments, [&](std::size_t result) -> const Tensor& { return *destinations[result]; });
      return;
    }
    assign_each(destinations, call(arguments));
  }

private:
  struct Layout {
    DType dtype;
    Shape shape;
    Dims strides;
    ir::Span elements;
    Dims slots;  // one for each part of it that the plan takes an address of
  };

  static Layout layout_of(const Tensor& x) {
    return {x.dtype(), x.shape(), x.strides(), ir::span_of(x.shape(), x.strides(), 0)};
  }

  /// Gives each result a pending cell of its own, in C order, and captures those.
  Capture capture_results(std::vector<Tensor>& results) {
    std::vector<Cell*> roots;
    for (Tensor& result : results) {
      const auto is_own_cell = [&] {
        const Cell& cell = *Handle::cell(result);
        return !cell.is_stored() && cell.definition.primitive != ir::Primitive::input &&
               result.is_contiguous() && result.nbytes() == cell.bytes() &&
               std::ranges::find(roots, &cell) == roots.end();
      };
      while (result.size() > 0 && !is_own_cell()) {
        result = copy_of(result, result.dtype());
      }
      Layout& layout = results_.emplace_back(layout_of(result));
      if (result.size() > 0) {
        layout.slots = ir::Graph::output_slot(roots.size());
        roots.push_back(Handle::cell(result).get());
      }
    }

    // What the function captured is computed once, and not at every call.
    Capture capture;
    capture.take(roots, Capture::Purpose::trace);
    if (!capture.to_store_first.empty()) {
      evaluate_exactly(capture.to_store_first);
      capture.take(roots, Capture::Purpose::look);
    }
    return capture;
  }

  bool can_write_directly(Tensors destinations, Tensors arguments) const {
    for (std::size_t result = 0; result < results_.size(); ++result) {
      const Tensor& destination = *destinations[result];
      const Layout& layout = results_[result];
      if (destination.dtype() != layout.dtype || destination.shape() != layout.shape ||
          !destination.is_contiguous() || !destination.is_writable() ||
          !destination.is_evaluated()) {
        return false;
      }
      const ir::Span written = bytes_of(destination, layout.elements);
      bool overlaps = std::ranges::any_of(captured_, [&](const std::shared_ptr<Cell>& cell) {
        return cell->addresses(cell->elements).overlaps(written);
      });
      for (std::size_t other = 0; other < arguments.size(); ++other) {
        overlaps =
            overlaps || bytes_of(*arguments[other], arguments_[other].elements).overlaps(written);
      }
      for (std::size_t other = 0; other < result; ++other) {
        overlaps =
            overlaps || bytes_of(*destinations[other], results_[other].elements).overlaps(written);
      }
      if (overlaps) {
        return false;
      }
    }
    return !plan_ || !plan_->can_fail();
  }

  template <class Destination>
  void run(Tensors arguments, const Destination& destination) const {
    if (!plan_) {
      return;
    }
    std::array<std::uint64_t, 256> on_stack;
    std::vector<std::uint64_t> on_heap(frame_.size() > on_stack.size() ? frame_.size() : 0);
    std::uint64_t* frame = on_heap.empty() ? on_stack.data() : on_heap.data();
    std::ranges::copy(frame_, frame);
    // A placeholder's address is null, so its slot holds the offset of the first element read.
    const auto bind = [&](const Layout& layout, const Tensor& tensor) {
      for (const std::int64_t slot : layout.slots) {
        frame[slot] += std::bit_cast<std::uint64_t>(Handle::address(tensor));
      }
    };
    for (std::size_t argument = 0; argument < arguments.size(); ++argument) {
      bind(arguments_[argument], *arguments[argument]);
    }
    for (std::size_t result = 0; result < results_.size(); ++result) {
      bind(results_[result], destination(result));
    }
    for (const std::shared_ptr<Cell>& cell : captured_) {
      cell->note_use();
    }
    plan_->run(frame);
  }

  std::vector<Layout> arguments_;
  std::vector<Layout> results_;
  std::vector<std::shared_ptr<Cell>> captured_;
  std::shared_ptr<const Plan> plan_;
  std::vector<std::uint64_t> frame_;
  bool can_be_kept_ = true;
};

/// Evaluates the arguments and returns true, unless one is being traced by an enclosing function.
bool make_ready(Tensors arguments) {
  std::vector<Cell*> pending;
  for (const Tensor* argument : arguments) {
    if (Handle::cell(*argument)->is_traced) {
      return false;
    }
    if (!argument->is_evaluated()) {
      pending.push_back(Handle::cell(*argument).get());
    }
  }
  if (!pending.empty()) {
    evaluate(pending);
  }
  return true;
}

}  // namespace

/// Traces are only ever added, so finding one takes no lock. Forms beyond the last place are traced
/// at each call, and still find their plans in the cache.
class Traces::Known {
public:
  ~Known() {
    for (const auto& place : places_) {
      delete place.load();
    }
  }

  template <class Use>
  auto with_trace(Body body, Tensors arguments, const Use& use) {
    std::unique_ptr<const Trace> fresh;
    for (auto& place : places_) {
      const Trace* trace = place.load(std::memory_order_acquire);
      if (trace == nullptr) {
        fresh = fresh ? std::move(fresh) : std::make_unique<const Trace>(body, arguments);
        if (!fresh->can_be_kept()) {
          return use(*fresh);
        }
        if (place.compare_exchange_strong(trace, fresh.get())) {
          trace = fresh.release();
        }
      }
      if (trace->suits(arguments)) {
        return use(*trace);
      }
    }
    return use(Trace(body, arguments));
  }

  PreparedCode prepared;

private:
  std::array<std::atomic<const Trace*>, 256> places_{};
};

Traces::Traces() : known_(std::make_shared<Known>()) {}

std::vector<Tensor> Traces::call(Body body, Tensors arguments) const {
  if (!make_ready(arguments)) {
    return body.call(body.function, arguments);
  }
  return known_->with_trace(body, arguments,
                            [&](const Trace& trace) { return trace.call(arguments); });
}

void Traces::call_into(Body body, Tensors destinations, Tensors arguments) const {
  if (!make_ready(arguments)) {
    assign_each(destinations, body.call(body.function, arguments));
    return;
  }
  known_->with_trace(body, arguments,
                     [&](const Trace& trace) { trace.call_into(destinations, arguments); });
}

void Traces::prepare(Body body, const std::vector<Form>& arguments,
                     std::int64_t most_extent) const {
  known_->prepared.prepare(arguments, most_extent, [&](std::span<const Tensor> placeholders) {
    const Trace planned(body, pointers_to(placeholders));
  });
}

}  // namespace frit::engine
