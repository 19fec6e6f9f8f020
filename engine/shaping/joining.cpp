#include <algorithm>
#include <functional>

#include <frit/creation.hpp>
#include <frit/indexing.hpp>
#include <frit/joining.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/shape.hpp"
#include "engine/indexing/compaction.hpp"
#include "ir/error.hpp"
#include "runtime/checkpoints.hpp"
#include "runtime/ledger.hpp"

namespace frit {
namespace {

using namespace engine;

// Every view takes a few hundred bytes, however empty it is.
constexpr std::int64_t most_sections = 50'000'000;

void require_tensors(std::string_view function, const std::vector<Tensor>& tensors) {
  if (tensors.empty()) {
    fail("{} needs at least one array", function);
  }
}

template <class Function>
std::vector<Tensor> each(std::vector<Tensor> tensors, const Function& function) {
  for (Tensor& tensor : tensors) {
    tensor = function(std::move(tensor));
  }
  return tensors;
}

/// Adds leading axes of extent 1. A scalar becomes an array.
Tensor with_rank(Tensor x, int rank) {
  const Dims added = ir::first_axes(std::max(rank - x.ndim(), 0));
  return expand_dims(asarray(std::move(x)), added);
}

void check_sections(std::string_view function, std::int64_t sections) {
  if (sections <= 0 || sections > most_sections) {
    fail("{}: the number of sections must be from 1 to {}, and is {}", function, most_sections,
         sections);
  }
}

/// The views of `x` at `index_of(0)`, `index_of(1)` and so on along the axis.
template <class IndexOf>
std::vector<Tensor> views_along(const Tensor& x, int axis, std::int64_t count,
                                const IndexOf& index_of) {
  runtime::Ledger::require_room(count * std::int64_t{sizeof(Tensor)});
  std::vector<Tensor> parts;
  parts.reserve(count);
  runtime::Checkpoints checkpoints;
  for (std::int64_t part = 0; part < count; ++part) {
    parts.push_back(index_along(x, axis, index_of(part)));
    checkpoints.after();
  }
  return parts;
}

std::int64_t repeated_extent(std::int64_t extent, std::int64_t count) {
  if (count < 0) {
    fail("a count of repeats cannot be negative, and is {}", count);
  }
  return checked_size({extent, count});
}

/// A copy in which each axis is merged with a new one of repeats, that lies outside or inside it.
Tensor merge_repeats(Tensor x, const Dims& counts, bool are_outside) {
  Shape spread;
  Dims strides;
  Shape merged;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    merged.push_back(repeated_extent(x.shape()[axis], counts[axis]));
    for (const bool is_repeat : {are_outside, !are_outside}) {
      const std::int64_t extent = is_repeat ? counts[axis] : x.shape()[axis];
      if (extent != 1) {
        spread.push_back(extent);
        strides.push_back(is_repeat ? 0 : x.strides()[axis]);
      }
    }
  }
  checked_size(spread);
  const DType dtype = x.dtype();
  return reshape(copy_of(Handle::restride(std::move(x), spread, strides), dtype), merged);
}

}  // namespace

Tensor concatenate(std::vector<Tensor> tensors, std::optional<int> axis) {
  require_tensors("concatenate", tensors);
  if (!axis) {
    return concatenate(each(std::move(tensors), ravel));
  }
  const Shape first = tensors[0].shape();
  if (first.empty()) {
    fail("concatenate: an array without axes cannot be joined; use stack");
  }
  const int along = checked_axis("concatenate", *axis, first.size());
  Shape shape = with_extent(first, along, 0);
  DType dtype = tensors[0].dtype();
  for (const Tensor& tensor : tensors) {
    if (tensor.ndim() != first.size() ||
        with_extent(tensor.shape(), along, first[along]) != first) {
      fail("concatenate: the shapes {} and {} differ on an axis other than {}", to_string(first),
           to_string(tensor.shape()), along);
    }
    shape[along] += tensor.shape()[along];
    checked_size(shape);
    dtype = promote_types(dtype, tensor.dtype());
  }

  tensors = each(std::move(tensors), [&](Tensor x) { return with_dtype(std::move(x), dtype); });
  return join(std::move(tensors), along);
}

Tensor append(Tensor x, Tensor values, std::optional<int> axis) {
  return concatenate({std::move(x), std::move(values)}, axis);
}

Tensor stack(std::vector<Tensor> tensors, int axis) {
  require_tensors("stack", tensors);
  const Shape shape = tensors[0].shape();
  const int along = checked_axis("stack", axis, shape.size() + 1);
  for (Tensor& tensor : tensors) {
    if (tensor.shape() != shape) {
      fail("stack: the shapes {} and {} differ", to_string(shape), to_string(tensor.shape()));
    }
    tensor = index_along(std::move(tensor), along, newaxis);
  }
  return concatenate(std::move(tensors), along);
}

