#include <frit/creation.hpp>
#include <frit/dtypes.hpp>
#include <frit/joining.hpp>

#include "engine/language/library.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

using Tensors = std::vector<Tensor>;
using MaybeAxis = std::optional<int>;
using MaybeDType = std::optional<DType>;

Tensors cast_each(Tensors arrays, MaybeDType dtype) {
  for (Tensor& array : arrays) {
    if (dtype && !can_cast(array.dtype(), *dtype, Casting::same_kind)) {
      fail("an array of {} cannot be joined into one of {}", name(array.dtype()), name(*dtype));
    }
    array = dtype ? asarray(std::move(array), dtype) : std::move(array);
  }
  return arrays;
}

template <Tensors (*into_sections)(const Tensor&, std::int64_t, int)>
Value split_by(const Tensor& x, Value places, int axis) {
  if (is_single_number(places)) {
    return list_of_tensors(into_sections(x, to<std::int64_t>(std::move(places)), axis));
  }
  std::vector<std::int64_t> cuts;
  for (Value& cut : to<Values>(std::move(places))) {
    cuts.push_back(to<std::int64_t>(std::move(cut)));
  }
  return list_of_tensors(split_at(x, cuts, axis));
}

template <int Axis>
Value split_along(const Tensor& x, Value places) {
  return split_by<split>(x, std::move(places), Axis == 1 && x.ndim() == 1 ? 0 : Axis);
}

template <Tensor (*widen)(Tensor)>
Value widen_each(Tensors arrays) {
  for (Tensor& array : arrays) {
    array = widen(std::move(array));
  }
  return one_or_tuple(std::move(arrays));
}

Tensor padded(Tensor x, const Tensor& widths, const std::string& mode_name,
              const std::optional<Operand>& fill) {
  using enum PadMode;
  const auto mode = chosen<PadMode>("mode", mode_name,
                                    {{"constant", constant},
                                     {"edge", edge},
                                     {"reflect", reflect},
                                     {"symmetric", symmetric},
                                     {"wrap", wrap},
                                     {"minimum", minimum},
                                     {"maximum", maximum},
                                     {"mean", mean}});
  if (fill && mode != constant) {
    fail("pad: constant_values is not for the mode '{}'", mode_name);
  }
  if (!is_integer(widths.dtype())) {
    fail("pad: the widths must be integers, not {}", name(widths.dtype()));
  }
  // Read in place: a kernel would cost more than the rest of the call.
  const auto pairs = broadcast_to(widths, {x.ndim(), 2});
  std::vector<Margin> margins(x.ndim());
  for (int axis = 0; axis < x.ndim(); ++axis) {
    margins[axis] = {pairs(axis, 0).item<std::int64_t>(), pairs(axis, 1).item<std::int64_t>()};
  }
  return pad(std::move(x), margins, mode, fill.value_or(0));
}

Overlap overlap_named(const std::string& mode) {
  return chosen<Overlap>(
      "mode", mode, {{"full", Overlap::full}, {"same", Overlap::same}, {"valid", Overlap::valid}});
}

Tensor windows_of(Tensor x, const Dims& window, const Axes& axes, bool writeable) {
  if (writeable) {
    fail("frit has no writeable sliding windows");
  }
  return sliding_window_view(std::move(x), window, axes);
}

Value gradients(const Tensor& f, const Values& spacings, const Axes& axes, int edge_order) {
  Dims along;
  for (int axis = 0; axis < f.ndim(); ++axis) {
    along.push_back(axis);
  }
  along = axes.listed().value_or(along);
  const bool is_shared = spacings.size() == 1 && is_single_number(spacings[0]);
  if (!spacings.empty() && !is_shared && std::ssize(spacings) != along.size()) {
    fail("gradient: {} spacings do not match {} axes", spacings.size(), along.size());
  }
  Tensors results;
  for (int place = 0; place < along.size(); ++place) {
    Operand spacing = spacings.empty() ? 1.0 : to<Operand>(spacings[is_shared ? 0 : place]);
    results.push_back(gradient(f, to<int>(along[place]), std::move(spacing), edge_order));
  }
  return one_or_tuple(std::move(results));
}

template <Tensor (*make)(std::int64_t, std::optional<std::int64_t>, std::int64_t, DType)>
Tensor pattern(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t offset,
               MaybeDType dtype) {
  return make(rows, columns, offset, dtype.value_or(float64));
}

Value grid_of(Tensors vectors, bool sparse, const std::string& indexing) {
  const bool matrix_order = chosen<bool>("indexing", indexing, {{"xy", false}, {"ij", true}});
  return tuple_of_tensors(meshgrid(std::move(vectors), {matrix_order, sparse}));
}

Value coordinates_of(const Shape& shape, MaybeDType dtype, bool sparse) {
  if (!sparse) {
    return indices(shape, dtype.value_or(int64));
  }
  Tensors vectors;
  for (const std::int64_t extent : shape) {
    vectors.push_back(arange(extent, dtype));
  }
  return grid_of(std::move(vectors), true, "ij");
}

