#include <frit/elementwise.hpp>
#include <frit/folds.hpp>

#include "engine/core/fold_part.hpp"
#include "engine/reductions/accumulators.hpp"
#include "engine/reductions/element_function.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

/// What the state is made from at the first element.
Operands origins_of(const Recurrence& recurrence, const FoldInputs& inputs,
                    const Reduction& lanes) {
  if (!recurrence.start.empty() && recurrence.first) {
    fail("a recurrence takes start or first, not both");
  }
  if (!recurrence.start.empty()) {
    return along_lanes(recurrence.start, lanes);
  }
  if (!recurrence.first) {
    return as_operands(inputs.tensors());
  }
  Operands first = FoldPart::trace(recurrence.first, inputs.tensors(),
                                   {"first", lanes.positions(int64), lanes.count()});
  if (first.empty()) {
    fail("first must give at least one value");
  }
  require_shape("first", first, inputs.shape());
  return first;
}

}  // namespace

std::vector<Tensor> results_of_recur(const Recurrence& recurrence, Operands operands, int axis) {
  if (!recurrence.step) {
    fail("a recurrence needs a step function");
  }
  FoldInputs inputs("recur", std::move(operands));
  const ReduceOptions no_options;
  const Reduction lanes("recur", inputs.shape(), axis, no_options);
  const Operands origins = origins_of(recurrence, inputs, lanes);

  const Tensors elements = placeholders_for(dtypes_of(inputs.tensors()));
  const Tensor position = make_placeholder(int64);
  const auto step = [&](Tensors previous) {
    return FoldPart::trace(recurrence.step, joined(std::move(previous), elements),
                           {"step", position, lanes.count()});
  };
  const DTypes dtypes =
      inputs.settle("step", origins, dtypes_of(inputs.to_tensors(origins)),
                    [&](const DTypes& tried) { return step(placeholders_for(tried)); });

  // The origins are operands and not the monoid's start, so that they can differ from lane to lane
  // and from call to call.
  const Tensors state = placeholders_for(dtypes);
  const Tensors origin = placeholders_for(dtypes);
  const Tensor is_first = make_placeholder(bool_);
  const auto or_origin = [&](Tensors values) {
    for (std::size_t which = 0; which < values.size(); ++which) {
      values[which] = where(is_first, origin[which], std::move(values[which]));
    }
    return values;
  };
  const Tensors next = recurrence.start.empty() ? or_origin(cast_each("step", step(state), dtypes))
                                                : cast_each("step", step(or_origin(state)), dtypes);
  ElementFunction traced = element_function(
      "step", joined(joined(state, elements), joined(origin, {position, is_first})), next);

  ir::Monoid monoid{.name = "recurrence", .combine = std::move(traced.code), .is_recurrence = true};
  for (const DType dtype : dtypes) {
    monoid.start.push_back(Scalar(0).cast(dtype));
  }
  Tensors given = joined(inputs.tensors(), cast_each("first", origins, dtypes));
  given.push_back(lanes.positions(int64));
  given.push_back(lanes.positions(lanes.counting_dtype()) == 0);
  const Siblings siblings(std::move(monoid), dtypes.size(),
                          joined(std::move(given), traced.parameters), inputs.shape());
  return inputs.finish(recurrence.finish, siblings.scan(lanes), lanes.count());
}

}  // namespace frit::engine
