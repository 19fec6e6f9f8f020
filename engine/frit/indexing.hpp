#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <frit/op.hpp>
#include <frit/tensor.hpp>

// Indexing by tensors, and the functions that search and count. An index out of range is an error
// when it is evaluated.

namespace frit {

/// What stands between two commas of `x[...]`, be it a tensor of integers or a mask.
using Key = std::variant<Index, Tensor>;

/// The elements that `x(...)` picks when an index is a tensor. Unlike a slice, they are no view:
///
///     x(x < 0) = 0;            // writes to x
///     x(rows, all) += 1;       // so does this
///     Tensor y = x(rows) * 2;  // reads a lazy copy
///
/// It is used up where it is written. So `x(rows)(0) = 1`, which would change only a copy, does not
/// compile, and nor does reading an `auto` variable, which would see later changes to `x`.
class [[nodiscard]] Selection {
public:
  Selection(Tensor x, std::vector<Key> keys) : x_(std::move(x)), keys_(std::move(keys)) {}
  Selection(Selection&&) noexcept = default;

  operator Tensor() &&;
  operator Operand() && { return std::move(*this).operator Tensor(); }

  /// Where an index repeats, the last value stays.
  void operator=(Operand value) &&;
  /// This writes elements and is no move, so it may fail.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor, bugprone-exception-escape)
  void operator=(Selection&& other) && { std::move(*this) = std::move(other).operator Operand(); }

  /// `x[...] = op(x[...], value)`: an element that is picked twice is still updated once.
  friend void update(Selection&& target, Op op, Operand value);
  /// NumPy's `ufunc.at`: an element is updated as often as it is picked, in order. An `op` of one
  /// operand takes no value.
  friend void apply_at(Op op, Selection&& target, std::optional<Operand> value);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FRIT_UPDATE(symbol, op) \
  void operator symbol(Operand value)&& { update(std::move(*this), Op::op, std::move(value)); }
  // NOLINTEND(bugprone-macro-parentheses)
  FRIT_UPDATE(+=, add)
  FRIT_UPDATE(-=, subtract)
  FRIT_UPDATE(*=, multiply)
  FRIT_UPDATE(/=, divide)
  FRIT_UPDATE(%=, remainder)
  FRIT_UPDATE(&=, bitwise_and)
  FRIT_UPDATE(|=, bitwise_or)
  FRIT_UPDATE(^=, bitwise_xor)
  FRIT_UPDATE(<<=, left_shift)
  FRIT_UPDATE(>>=, right_shift)
#undef FRIT_UPDATE

private:
  Tensor x_;
  std::vector<Key> keys_;
};

void update(Selection&& target, Op op, Operand value);
void apply_at(Op op, Selection&& target, std::optional<Operand> value = {});

/// What `x(indices...)` calls when one of them is a tensor.
template <class... Indices>
Selection make_selection(Tensor x, Indices... indices) {
  std::vector<Key> keys;
  const auto add = [&]<class Kind>(Kind& index) {
    if constexpr (IndexTensor<Kind>) {
      keys.emplace_back(std::in_place_type<Tensor>, std::move(index));
    } else {
      keys.emplace_back(to_index(index));
    }
  };
  (add(indices), ...);
  return {std::move(x), std::move(keys)};
}

/// What becomes of an index that is out of range.
enum class IndexMode : std::uint8_t {
  raise,  ///< an error, though a negative one counts from the end
  wrap,
  clip,
};

/// The elements at these positions along an axis, or in the flattened tensor.
Tensor take(Tensor x, Tensor indices, std::optional<int> axis = {},
            IndexMode mode = IndexMode::raise);
/// From each lane along the axis, the elements that the matching lane of `indices` names.
Tensor take_along_axis(Tensor x, Tensor indices, std::optional<int> axis = -1);
/// Writes to positions that count through `x` in C order. The values repeat if they are too few.
void put(const Tensor& x, Tensor indices, Operand values, IndexMode mode = IndexMode::raise);
void put_along_axis(const Tensor& x, Tensor indices, Operand values, std::optional<int> axis);

/// At each place, the choice of the first condition that holds there.
Tensor select(std::vector<Tensor> conditions, std::vector<Operand> choices, Operand otherwise = 0);

// The size of each of these depends on the data, so `x` is evaluated at once.

/// The positions of the non-zero elements, one vector for each axis.
std::vector<Tensor> nonzero(Tensor x);
Tensor flatnonzero(Tensor x);
/// The same positions, a row for each element.
Tensor argwhere(Tensor x);

/// The coordinates of positions that count through a shape in C order. They are checked at once.
std::vector<Tensor> unravel_index(Tensor indices, const Shape& shape);

/// Which of the places among equal elements a search gives.
enum class Side : std::uint8_t { left, right };

/// Where each value would go in a sorted vector, in which NaN comes last.
Tensor searchsorted(Tensor sorted, Operand values, Side side = Side::left);
/// The bin of each element, given rising or falling edges. A bin holds its lower edge, or with
/// `right` its upper one.
Tensor digitize(Tensor x, Tensor edges, bool right = false);
/// The broken line through the points `(xp, fp)`, at `x`. `xp` must rise. Beyond its ends, the
/// result is `left` and `right`, which default to the ends of `fp`.
Tensor interp(Tensor x, Tensor xp, Tensor fp, std::optional<Operand> left = {},
              std::optional<Operand> right = {});
/// Whether each element is among the members.
Tensor isin(Tensor x, Tensor members);

/// How often each of 0, 1, 2, ... occurs, or the sum of its weights. It is computed at once.
Tensor bincount(Tensor x, std::optional<Tensor> weights = {}, std::int64_t least_length = 0);

struct HistogramOptions {
  /// The outer edges of equal bins; by default, the least and greatest element.
  std::optional<std::pair<Operand, Operand>> range;
  bool density = false;  ///< scale the counts so that their integral is 1
  std::optional<Tensor> weights;
};

struct Histogram {
  Tensor counts;
  Tensor edges;
};

/// A bin holds its lower edge, and the last one its upper edge too. It is computed at once.
Histogram histogram(Tensor x, std::int64_t bins = 10, HistogramOptions options = {});
Histogram histogram(Tensor x, Tensor edges, HistogramOptions options = {});

}  // namespace frit
