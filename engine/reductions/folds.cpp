#include <frit/creation.hpp>
#include <frit/folds.hpp>

#include "engine/core/fold_part.hpp"
#include "engine/reductions/accumulators.hpp"
#include "engine/reductions/element_function.hpp"
#include "ir/custom_reducer.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

/// A fold, mapped over its operands and with its dtypes settled.
class AppliedFold {
public:
  AppliedFold(const Fold& fold, FoldInputs& inputs, const Reduction& reduction)
      : fold_(fold), shape_(inputs.shape()), count_(reduction.count()) {
    if (!fold.combine) {
      fail("a fold needs a combine function");
    }
    Operands mapped = fold.map ? FoldPart::trace(fold.map, inputs.tensors(),
                                                 {"map", reduction.positions(int64), count_})
                               : as_operands(inputs.tensors());
    if (mapped.empty()) {
      fail("map must give at least one accumulator");
    }
    require_shape("map", mapped, shape_);
    const Operands& start = fold.start.empty() ? mapped : fold.start;
    require_count("start", start, mapped.size());
    for (std::size_t which = 0; which < mapped.size(); ++which) {
      dtypes_.push_back(inputs.holding(mapped[which], start[which]));
    }

    Tensors pair;
    Operands combined;
    dtypes_ = inputs.settle("combine", mapped, dtypes_, [&](const DTypes& dtypes) {
      pair = placeholders_for(joined(dtypes, dtypes));
      return combined = combine(pair);
    });
    require_closed(combined);
    combine_ =
        element_function("combine", pair, cast_each("combine", std::move(combined), dtypes_));
    elements_ = cast_each("map", std::move(mapped), dtypes_);
  }

  Siblings siblings() const {
    if (std::optional<std::vector<Scalar>> start = repeatable_start()) {
      return {
          {"custom", std::move(*start), combine_.code, true}, dtypes_.size(), elements_, shape_};
    }
    return {ir::with_identity(combine_.code, dtypes_.size(), fold_.commutative), dtypes_.size(),
            joined(joined(elements_, combine_.parameters), {full({}, true)}), shape_};
  }

  /// The start, for results of this shape.
  Tensors start(const Shape& shape) const {
    require_shape("start", fold_.start, shape);
    Tensors values = cast_each("start", fold_.start, dtypes_);
    for (Tensor& value : values) {
      value = full(shape, std::move(value));
    }
    return values;
  }

  /// The accumulators of some elements, with the start taken in ahead of them.
  Tensors after_start(Tensors accumulators) const {
    if (fold_.start.empty()) {
      return accumulators;
    }
    const Shape shape = accumulators[0].shape();
    Tensors results = cast_each("combine", combine(joined(start(shape), accumulators)), dtypes_);
    for (Tensor& result : results) {
      result = full(shape, std::move(result));
    }
    return results;
  }

private:
  Operands combine(Tensors pair) const {
    return FoldPart::trace(fold_.combine, std::move(pair), {"combine", {}, count_});
  }

  void require_closed(const Operands& combined) const {
    for (std::size_t which = 0; which < combined.size(); ++which) {
      const Tensor* result = combined[which].tensor();
      if (result != nullptr && kind(result->dtype()) < kind(dtypes_[which])) {
        fail(
            "the dtype of accumulator {} does not settle: combine turns {} into {}; give it one "
            "dtype with astype, in map or in combine",
            which, name(dtypes_[which]), name(result->dtype()));
      }
    }
  }

  /// The start, if taking it in again anywhere changes nothing. Then every vector lane and thread
  /// can begin with it, and none needs a flag to say that it has no element yet.
  std::optional<std::vector<Scalar>> repeatable_start() const {
    if (!fold_.commutative || fold_.start.empty() || !combine_.parameters.empty()) {
      return std::nullopt;
    }
    std::vector<Scalar> values;
    for (const Operand& value : fold_.start) {
      if (value.tensor() != nullptr || !is_structural(value.number())) {
        return std::nullopt;
      }
      values.push_back(value.number().cast(dtypes_[values.size()]));
    }
    return ir::is_idempotent(combine_.code, values) ? std::optional(values) : std::nullopt;
  }

  const Fold& fold_;
  Shape shape_;
  std::int64_t count_;
  DTypes dtypes_;
  ElementFunction combine_;
  Tensors elements_;
};

}  // namespace

std::vector<Tensor> results_of_reduce(const Fold& fold, Operands operands, const Axes& axes,
                                      const ReduceOptions& options) {
  FoldInputs inputs("reduce", std::move(operands));
  const Reduction reduction("reduce", inputs.shape(), axes, options);
  if (fold.start.empty()) {
    reduction.require_elements();
  }
  const AppliedFold applied(fold, inputs, reduction);
  Tensors accumulators = reduction.count() == 0
                             ? applied.start(reduction.result_shape())
                             : applied.after_start(applied.siblings().reduce(reduction));
  return inputs.finish(fold.finish, std::move(accumulators), reduction.count());
}

std::vector<Tensor> results_of_scan(const Fold& fold, Operands operands, int axis) {
  FoldInputs inputs("scan", std::move(operands));
  const ReduceOptions no_options;
  const Reduction lanes("scan", inputs.shape(), axis, no_options);
  Fold spread = fold;
  spread.start = along_lanes(fold.start, lanes);
  const AppliedFold applied(spread, inputs, lanes);
  return inputs.finish(fold.finish, applied.after_start(applied.siblings().scan(lanes)),
                       lanes.count());
}

void require_results(std::string_view function, std::size_t given, std::size_t wanted) {
  if (given != wanted) {
    fail("the fold has {1} results, not {2}; call {0}<{1}>, or choose with finish", function, given,
         wanted);
  }
}

}  // namespace frit::engine

namespace frit {

const Tensor& FoldFunction::Context::checked_index() const {
  if (!index) {
    fail("{} has no element's index; carry it in an accumulator from map", part);
  }
  return *index;
}

void FoldFunction::Context::require_arity(std::size_t taken, std::size_t given) const {
  if (taken != given) {
    fail("{} must take {} tensors, and takes {}", part, given, taken);
  }
}

}  // namespace frit
