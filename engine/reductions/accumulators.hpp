#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <frit/folds.hpp>

#include "engine/reductions/reducing.hpp"

// What a user's folds and recurrences have in common. Only `combine` and `step` become part of a
// reducer. A map or a finish is an ordinary expression before or after it, and each accumulator is
// a node of its own; the compiler fuses them all.

namespace frit::engine {

using Tensors = std::vector<Tensor>;
using DTypes = std::vector<DType>;

template <class List>
List joined(List first, const List& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

DTypes dtypes_of(const Tensors& tensors);
Tensors placeholders_for(const DTypes& dtypes);
/// Lazily, so that a number reaches the kernel as an argument. `part` of a fold gave the values.
Tensors cast_each(std::string_view part, Operands values, const DTypes& dtypes);
Operands as_operands(const Tensors& tensors);

void require_count(std::string_view part, const Operands& values, std::size_t wanted);
void require_shape(std::string_view part, const Operands& values, const Shape& shape);

/// A start that broadcasts to the shape of the lanes, made to broadcast along them too.
Operands along_lanes(Operands start, const Reduction& lanes);

/// The operands of a call, broadcast together, and the rules for dtypes that follow from them.
class FoldInputs {
public:
  FoldInputs(std::string_view function, Operands operands);

  const Shape& shape() const { return shape_; }
  const Tensors& tensors() const { return tensors_; }

  /// A bare float takes the operands' precision.
  Tensors to_tensors(Operands values) const;
  /// The dtype of an accumulator that holds both. A bare number is weak.
  DType holding(const Operand& a, const Operand& b) const;

  /// Widens the dtypes of accumulators that begin as `origins`, until `advance` gives nothing wider
  /// for them. Dtypes only ever move up, so this ends.
  DTypes settle(std::string_view part, const Operands& origins, DTypes dtypes,
                const std::function<Operands(const DTypes&)>& advance);

  /// The results, which return to 16 bits if `settle` widened an accumulator from there.
  Tensors finish(const FoldFunction& function, Tensors accumulators, std::int64_t count) const;

private:
  Shape shape_;
  Tensors tensors_;
  DType bare_float_ = float64;
  DType narrowed_ = float32;  // what a float32 result becomes
};

/// The nodes for the first `count` accumulators of a monoid. They share one loop.
class Siblings {
public:
  Siblings(ir::Monoid monoid, std::size_t count, Tensors operands, const Shape& shape);

  Tensors reduce(const Reduction& reduction) const;
  Tensors scan(const Reduction& lanes) const;

private:
  std::vector<ir::SharedReducer> reducers_;
  Tensors operands_;
};

}  // namespace frit::engine
