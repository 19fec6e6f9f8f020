#include <frit/creation.hpp>
#include <frit/views.hpp>

#include "engine/core/cell.hpp"
#include "engine/language/library.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

// The methods take `x.reshape(2, 3)` as well as `x.reshape((2, 3))`.
Value packed(Values spread) {
  return spread.size() == 1 ? std::move(spread[0]) : tuple_of(std::move(spread));
}

Tensor reshaped(Tensor a, const Shape& shape, std::optional<bool> copy) {
  if (copy == true) {
    const Shape own = a.shape();
    a = full(own, std::move(a));
  }
  if (copy != false) {
    return reshape(std::move(a), shape);
  }
  Tensor result = reshape(a, shape);
  if (engine::Handle::cell(result) != engine::Handle::cell(a)) {
    fail("reshape cannot give the shape {} without a copy", frit::to_string(result.shape()));
  }
  return result;
}

Value common_shape(Values shapes) {
  Shape result;
  for (Value& shape : shapes) {
    result = broadcast_shapes(result, to<Dims>(std::move(shape)));
  }
  return tuple_of(result);
}

}  // namespace

void add_views(Library& library) {
  using enum Role;
  library.add({
      {"shape", "a", "the extent of each axis", [](Tensor a) { return tuple_of(a.shape()); },
       also_attribute},
      {"ndim", "a", "the number of axes", [](Tensor a) { return a.ndim(); }, also_attribute},
      {"size", "a, axis=None", "the number of elements, in all or along an axis",
       [](Tensor a, std::optional<int> axis) { return axis ? a.shape(*axis) : a.size(); },
       also_attribute},
      {"reshape", "a, shape, *, copy=None",
       "the same elements in another shape; one extent may be -1", reshaped},
      {"ndarray.reshape", "a, *shape", "the same elements in another shape; one extent may be -1",
       [](Tensor a, Values shape) {
         return reshape(std::move(a), to<Dims>(packed(std::move(shape))));
       }},
      {"ravel", "a", "the elements along one axis, in C order", ravel, also_method},
      {"ndarray.flatten", "a", "a copy of the elements along one axis, in C order",
       [](Tensor a) { return ravel(a.copy()); }},
      {"transpose", "a, axes=None", "the axes in the given order; reversed by default", transpose},
      {"ndarray.transpose", "a, *axes", "the axes in the given order; reversed by default",
       [](Tensor a, Values axes) {
         const Axes order = axes.empty() ? Axes() : to<Axes>(packed(std::move(axes)));
         return transpose(std::move(a), order);
       }},
      {"ndarray.T", "a", "the axes reversed", [](Tensor a) { return transpose(std::move(a)); },
       attribute},
      {"swapaxes", "a, axis1, axis2", "two axes exchanged", swapaxes, also_method},
      {"moveaxis", "a, source, destination", "some axes moved to new places", moveaxis},
      {"flip", "m, axis=None", "the elements reversed along some axes", flip},
      {"expand_dims", "a, axis", "new axes of extent 1", expand_dims},
      {"squeeze", "a, axis=None", "axes of extent 1 dropped", squeeze, also_method},
      {"broadcast_to", "array, shape", "a read-only view repeated to a shape", broadcast_to},
      {"broadcast_shapes", "*shapes", "the shape that these broadcast to", common_shape},
      {"ascontiguousarray", "a, dtype=None", "a in C order, copied only if it must be",
       [](Value a, std::optional<DType> dtype) {
         return ascontiguousarray(to_array(std::move(a), dtype));
       }},
  });
  library.add_alias("permute_dims", "transpose");
  library.add_constant("newaxis", None{});
}

}  // namespace frit::language
