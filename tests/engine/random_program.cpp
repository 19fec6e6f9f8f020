#include "random_program.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "oracle.hpp"

namespace frit::testing {
namespace {

/// Brings a value back to the small whole numbers that every dtype and every sum holds exactly.
Tensor tamed(Tensor x) {
  if (!is_float(x.dtype())) {
    return x;
  }
  return clip(floor(std::move(x)), -9, 9);
}

/// Tames a total so that every element of it still counts.
Tensor wrapped(Tensor total) {
  return is_float(total.dtype()) ? std::move(total) % 7 : std::move(total);
}

/// Keeps the last non-zero value: associative, and wrong in any other order.
const ir::SharedReducer& last_nonzero(bool is_recurrence) {
  const auto make = [](bool as_recurrence) {
    const auto combine = [&](const ir::Terms& pair) {
      // A recurrence need not be associative.
      const ir::Term next = as_recurrence ? pair[1] - pair[0] : pair[1];
      return ir::Terms{
          ir::apply(Op::where, {ir::apply(Op::equal, {pair[1], pair[1].like(0)}), pair[0], next})};
    };
    const ir::Function identity = ir::write_function({int32}, [](const ir::Terms& x) { return x; });
    const ir::Monoid monoid{.name = "last_nonzero",
                            .start = {0},
                            .combine = ir::write_function({int32, int32}, combine),
                            .is_recurrence = as_recurrence};
    return std::make_shared<const ir::Reducer>(
        ir::Reducer{std::make_shared<const ir::Monoid>(monoid), identity, identity});
  };
  static const std::array reducers{make(false), make(true)};
  return reducers[is_recurrence ? 1 : 0];
}

Tensor last_in_order(Tensor x) {
  const ir::Definition definition{
      .primitive = ir::Primitive::reduce,
      .dtype = int32,
      .reduced_axes = std::min(x.ndim(), 1 + static_cast<int>(x.size() % 2)),
      .shape = x.shape(),
      .reducer = last_nonzero(false)};
  return engine::Handle::whole(
      engine::make_pending(definition, engine::edges(engine::Handle::to_edge(std::move(x)))),
      definition.kept_shape());
}

}  // namespace

RandomProgram::RandomProgram(unsigned seed, std::int64_t most_elements)
    : generator_(seed), most_elements_(most_elements) {
  values_.push_back(random_input(random_shape()));
  for (int steps = 1 + below(12); steps > 0; --steps) {
    const Tensor x = pick();
    using Self = RandomProgram;
    constexpr std::array steps_by_weight{
        &Self::random_map,       &Self::random_map,       &Self::random_map,
        &Self::random_map,       &Self::random_view,      &Self::random_view,
        &Self::random_reduction, &Self::random_reduction, &Self::random_reduction,
        &Self::random_reduction, &Self::random_join,      &Self::random_join,
        &Self::random_gather,    &Self::random_scan,      &Self::random_scan,
        &Self::random_stencil,   &Self::random_stencil,   &Self::random_windows,
        &Self::random_relative,  &Self::random_relative,  &Self::random_meeting,
        &Self::random_meeting,   &Self::random_meeting};
    values_.push_back((this->*steps_by_weight[below(steps_by_weight.size())])(x));
  }
}

int RandomProgram::below(std::int64_t bound) {
  return static_cast<int>(generator_() % bound);
}

std::vector<Tensor> RandomProgram::outputs() {
  std::vector<Tensor> chosen{values_.back()};
  for (int more = below(4); more > 0; --more) {
    chosen.push_back(values_[below(std::ssize(values_))]);
  }
  values_.clear();
  return chosen;
}

Shape RandomProgram::random_shape() {
  // Around the widths of vectors, the limits of unrolling, and the lengths of blocks and chunks.
  static constexpr std::array extents{1,  2,  3,  3,  4,  5,   6,   8,   10,  15,   16,   17,  24,
                                      31, 32, 33, 64, 65, 100, 257, 600, 700, 1025, 4100, 9001};
  Shape shape;
  for (int tries = 1 + below(6); tries > 0 && shape.size() < 4; --tries) {
    const bool takes_rest = most_elements_ > usual_elements && tries == 1;
    const std::int64_t extent =
        takes_rest ? 1 + below(most_elements_ / shape.product()) : extents[below(extents.size())];
    if (shape.product() * extent <= most_elements_) {
      shape.push_back(extent);
    }
  }
  std::shuffle(shape.begin(), shape.end(), generator_);
  return shape;
}

DType RandomProgram::random_dtype() {
  return below(2) == 0 ? std::array{float32, float64}[below(2)]
                       : real_dtype_table[below(real_dtype_table.size())].dtype;
}

Tensor RandomProgram::random_input(const Shape& shape) {
  Dims order;
  Shape stored;
  std::vector<Index> indices;
  const bool is_plain = below(2) == 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    order.push_back(axis);
  }
  if (!is_plain && below(2) == 0) {
    std::shuffle(order.begin(), order.end(), generator_);
  }
  Dims undone = order;
  for (int position = 0; position < shape.size(); ++position) {
    const int step = is_plain ? 1 : std::array{1, 1, 1, -1, 2, 3}[below(6)];
    const int margin = is_plain ? 0 : below(2);
    stored.push_back(shape[order[position]] * std::abs(step) + margin);
    indices.emplace_back(step > 0 ? slice(margin, _, step) : slice(-1 - margin, _, step));
    undone[order[position]] = position;
  }

