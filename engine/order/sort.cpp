#include <algorithm>

#include <frit/elementwise.hpp>
#include <frit/indexing.hpp>
#include <frit/order.hpp>

#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"
#include "engine/order/keys.hpp"
#include "engine/order/lanes.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

// lexsort takes a pass on vectors for each of up to this many keys. With more, it is faster to
// compare whole rows of keys, since the first few nearly always decide.
constexpr std::int64_t most_keys_in_passes = 16;

/// Keys under which -0.0 is tied with 0.0.
Tensor tying_keys(Tensor x, bool descending = false) {
  return to_keys(is_float(x.dtype()) ? std::move(x) + 0.0 : std::move(x), descending);
}

/// Applies a function that works along the last axis.
template <class Function>
Tensor along(std::string_view name, Tensor x, std::optional<int> axis, const Function& function) {
  if (!axis) {
    return function(reshape(std::move(x), -1));
  }
  const int chosen = checked_axis(name, *axis, x.ndim());
  return moveaxis(function(moveaxis(std::move(x), chosen, -1)), -1, chosen);
}

/// The stretch of a lane that covers all the places.
Places covering(std::string_view function, const Dims& places, std::int64_t length) {
  std::int64_t first = length;
  std::int64_t last = 0;
  for (const std::int64_t place : places) {
    if (length > 0 && (place < -length || place >= length)) {
      fail("{}: kth {} is out of range for an axis of extent {}", function, place, length);
    }
    first = std::min(first, place < 0 ? place + length : place);
    last = std::max(last, place < 0 ? place + length : place);
  }
  return {std::min(first, last), last};
}

}  // namespace

Tensor sort(Tensor x, std::optional<int> axis, const SortOptions& options) {
  const DType dtype = x.dtype();
  return along("sort", std::move(x), axis, [&](Tensor lanes) {
    return from_keys(sort_lanes(to_keys(std::move(lanes), options.descending)), dtype,
                     options.descending);
  });
}

Tensor argsort(Tensor x, std::optional<int> axis, const SortOptions& options) {
  if (x.ndim() == 0) {
    x = std::move(x)(newaxis);
  }
  return along("argsort", std::move(x), axis, [&](Tensor lanes) {
    return argsort_lanes(tying_keys(std::move(lanes), options.descending));
  });
}

Tensor lexsort(Tensor keys, int axis) {
  if (keys.ndim() < 2 || keys.shape(0) == 0) {
    fail("lexsort needs a stack of at least one array of keys, and the shape is {}",
         to_string(keys.shape()));
  }
  axis = checked_axis("lexsort", axis, keys.ndim() - 1);
  if (keys.shape(0) > most_keys_in_passes) {
    Tensor rows = moveaxis(flip(std::move(keys), 0), {axis + 1, 0}, {-2, -1});
    return moveaxis(argsort_rows(tying_keys(std::move(rows))), -1, axis);
  }
  Tensor order = argsort(keys(0), axis);
  for (std::int64_t key = 1; key < keys.shape(0) && order.size() > 0; ++key) {
    order = take_along_axis(order, argsort(take_along_axis(keys(key), order, axis), axis), axis);
  }
  return order;
}

Tensor partition(Tensor x, const Dims& places, std::optional<int> axis) {
  const DType dtype = x.dtype();
  return along("partition", std::move(x), axis, [&](Tensor lanes) {
    const Places wanted = covering("partition", places, lanes.shape(-1));
    return from_keys(select_lanes(to_keys(std::move(lanes)), wanted), dtype);
  });
}

Tensor argpartition(Tensor x, const Dims& places, std::optional<int> axis) {
  return along("argpartition", std::move(x), axis, [&](Tensor lanes) {
    const Places wanted = covering("argpartition", places, lanes.shape(-1));
    return argsort_lanes(to_keys(std::move(lanes)), wanted);
  });
}

}  // namespace frit
