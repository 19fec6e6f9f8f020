#include "engine/core/shape.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "ir/error.hpp"
#include "ir/graph.hpp"

namespace frit::engine {

std::int64_t checked_size(const Shape& shape) {
  // This leaves room to count bytes, and to add offsets, without overflow.
  constexpr std::int64_t most_elements = std::int64_t{1} << 56;
  if (shape.size() > max_rank) {
    fail("a tensor has at most {} axes, not {}", max_rank, shape.size());
  }
  std::int64_t size = 1;
  bool is_empty = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0) {
      fail("the shape {} has a negative extent", to_string(shape));
    }
    is_empty = is_empty || extent == 0;
    if (__builtin_mul_overflow(size, std::max<std::int64_t>(extent, 1), &size) ||
        size > most_elements) {
      fail("the shape {} is too large", to_string(shape));
    }
  }
  return is_empty ? 0 : size;
}

int checked_axis(std::string_view function, std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail("{}: axis {} is out of range for a tensor with {} {}", function, axis, rank,
         rank == 1 ? "axis" : "axes");
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims checked_axes(std::string_view function, const Axes& axes, int rank) {
  if (!axes.listed()) {
    return ir::first_axes(rank);
  }
  Dims checked;
  for (const std::int64_t listed : *axes.listed()) {
    const int axis = checked_axis(function, listed, rank);
    if (contains(checked, axis)) {
      fail("{}: axis {} is repeated in {}", function, axis, to_string(*axes.listed()));
    }
    checked.push_back(axis);
  }
  return checked;
}

bool contains(const Dims& axes, std::int64_t axis) {
  return std::ranges::find(axes, axis) != axes.end();
}

Dims inverse(const Dims& order) {
  Dims undone = order;
  for (int position = 0; position < order.size(); ++position) {
    undone[order[position]] = position;
  }
  return undone;
}

std::optional<Shape> try_broadcast(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) {
    return try_broadcast(b, a);
  }
  Shape result = a;
  for (int axis = 0; axis < b.size(); ++axis) {
    std::int64_t& extent = result[a.size() - b.size() + axis];
    if (extent == 1) {
      extent = b[axis];
    } else if (b[axis] != 1 && b[axis] != extent) {
      return std::nullopt;
    }
  }
  return result;
}

bool broadcasts_to(const Shape& from, const Shape& to) {
  return from.size() <= to.size() &&
         std::equal(from.begin(), from.end(), to.end() - from.size(),
                    [](std::int64_t own, std::int64_t other) { return own == 1 || own == other; });
}

Dims broadcast_strides(const Tensor& x, const Shape& shape) {
  Dims strides = Dims::filled(shape.size() - x.ndim(), 0);
  for (int axis = 0; axis < x.ndim(); ++axis) {
    strides.push_back(x.shape()[axis] == 1 ? 0 : x.strides()[axis]);
  }
  return strides;
}

bool may_overlap_itself(const Shape& shape, const Dims& strides) {
  Dims order = ir::first_axes(shape.size());
  std::ranges::sort(order, {}, [&](std::int64_t axis) { return std::abs(strides[axis]); });
  std::int64_t reach = 0;
  for (const std::int64_t axis : order) {
    if (shape[axis] > 1 && std::abs(strides[axis]) <= reach) {
      return true;
    }
    reach += std::abs(strides[axis]) * (shape[axis] - 1);
  }
  return false;
}

bool is_in_c_order(const Dims& strides) {
  std::int64_t outer = std::numeric_limits<std::int64_t>::max();
  for (const std::int64_t stride : strides) {
    if (std::abs(stride) > outer) {
      return false;
    }
    outer = stride != 0 ? std::abs(stride) : outer;
  }
  return true;
}

Dims memory_order(const Shape& shape, std::span<const Dims* const> strides) {
  // Whether axis `a` lies outside axis `b`; nothing if no operand moves along both.
  const auto lies_outside = [&](std::int64_t a, std::int64_t b) {
    std::optional<bool> verdict;
    for (const Dims* operand : strides) {
      if (shape[a] != 1 && shape[b] != 1 && (*operand)[a] != 0 && (*operand)[b] != 0) {
        verdict = verdict.value_or(true) && std::abs((*operand)[a]) > std::abs((*operand)[b]);
      }
    }
    return verdict;
  };
  Dims order = ir::first_axes(shape.size());
  for (int moved = 1; moved < order.size(); ++moved) {
    int place = moved;
    for (int earlier = moved - 1; earlier >= 0; --earlier) {
      const std::optional<bool> verdict = lies_outside(order[moved], order[earlier]);
      if (verdict == false) {
        break;
      }
      place = verdict ? earlier : place;
    }
    std::rotate(order.begin() + place, order.begin() + moved, order.begin() + moved + 1);
  }
  return order;
}

}  // namespace frit::engine
