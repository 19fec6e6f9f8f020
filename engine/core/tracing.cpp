#include "engine/core/tracing.hpp"

#include <atomic>

#include <frit/watch.hpp>

#include "engine/core/cell.hpp"
#include "engine/core/shape.hpp"
#include "ir/error.hpp"
#include "runtime/ledger.hpp"

namespace frit::engine {
namespace {

std::atomic<std::uint64_t> traces = 0;

}  // namespace

Tensor placeholder(const Form& form) {
  checked_size(form.shape);
  if (form.strides && form.strides->size() != form.shape.size()) {
    fail("the strides {} do not match the shape {}", to_string(*form.strides),
         to_string(form.shape));
  }
  auto cell = make_cell(real_dtype(form.dtype));
  cell->is_traced = true;
  return Handle::restride(Handle::recount(Handle::whole(std::move(cell), {}), form.dtype, 0),
                          form.shape, form.strides.value_or(ir::c_order_strides(form.shape)));
}

Tracing::Tracing() : outer_(std::exchange(innermost, this)), number_(++traces) {
  ++traces_under_way;
}

Tracing::~Tracing() {
  --traces_under_way;
  innermost = outer_;
}

void Tracing::note_use(std::uint64_t made_in) {
  for (Tracing* tracing = innermost; tracing != nullptr && tracing->number_ != made_in;
       tracing = tracing->outer_) {
    tracing->used_outside_values_ = true;
  }
}

void Tracing::refuse_reading() {
  for (Tracing* tracing = innermost; tracing != nullptr; tracing = tracing->outer_) {
    tracing->needed_values_ = true;
  }
  fail(
      "a traced value cannot be read: it has no elements until the compiled function or the fold "
      "is run; to choose by it, use where");
}

void Tracing::admit_cell() {
  constexpr std::int64_t usual_bytes = sizeof(Cell) + 2 * sizeof(Edge);
  Watch::check();
  if (innermost != nullptr) {
    runtime::Ledger::require_room(++innermost->cells_ * usual_bytes);
  }
}

}  // namespace frit::engine