Tensor hstack(std::vector<Tensor> tensors) {
  const int axis = !tensors.empty() && tensors[0].ndim() > 1 ? 1 : 0;
  return concatenate(each(std::move(tensors), atleast_1d), axis);
}

Tensor vstack(std::vector<Tensor> tensors) {
  return concatenate(each(std::move(tensors), atleast_2d), 0);
}

Tensor dstack(std::vector<Tensor> tensors) {
  return concatenate(each(std::move(tensors), atleast_3d), 2);
}

Tensor column_stack(std::vector<Tensor> tensors) {
  const auto as_columns = [](Tensor x) {
    return x.ndim() < 2 ? transpose(atleast_2d(std::move(x))) : std::move(x);
  };
  return concatenate(each(std::move(tensors), as_columns), 1);
}

std::vector<Tensor> unstack(const Tensor& x, int axis) {
  const int along = checked_axis("unstack", axis, x.ndim());
  check_sections("unstack", std::max<std::int64_t>(x.shape(along), 1));
  return views_along(x, along, x.shape(along), std::identity());
}

std::vector<Tensor> split(const Tensor& x, std::int64_t sections, int axis) {
  check_sections("split", sections);
  const std::int64_t extent = x.shape(checked_axis("split", axis, x.ndim()));
  if (extent % sections != 0) {
    fail("split: an extent of {} has no {} equal sections; array_split allows unequal ones", extent,
         sections);
  }
  return array_split(x, sections, axis);
}

std::vector<Tensor> array_split(const Tensor& x, std::int64_t sections, int axis) {
  check_sections("array_split", sections);
  const int along = checked_axis("array_split", axis, x.ndim());
  const auto start_of = [&, extent = x.shape(along)](std::int64_t section) {
    return section * (extent / sections) + std::min(section, extent % sections);
  };
  return views_along(x, along, sections, [&](std::int64_t section) {
    return slice(start_of(section), start_of(section + 1));
  });
}

std::vector<Tensor> split_at(const Tensor& x, const std::vector<std::int64_t>& cuts, int axis) {
  const int along = checked_axis("split", axis, x.ndim());
  return views_along(x, along, std::ssize(cuts) + 1, [&](std::int64_t part) {
    return slice(part > 0 ? cuts[part - 1] : 0,
                 part < std::ssize(cuts) ? cuts[part] : x.shape(along));
  });
}

Tensor atleast_1d(Tensor x) {
  return with_rank(std::move(x), 1);
}

Tensor atleast_2d(Tensor x) {
  return with_rank(std::move(x), 2);
}

Tensor atleast_3d(Tensor x) {
  return x.ndim() >= 3 ? std::move(x) : atleast_2d(std::move(x))(ellipsis, newaxis);
}

Tensor fliplr(Tensor x) {
  return flip(std::move(x), 1);
}

Tensor flipud(Tensor x) {
  return flip(std::move(x), 0);
}

Tensor rot90(Tensor x, std::int64_t turns, const Dims& axes) {
  const Dims plane = checked_axes("rot90", axes, x.ndim());
  if (plane.size() != 2) {
    fail("rot90 needs two axes, not {}", to_string(axes));
  }
  for (std::int64_t turn = 0; turn < (turns & 3); ++turn) {
    x = swapaxes(flip(std::move(x), plane[1]), plane[0], plane[1]);
  }
  return x;
}

std::vector<Tensor> broadcast_arrays(std::vector<Tensor> tensors) {
  const Shape shape = common_shape(tensors);
  return each(std::move(tensors), [&](Tensor x) {
    return x.shape() == shape ? asarray(std::move(x)) : broadcast_to(std::move(x), shape);
  });
}

Tensor tile(Tensor x, const Dims& counts) {
  x = with_rank(std::move(x), counts.size());
  Dims every_count = Dims::filled(x.ndim(), 1);
  std::ranges::copy_backward(counts, every_count.end());
  return merge_repeats(std::move(x), every_count, true);
}

Tensor repeat(Tensor x, std::int64_t count, std::optional<int> axis) {
  const int along = axis_or_flatten("repeat", x, axis);
  const Dims counts = with_extent(Dims::filled(x.ndim(), 1), along, count);
  return merge_repeats(std::move(x), counts, false);
}

Tensor repeat(Tensor x, const Tensor& counts, std::optional<int> axis) {
  if (kind(counts.dtype()) > Kind::signed_integer && counts.size() > 0) {
    fail("repeat: the counts must be integers, not {}", name(counts.dtype()));
  }
  if (counts.size() == 1 && counts.ndim() <= 1) {
    return repeat(std::move(x), counts.item<std::int64_t>(), axis);
  }
  const int along = axis_or_flatten("repeat", x, axis);
  if (counts.shape() != Shape{x.shape(along)}) {
    fail("repeat: counts of shape {} do not match an extent of {}", to_string(counts.shape()),
         x.shape(along));
  }
  return take(std::move(x), repeated_positions(counts), along);
}

}  // namespace frit