void add_stacking(Library& library) {
  library.add({
      {"concatenate", "arrays, axis=0, out=None, *, dtype=None",
       "the arrays end to end along an axis; flattened if it is None",
       [](Tensors arrays, MaybeAxis axis, MaybeDType dtype) {
         return concatenate(cast_each(std::move(arrays), dtype), axis);
       }},
      {"stack", "arrays, axis=0, out=None, *, dtype=None", "arrays of one shape along a new axis",
       [](Tensors arrays, int axis, MaybeDType dtype) {
         return stack(cast_each(std::move(arrays), dtype), axis);
       }},
      {"hstack", "tup", "the arrays side by side; vectors end to end", hstack},
      {"vstack", "tup", "the arrays one above the other; vectors as rows", vstack},
      {"dstack", "tup", "the arrays along the third axis", dstack},
      {"column_stack", "tup", "the arrays side by side; vectors as columns", column_stack},
      {"append", "arr, values, axis=None", "a new array of arr and then the values", append},
      {"unstack", "x, *, axis=0", "a view for each position along an axis",
       [](const Tensor& x, int axis) { return tuple_of_tensors(unstack(x, axis)); }},
      {"split", "ary, indices_or_sections, axis=0",
       "views of so many equal parts, or of those between the positions", split_by<split>},
      {"array_split", "ary, indices_or_sections, axis=0",
       "split, into parts that may differ by one", split_by<array_split>},
      {"vsplit", "ary, indices_or_sections", "split into groups of rows", split_along<0>},
      {"hsplit", "ary, indices_or_sections", "split into groups of columns", split_along<1>},
      {"dsplit", "ary, indices_or_sections", "split along the third axis", split_along<2>},
      {"atleast_1d", "*arys", "views with at least one axis", widen_each<atleast_1d>},
      {"atleast_2d", "*arys", "views with at least two axes", widen_each<atleast_2d>},
      {"atleast_3d", "*arys", "views with at least three axes", widen_each<atleast_3d>},
      {"broadcast_arrays", "*args", "read-only views of the arrays in one shape",
       [](Tensors arrays) { return tuple_of_tensors(broadcast_arrays(std::move(arrays))); }},
      {"tile", "A, reps", "whole copies of A, so many along each of the last axes", tile},
      {"repeat", "a, repeats, axis=None", "each element so many times over, or by its own count",
       [](Tensor a, const Tensor& counts, MaybeAxis axis) {
         return repeat(std::move(a), counts, axis);
       },
       Role::also_method},
  });
  library.add_alias("concat", "concatenate");
}

void add_windows(Library& library) {
  library.add({
      {"pad", "array, pad_width, mode='constant', *, constant_values=None",
       "margins around an array: constant, edge, reflect, symmetric, wrap, minimum, maximum or "
       "mean",
       padded},
      {"roll", "a, shift, axis=None", "the elements moved along, around the ends", roll},
      {"fliplr", "m", "a view with the columns reversed", fliplr},
      {"flipud", "m", "a view with the rows reversed", flipud},
      {"rot90", "m, k=1, axes=None", "a view after k quarter turns; of the first axes by default",
       [](Tensor m, std::int64_t turns, const std::optional<Dims>& axes) {
         return rot90(std::move(m), turns, axes.value_or(Dims{0, 1}));
       }},
      {"sliding_window_view", "x, window_shape, axis=None, *, writeable=False",
       "a read-only view of every window, whose axes come last", windows_of},
      {"convolve", "a, v, mode='full'", "the convolution of two vectors: full, same or valid",
       [](Tensor a, Tensor v, const std::string& mode) {
         return convolve(std::move(a), std::move(v), overlap_named(mode));
       }},
      {"correlate", "a, v, mode='valid'", "the sum of v's conjugate times each window of a",
       [](Tensor a, Tensor v, const std::string& mode) {
         return correlate(std::move(a), std::move(v), overlap_named(mode));
       }},
      {"diff", "a, n=1, axis=-1, prepend=None, append=None",
       "differences of neighbours, taken n times", diff},
      {"gradient", "f, *varargs, axis=None, edge_order=1",
       "central differences along each axis, given steps or coordinates", gradients},
  });
  library.add_constant("lib", share(Module{"numpy.lib", "lib."}));
  library.add_constant("lib.stride_tricks",
                       share(Module{"numpy.lib.stride_tricks", "lib.stride_tricks."}));
  library.add_alias("lib.stride_tricks.sliding_window_view", "sliding_window_view");
}

void add_matrices(Library& library) {
  using enum Role;
  library.add({
      {"eye", "N, M=None, k=0, dtype=None, *, device=None",
       "ones on diagonal k, and zeros elsewhere", pattern<eye>},
      {"identity", "n, dtype=None", "the identity matrix",
       [](std::int64_t size, MaybeDType dtype) { return identity(size, dtype.value_or(float64)); }},
      {"tri", "N, M=None, k=0, dtype=None", "ones at and below diagonal k", pattern<tri>},
      {"tril", "m, k=0", "m with zeros above diagonal k", tril},
      {"triu", "m, k=0", "m with zeros below diagonal k", triu},
      {"diagonal", "a, offset=0, axis1=0, axis2=1", "a read-only view of a diagonal", diagonal,
       also_method},
      {"diag", "v, k=0", "the matrix with v on diagonal k, or that diagonal of a matrix", diag},
      {"trace", "a, offset=0, axis1=0, axis2=1, dtype=None, out=None", "the sum of a diagonal",
       trace, also_method},
      {"meshgrid", "*xi, sparse=False, indexing='xy'",
       "the coordinates of a grid, from those along each axis", grid_of},
      {"indices", "dimensions, dtype=None, sparse=False", "the indices of every element of a shape",
       coordinates_of},
      {"cross", "a, b, *, axis=None", "the cross products of vectors of three",
       [](Tensor a, Tensor b, MaybeAxis axis) {
         return cross(std::move(a), std::move(b), axis.value_or(-1));
       }},
  });
}

}  // namespace

void add_joining(Library& library) {
  add_stacking(library);
  add_windows(library);
  add_matrices(library);
}

}  // namespace frit::language