  const DType dtype = random_dtype();
  const bool has_nan = is_float(dtype) && below(8) == 0;
  Tensor memory = empty(stored, dtype);
  auto* bytes = static_cast<std::byte*>(memory.mutable_raw_data());
  for (std::int64_t element = 0; element < memory.size(); ++element) {
    const Scalar value = has_nan && below(500) == 0 ? Scalar(NAN) : Scalar(below(12) - 3);
    value.cast(dtype).write(bytes + element * itemsize(dtype));
  }
  inputs_.push_back(without_margins(transpose(index(memory, indices), undone)));
  return inputs_.back();
}

Tensor RandomProgram::pick() {
  return values_[std::ssize(values_) - 1 - (below(3) == 0 ? below(std::ssize(values_)) : 0)];
}

Tensor RandomProgram::partner_for(const Tensor& x) {
  for (int tries = 0; tries < 3; ++tries) {
    Tensor other = values_[below(std::ssize(values_))];
    try {
      if (broadcast_shapes(x.shape(), other.shape()).product() <= most_elements_) {
        return other;
      }
    } catch (const Error&) {
      break;
    }
  }
  Shape shape = x.shape();
  for (std::int64_t& extent : shape) {
    extent = below(3) == 0 ? 1 : extent;
  }
  return below(6) == 0 ? reshape(arange(shape.product()) % 7, shape) : random_input(shape);
}

Tensor RandomProgram::random_map(const Tensor& x) {
  return combined(x, partner_for(x));
}

Tensor RandomProgram::combined(const Tensor& x, const Tensor& y) {
  const bool both_bool = x.dtype() == bool_ && y.dtype() == bool_;
  switch (below(11)) {
    case 0: return tamed(x + y);
    case 1: return tamed(both_bool ? x ^ y : x - y);
    case 2: return tamed(x * y);
    case 3: return tamed(maximum(x, y));
    case 4: return tamed(where(x < y, x, y));
    case 5: return tamed(astype(x, random_dtype()));
    case 6: return tamed(floor_divide(x, 1 + below(5)) + y % 3);
    case 7: return tamed(sqrt(abs(x)) * 3 + y);
    case 8: return x >= y;
    case 9: return tamed(x / (abs(y) + 0.5));
    default: return below(4) == 0 ? materialize(x) : tamed(minimum(x, 4) + y);
  }
}

