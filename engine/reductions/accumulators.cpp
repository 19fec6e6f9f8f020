#include "engine/reductions/accumulators.hpp"

#include <algorithm>
#include <map>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/fold_part.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/promotion.hpp"
#include "engine/core/recent.hpp"
#include "engine/core/shape.hpp"
#include "engine/reductions/element_function.hpp"
#include "ir/custom_reducer.hpp"
#include "ir/error.hpp"

namespace frit::engine {
namespace {

using Reducers = std::vector<ir::SharedReducer>;

constexpr std::size_t remembered_folds = 1024;
/// Of accumulators and parameters together. Each accumulator's node reads them all.
constexpr std::size_t most_operands = 200;

/// Plans tell reducers apart by address, so an equal fold must get the same ones.
Reducers intern(ir::Monoid monoid, std::size_t count, std::size_t leader) {
  using Key = std::vector<std::uint64_t>;
  static auto* const known = new Recent<std::map, Key, Reducers>(remembered_folds);
  const Key key = joined(ir::spell(monoid), {count, leader});
  std::optional<Reducers> reducers = known->find(key);
  if (!reducers) {
    reducers = ir::projections_of(std::move(monoid), count, leader);
    known->insert(key, *reducers);
  }
  return std::move(*reducers);
}

bool is_float_tensor(const Operand& value) {
  return value.tensor() != nullptr && is_float(value.tensor()->dtype());
}

}  // namespace

DTypes dtypes_of(const Tensors& tensors) {
  DTypes dtypes(tensors.size());
  std::ranges::transform(tensors, dtypes.begin(), &Tensor::dtype);
  return dtypes;
}

Tensors placeholders_for(const DTypes& dtypes) {
  Tensors placeholders;
  for (const DType dtype : dtypes) {
    if (is_complex(dtype)) {
      fail("a fold cannot carry {}; carry the real and imaginary parts apart", name(dtype));
    }
    placeholders.push_back(make_placeholder(dtype));
  }
  return placeholders;
}

Tensors cast_each(std::string_view part, Operands values, const DTypes& dtypes) {
  require_count(part, values, dtypes.size());
  Tensors tensors;
  for (Operand& value : values) {
    const DType dtype = dtypes[tensors.size()];
    tensors.push_back(value.tensor() != nullptr ? with_dtype(std::move(*value.tensor()), dtype)
                                                : full({}, value, dtype));
  }
  return tensors;
}

Operands as_operands(const Tensors& tensors) {
  return std::vector<Operand>(tensors.begin(), tensors.end());
}

void require_count(std::string_view part, const Operands& values, std::size_t wanted) {
  if (values.size() != wanted) {
    fail("{} must give as many values as there are accumulators, {}, and gives {}", part, wanted,
         values.size());
  }
}

void require_shape(std::string_view part, const Operands& values, const Shape& shape) {
  for (const Operand& value : values) {
    if (value.tensor() != nullptr && !broadcasts_to(value.tensor()->shape(), shape)) {
      fail("{} has a value of shape {}, which does not broadcast to {}", part,
           to_string(value.tensor()->shape()), to_string(shape));
    }
  }
}

Operands along_lanes(Operands start, const Reduction& lanes) {
  const Shape shape = lanes.result_shape();
  require_shape("start", start, shape);
  for (Operand& value : start) {
    if (Tensor* tensor = value.tensor()) {
      value = expand_dims(broadcast_to(std::move(*tensor), shape), lanes.axes());
    }
  }
  return start;
}

FoldInputs::FoldInputs(std::string_view function, Operands operands) {
  if (operands.empty()) {
    fail("{} needs an operand", function);
  }
  bare_float_ = real_dtype(averaging_dtype(common_dtype(operands)));
  tensors_ = to_tensors(std::move(operands));
  shape_ = common_shape(tensors_);
  for (Tensor& tensor : tensors_) {
    tensor = broadcast_to(std::move(tensor), shape_);
  }
}

Tensors FoldInputs::to_tensors(Operands values) const {
  DTypes dtypes;
  for (const Operand& value : values) {
    dtypes.push_back(holding(value, value));
  }
  return cast_each("a fold", std::move(values), dtypes);
}

DType FoldInputs::holding(const Operand& a, const Operand& b) const {
  const DType common = common_dtype(std::array{a, b});
  return is_float(common) && !is_float_tensor(a) && !is_float_tensor(b) ? bare_float_ : common;
}

DTypes FoldInputs::settle(std::string_view part, const Operands& origins, DTypes dtypes,
                          const std::function<Operands(const DTypes&)>& advance) {
  const auto widen = [&](DType dtype) {
    narrowed_ = is_narrow_float(dtype) ? dtype : narrowed_;
    return accumulating_dtype(dtype);
  };
  std::ranges::transform(dtypes, dtypes.begin(), widen);
  for (DTypes tried; tried != dtypes;) {
    tried = dtypes;
    const Operands next = advance(tried);
    require_count(part, next, dtypes.size());
    for (std::size_t which = 0; which < dtypes.size(); ++which) {
      const DType wider = holding(make_placeholder(tried[which]), next[which]);
      // A start of 0 is no reason to carry float32 data in float64.
      const bool was_bare_integer = origins[which].tensor() == nullptr && !is_float(tried[which]);
      dtypes[which] = widen(was_bare_integer && is_float(wider) ? bare_float_ : wider);
    }
  }
  return dtypes;
}

Tensors FoldInputs::finish(const FoldFunction& function, Tensors accumulators,
                           std::int64_t count) const {
  Tensors results =
      function
          ? to_tensors(FoldPart::trace(function, std::move(accumulators), {"finish", {}, count}))
          : std::move(accumulators);
  for (Tensor& result : results) {
    const DType dtype = result.dtype() == float32 ? narrowed_ : result.dtype();
    // Always a cast, since a finish may hand back an array that the caller still holds.
    result = Handle::as_result(astype(std::move(result), dtype));
  }
  return results;
}

Siblings::Siblings(ir::Monoid monoid, std::size_t count, Tensors operands, const Shape& shape) {
  if (operands.size() > most_operands) {
    fail("a fold takes at most {} accumulators and numbers, not {}", most_operands,
         operands.size());
  }
  for (Tensor& operand : operands) {
    operands_.push_back(broadcast_to(std::move(operand), shape));
  }
  // The first operand's layout decides the order of the loops, so it should be a whole array.
  const auto leader = std::ranges::min_element(
      operands_, {}, [](const Tensor& x) { return std::ranges::count(x.strides(), 0); });
  reducers_ = intern(std::move(monoid), count, leader - operands_.begin());
  std::iter_swap(operands_.begin(), leader);
}

Tensors Siblings::reduce(const Reduction& reduction) const {
  Tensors results;
  for (const ir::SharedReducer& reducer : reducers_) {
    Edges reads;
    reads.reserve(operands_.size());
    for (const Tensor& operand : operands_) {
      reads.push_back(edge_to(operand, operand.shape()));
    }
    results.push_back(reduction.apply(reducer, std::move(reads)));
  }
  return results;
}

Tensors Siblings::scan(const Reduction& lanes) const {
  Tensors results;
  for (const ir::SharedReducer& reducer : reducers_) {
    results.push_back(engine::scan(reducer, operands_, static_cast<int>(lanes.axes()[0])));
  }
  return results;
}

}  // namespace frit::engine
