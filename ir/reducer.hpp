#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/function.hpp"

namespace frit::ir {

/// A tuple of accumulators and an associative way to combine two of them.
struct Monoid {
  std::string name;
  std::vector<Scalar> start;  ///< an identity of `combine`
  Function combine;           ///< (left..., right...) to accumulators
  /// Without it, operands keep their logical order.
  bool commutative = false;
  /// It only ever picks among its operands, so that nothing is lost in a long run of steps.
  bool only_picks = false;
  /// A cheaper `combine` for when all of the right operand follows all of the left.
  std::optional<Function> append;
  /// Only for scans: `combine` is not associative, but a step from (accumulators..., whatever the
  /// map gives...) to accumulators, taken once for each element in turn.
  bool is_recurrence = false;
  /// A cheaper monoid on the first accumulators, as good as this one over a few vectors' elements.
  std::shared_ptr<const Monoid> brief;
};

/// The one reduction primitive: start, map, combine, finish.
struct Reducer {
  std::shared_ptr<const Monoid> monoid;
  Function map;     ///< one element of each operand to accumulators
  Function finish;  ///< accumulators to the result
  /// A cheaper way to the accumulators of a whole cache-sized block, from plain sums over it. A
  /// careful `combine` is then paid for once a block.
  std::optional<Function> block;

  DType dtype() const { return finish.instructions[finish.results[0]].dtype; }
};

using SharedReducer = std::shared_ptr<const Reducer>;

/// The reduction by add, multiply, minimum, maximum or a bitwise operation. A float sum is
/// compensated.
const SharedReducer& fold_with(Op op, DType dtype);

/// The compensated sum for a scan. Unlike a total, it does not start from 0.0, and so keeps -0.0.
const SharedReducer& running_sum(DType dtype);

/// Addition with one accumulator.
const std::shared_ptr<const Monoid>& plain_sum(DType dtype);

/// The sum of squared differences from the mean, in one trip through memory.
const SharedReducer& squared_deviations(DType dtype);

/// Of operands (value, position), the position of the first NaN, or else of the first value that no
/// other `beats`: `Op::less` for argmin, `Op::greater` for argmax.
const SharedReducer& position_of_best(Op beats, DType dtype, DType position_dtype);

/// The reduction that takes `reducer`'s accumulators as its operands, and finishes as it does.
SharedReducer merger_of(const Reducer& reducer);

}  // namespace frit::ir