Tensor RandomProgram::random_relative(const Tensor& /*x*/) {
  Shape shape;
  for (int tries = 1 + below(3); tries > 0; --tries) {
    const Shape& known = values_[below(std::ssize(values_))].shape();
    const std::int64_t extent = known.empty() ? 2 : known[below(known.size())];
    if (shape.product() * extent <= most_elements_) {
      shape.push_back(extent);
    }
  }
  const Tensor input = random_input(shape);
  return below(2) == 0 ? input : random_reduction(input);
}

Tensor RandomProgram::random_meeting(const Tensor& x) {
  Tensor y = values_[below(std::ssize(values_))];
  // Each axis of `y` goes to one of `x` with its extent, or in front of them all, or is reduced.
  Shape shape = Shape::filled(x.ndim(), 1);
  std::map<int, int> axes_by_place;
  Shape in_front;
  Dims reduced;
  for (int axis = 0; axis < y.ndim(); ++axis) {
    int place = 0;
    while (place < x.ndim() &&
           (x.shape(place) != y.shape(axis) || axes_by_place.contains(place) || below(4) == 0)) {
      ++place;
    }
    if (place < x.ndim()) {
      shape[place] = y.shape(axis);
    } else if (in_front.empty() && x.ndim() < 4 && x.size() * y.shape(axis) <= most_elements_) {
      in_front.push_back(y.shape(axis));
      place = -1;
    } else {
      reduced.push_back(axis);
      place = x.ndim() + axis;
    }
    axes_by_place[place] = axis;
  }
  y = below(2) == 0 ? max(y, reduced, keepdims) : wrapped(sum(y, reduced, keepdims));
  Dims order;
  std::ranges::copy(std::views::values(axes_by_place), std::back_inserter(order));
  std::ranges::copy(shape, std::back_inserter(in_front));
  return combined(x, reshape(transpose(y, order), in_front));
}

Tensor RandomProgram::random_windows(const Tensor& x) {
  if (x.ndim() == 0 || x.ndim() > 3) {
    return x;
  }
  Shape window;
  Dims axes;
  for (const std::int64_t extent : x.shape()) {
    const std::int64_t longest = 8 * most_elements_ / (x.size() * window.product());
    axes.push_back(x.ndim() + window.size());
    window.push_back(
        1 + below(std::clamp<std::int64_t>(longest, 1, std::min<std::int64_t>(extent, 30))));
  }
  const Tensor windows = sliding_window_view(x, window);
  return below(2) == 0 ? min(windows, axes) : wrapped(sum(windows, axes));
}

Tensor RandomProgram::window(Tensor x, const Shape& shape, bool may_flip) {
  std::vector<Index> indices;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int first = below(x.shape(axis) - shape[axis] + 1);
    indices.emplace_back(slice(first, first + shape[axis]));
  }
  x = index(std::move(x), indices);
  return may_flip && x.ndim() > 0 && below(4) == 0 ? flip(x, below(x.ndim())) : x;
}

Tensor RandomProgram::random_view(const Tensor& x) {
  if (x.ndim() == 0) {
    return x(newaxis);
  }
  const int axis = below(x.ndim());
  std::vector<Index> indices(axis, Slice{});
  switch (below(5)) {
    case 0: return swapaxes(x, axis, below(x.ndim()));
    case 1: return reshape(x, {x.shape(axis), -1});
    case 2: return expand_dims(x, axis);
    case 3: indices.emplace_back(below(x.shape(axis))); break;
    default: indices.emplace_back(slice(_, _, std::array{-1, 2, -3}[below(3)]));
  }
  return index(x, indices);
}

Tensor RandomProgram::random_stencil(const Tensor& x) {
  // A costly stage that is read at several offsets gets a buffer.
  Tensor stage = below(2) == 0 ? x : tamed(sqrt(abs(x)) / 0.3);
  if (stage.ndim() > 0 && stage.ndim() < 4 && below(3) == 0) {
    stage = pad(stage, 1, below(2) == 0 ? PadMode::edge : PadMode::constant);
  }
  Shape shape = stage.shape();
  for (std::int64_t& extent : shape) {
    extent = std::max<std::int64_t>(extent - below(3), 1);
  }
  Tensor total = window(stage, shape, below(8) == 0);
  for (int more = 1 + below(4); more > 0; --more) {
    total = total + window(stage, shape, false);
  }
  return tamed(total);
}

