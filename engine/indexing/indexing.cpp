#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/indexing.hpp>
#include <frit/joining.hpp>
#include <frit/reductions.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/promotion.hpp"
#include "engine/core/shape.hpp"
#include "engine/indexing/compaction.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

/// Indices for which a bool is a number and not a mask, brought into range as the mode says.
Tensor as_positions(std::string_view function, Tensor indices, std::int64_t extent,
                    IndexMode mode) {
  if (indices.dtype() == bool_ || indices.size() == 0) {
    indices = astype(std::move(indices), int64);
  }
  if (!is_integer(indices.dtype())) {
    fail("{}: the indices must be integers, not {}", function, name(indices.dtype()));
  }
  if (mode == IndexMode::raise) {
    return indices;
  }
  if (!fits(extent, indices.dtype())) {
    indices = astype(std::move(indices), int64);
  }
  return mode == IndexMode::wrap ? std::move(indices) % extent
                                 : clip(std::move(indices), 0, extent - 1);
}

/// The coordinates of positions in C order. One that is out of range is so on the first axis.
std::vector<Tensor> coordinates(Tensor flat, const Shape& shape) {
  std::vector<Tensor> result(shape.size(), flat);
  for (int axis = shape.size() - 1; axis > 0; --axis) {
    Tensor outer = floor_divide(flat, shape[axis]);
    result[axis] = std::move(flat) - outer * shape[axis];
    result[0] = flat = std::move(outer);
  }
  return result;
}

/// The elements of `x` at positions that count through it in C order.
Selection flat_selection(Tensor x, Tensor flat) {
  if (x.is_contiguous()) {
    return reshape(std::move(x), -1)(std::move(flat));
  }
  std::vector<Key> keys;
  for (Tensor& coordinate : coordinates(with_dtype(std::move(flat), int64), x.shape())) {
    keys.emplace_back(std::move(coordinate));
  }
  return {std::move(x), std::move(keys)};
}

Selection lane_selection(std::string_view function, Tensor x, Tensor indices,
                         std::optional<int> axis) {
  if (!is_integer(indices.dtype())) {
    fail("{}: the indices must be integers, not {}", function, name(indices.dtype()));
  }
  if (indices.ndim() != (axis ? x.ndim() : 1)) {
    fail("{}: indices of shape {} do not have the {} axes that are needed", function,
         to_string(indices.shape()), axis ? x.ndim() : 1);
  }
  if (!axis) {
    return flat_selection(std::move(x), std::move(indices));
  }
  std::vector<Key> keys;
  for (const std::int64_t extent : x.shape()) {
    keys.emplace_back(lay_along(positions(extent), static_cast<int>(keys.size()), x.ndim()));
  }
  keys[checked_axis(function, *axis, x.ndim())].emplace<Tensor>(std::move(indices));
  return {std::move(x), std::move(keys)};
}

}  // namespace

Tensor take(Tensor x, Tensor indices, std::optional<int> axis, IndexMode mode) {
  const int along = axis_or_flatten("take", x, axis);
  std::vector<Key> keys(along, Index(Slice{}));
  keys.emplace_back(as_positions("take", std::move(indices), x.shape(along), mode));
  return Selection(std::move(x), std::move(keys));
}

Tensor take_along_axis(Tensor x, Tensor indices, std::optional<int> axis) {
  return lane_selection("take_along_axis", std::move(x), std::move(indices), axis);
}

void put(const Tensor& x, Tensor indices, Operand values, IndexMode mode) {
  indices = ravel(as_positions("put", std::move(indices), x.size(), mode));
  if (Tensor* tensor = values.tensor()) {
    *tensor = ravel(std::move(*tensor));
    if (tensor->size() == 0) {
      return;
    }
    if (tensor->size() != 1 && tensor->size() != indices.size()) {
      *tensor = take(std::move(*tensor), positions(indices.size()), 0, IndexMode::wrap);
    }
  }
  flat_selection(x, std::move(indices)) = std::move(values);
}

void put_along_axis(const Tensor& x, Tensor indices, Operand values, std::optional<int> axis) {
  lane_selection("put_along_axis", x, std::move(indices), axis) = std::move(values);
}

Tensor select(std::vector<Tensor> conditions, std::vector<Operand> choices, Operand otherwise) {
  if (conditions.empty() || conditions.size() != choices.size()) {
    fail("select needs conditions and a choice for each, not {} and {}", conditions.size(),
         choices.size());
  }
  choices.push_back(std::move(otherwise));
  const DType dtype = common_dtype(choices);
  Tensor result = asarray(std::move(choices.back()), dtype);
  for (auto place = std::ssize(conditions) - 1; place >= 0; --place) {
    if (conditions[place].dtype() != bool_) {
      fail("select: condition {} must be bool, not {}", place, name(conditions[place].dtype()));
    }
    result = where(std::move(conditions[place]), std::move(choices[place]), std::move(result));
  }
  return result;
}

std::vector<Tensor> nonzero(Tensor x) {
  if (x.ndim() == 0) {
    fail("nonzero needs an array with at least one axis");
  }
  const Shape shape = x.shape();
  Tensor flat = true_positions(std::move(x));
  if (shape.size() == 1) {
    return {std::move(flat)};
  }
  // Narrow integers divide several times as fast.
  std::vector<Tensor> result =
      coordinates(with_dtype(std::move(flat), position_dtype(shape.product())), shape);
  for (Tensor& coordinate : result) {
    coordinate = with_dtype(std::move(coordinate), int64);
  }
  return result;
}

Tensor flatnonzero(Tensor x) {
  return true_positions(std::move(x));
}

Tensor argwhere(Tensor x) {
  return x.ndim() == 0 ? empty({flatnonzero(std::move(x)).size(), 0}, int64)
                       : stack(nonzero(std::move(x)), 1);
}

std::vector<Tensor> unravel_index(Tensor indices, const Shape& shape) {
  const std::int64_t size = checked_size(shape);
  indices =
      astype(as_positions("unravel_index", std::move(indices), size, IndexMode::raise), int64);
  if (any((indices < 0) | (indices >= size))) {
    fail("unravel_index: an index is out of range for the shape {}", to_string(shape));
  }
  return coordinates(std::move(indices), shape);
}

}  // namespace frit
