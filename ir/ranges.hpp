#pragma once

#include <algorithm>
#include <vector>

#include "ir/dataflow.hpp"

namespace frit::ir {

/// The whole numbers from `low` to `high`.
struct Range {
  using Number = __int128;

  Number low = 0;
  Number high = 0;

  /// All that an integer dtype or bool holds.
  static Range of(DType dtype);

  bool operator==(const Range&) const = default;
  bool is_single() const { return low == high; }
  Number magnitude() const { return std::max(-low, high); }
  bool fits(DType dtype) const { return of(dtype).low <= low && high <= of(dtype).high; }
  Range with(const Range& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

/// The values that a dataflow's integer and bool expressions can take, whatever the inputs and
/// parameters are. The dataflow may still be growing.
class Ranges {
public:
  explicit Ranges(const Dataflow& flow) : flow_(flow) {}

  Range operator[](ExpressionId id);
  /// Adds what is known for reasons that the operands' ranges do not show.
  void assume(ExpressionId id, Range range);

private:
  /// A function that is linear in each of a few expressions, by its values where each of them is at
  /// an end of its range. Its extremes are among those, which is how `a * t + b * (255 - t)` is
  /// known to be no larger than either product.
  struct Corners {
    std::vector<std::pair<ExpressionId, Range>> leaves;
    std::vector<Range::Number> values;  ///< bit i of the position puts leaf i at its high end
  };

  struct Known {
    Range range;
    Corners corners;  ///< empty where the expression is itself a leaf
  };

  Known analyze(const Expression& expression) const;
  Known arithmetic(const Expression& expression) const;
  Corners corners_of(ExpressionId id, bool as_leaf) const;

  const Dataflow& flow_;
  std::vector<Known> known_;
};

}  // namespace frit::ir