Tensor RandomProgram::random_join(const Tensor& x) {
  if (x.ndim() == 0 || x.size() > most_elements_) {
    return x(newaxis);
  }
  const int axis = below(x.ndim());
  const auto part = [&](std::optional<std::int64_t> start, std::optional<std::int64_t> stop) {
    return swapaxes(swapaxes(x, 0, axis)(slice(start, stop)), 0, axis);
  };
  const int cut = below(2) == 0 ? 1 : below(x.shape(axis));
  switch (below(4)) {
    case 0: return engine::join({part(cut, _), part(_, cut)}, axis);
    case 1: return engine::join({part(_, 1), x, part(-1, _)}, axis);
    case 2: return engine::join({x, astype(tamed(part(cut, _) * 2), x.dtype())}, axis);
    default: {
      const int place = below(x.ndim() + 1);
      return engine::join({expand_dims(x, place), expand_dims(flip(x, axis), place)}, place);
    }
  }
}

Tensor RandomProgram::random_indices(const Shape& shape, std::int64_t extent) {
  Tensor indices = empty(shape, int64);
  std::generate_n(indices.data<std::int64_t>(), indices.size(),
                  [&] { return below(2 * extent) - extent; });
  return below(2) == 0 ? indices : astype(indices, int32);
}

Tensor RandomProgram::random_gather(const Tensor& x) {
  if (x.ndim() == 0) {
    return x;
  }
  const int axis = below(x.ndim());
  const Tensor moved = swapaxes(x, 0, axis);
  const Shape shape{1 + below(x.shape(axis) + 3)};
  if (x.ndim() > 1 && below(3) == 0) {
    return engine::gather(
        moved, {random_indices(shape, moved.shape(0)), random_indices(shape, moved.shape(1))});
  }
  return swapaxes(engine::gather(moved, {random_indices(shape, moved.shape(0))}), 0, axis);
}

Tensor RandomProgram::random_scan(const Tensor& x) {
  if (x.ndim() == 0) {
    return x;
  }
  const int axis = below(x.ndim());
  const DType dtype = is_float(x.dtype()) ? promote_types(x.dtype(), float32) : x.dtype();
  switch (below(4)) {
    case 0: return engine::scan(ir::fold_with(Op::maximum, dtype), {astype(x, dtype)}, axis);
    case 1: return engine::scan(last_nonzero(below(2) == 0), {astype(x, int32)}, axis);
    default: return wrapped(engine::scan(ir::fold_with(Op::add, dtype), {astype(x, dtype)}, axis));
  }
}

Tensor RandomProgram::random_reduction(const Tensor& x) {
  Dims axes;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (below(2) == 0 || (axes.empty() && axis == x.ndim() - 1)) {
      axes.push_back(axis);
    }
  }
  const ReduceOptions options{.keepdims = below(3) != 0};
  switch (below(10)) {
    case 0: return max(x, axes, options);
    case 1: return min(x, axes, options);
    case 2: return argmax(x, axes, options);
    case 3: return argmin(x, axes, options);
    case 4: return below(2) == 0 ? any(x > 7, axes, options) : all(x > -3, axes, options);
    case 5: return count_nonzero(x, axes, options);
    case 7: return x.ndim() > 0 ? last_in_order(astype(x, int32)) : x;
    case 6: {
      // The variance of whole numbers, times the square of their count, is whole.
      const Tensor small = astype(astype(x, int8) % 5, float64);
      const Tensor variance = var(small, axes, options);
      const std::int64_t count = x.size() / variance.size();
      return wrapped(rint(variance * (count * count)));
    }
    default: return wrapped(sum(x, axes, options));
  }
}

}  // namespace frit::testing
