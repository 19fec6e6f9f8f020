#include <algorithm>
#include <array>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/indexing.hpp>

#include "engine/core/axis.hpp"
#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/promotion.hpp"
#include "engine/core/protect.hpp"
#include "engine/core/shape.hpp"
#include "engine/core/write.hpp"
#include "engine/indexing/compaction.hpp"
#include "ir/error.hpp"
#include "ir/evaluate.hpp"
#include "runtime/buffer.hpp"
#include "runtime/checkpoints.hpp"

namespace frit {
namespace {

using namespace engine;

// A write through a mask visits every element if the mask picks rows no longer than this, and
// otherwise only the rows that are picked.
constexpr std::int64_t longest_blended_row = 16;

bool is_mask(const Tensor& key) {
  return key.dtype() == bool_;
}

template <class Kind>
bool holds(const Key& key) {
  return std::holds_alternative<Index>(key) && std::holds_alternative<Kind>(std::get<Index>(key));
}

int axes_consumed(const Key& key) {
  if (const Tensor* tensor = std::get_if<Tensor>(&key)) {
    return is_mask(*tensor) ? tensor->ndim() : 1;
  }
  return holds<std::int64_t>(key) || holds<Slice>(key) ? 1 : 0;
}

Tensor updated_value(const Tensor& old, Op op, Operand value) {
  Tensor result = apply(op, old, std::move(value));
  check_in_place(op, result, old);
  return result;
}

/// `x = op(x, value)` for the element at each offset from the first of `x`, in the dtype of the
/// values. Those and the offsets are in memory, in C order. An interruption is undone.
void combine_in_turn(Op op, const Tensor& x, const Tensor& offsets, const Tensor& values) {
  const DType dtype = x.dtype();
  const DType working = values.dtype();
  const int size = itemsize(dtype);
  const runtime::Buffer replaced(offsets.size() * size);
  eval(x);
  protect_readers(x);
  const auto element = [&, first = Handle::address(x)](std::int64_t step) {
    return first + reinterpret_cast<const std::int64_t*>(Handle::address(offsets))[step] * size;
  };
  runtime::Checkpoints checkpoints;
  std::int64_t step = 0;
  try {
    for (const std::int64_t steps = offsets.size(); step < steps; ++step) {
      checkpoints.after();
      std::copy_n(element(step), size, replaced.data() + step * size);
      const std::array operands{
          Scalar::read(dtype, element(step)).cast(working),
          Scalar::read(working, Handle::address(values) + step * itemsize(working))};
      ir::evaluate(op, ir::result_dtype(op, working), std::span(operands).first(info(op).arity))
          .cast(dtype)
          .write(element(step));
    }
  } catch (const Interrupted&) {
    while (step-- > 0) {
      std::copy_n(replaced.data() + step * size, size, element(step));
    }
    throw;
  }
}

/// A selection in the form that `gather` and `scatter` take: a view, and tensors that index its
/// leading axes. What they pick has the tensors' common shape, and then the view's other axes.
class Picking {
public:
  Picking(Tensor x, std::vector<Key> keys) : view_(std::move(x)) {
    int unnamed = view_.ndim();
    for (const Key& key : keys) {
      unnamed -= axes_consumed(key);
    }
    std::vector<Index> basic;
    Dims indexed;
    int axis = 0;
    int runs = 0;  // of tensors and integers, between which there is something else
    bool is_in_run = false;
    for (Key& key : keys) {
      Tensor* tensor = std::get_if<Tensor>(&key);
      const bool was_in_run = std::exchange(is_in_run, tensor || holds<std::int64_t>(key));
      if (is_in_run && !was_in_run) {
        place_ = ++runs == 1 ? axis : 0;
      }
      if (tensor == nullptr) {
        basic.push_back(std::get<Index>(key));
        axis += holds<Ellipsis>(key) ? unnamed : is_in_run ? 0 : 1;
        continue;
      }
      if (!is_mask(*tensor) && !is_integer(tensor->dtype())) {
        fail("an array that is an index must hold integers or bools, not {}",
             name(tensor->dtype()));
      }
      const bool is_flag = axes_consumed(key) == 0;  // it picks from a new axis
      if (is_flag) {
        *tensor = std::move(*tensor)(newaxis);
      }
      for (int count = axes_consumed(key); count > 0; --count) {
        basic.push_back(is_flag ? Index(newaxis) : Index(Slice{}));
        indexed.push_back(axis++);
      }
      tensors_.push_back(std::move(*tensor));
    }
    if (tensors_.empty()) {  // plain indices pick their one view from a new first axis
      basic.insert(basic.begin(), newaxis);
      tensors_.push_back(zeros({}, int32));
      indexed.push_back(0);
    }
    rank_ = indexed.size();
    view_ = moveaxis(index(std::move(view_), basic), indexed, ir::first_axes(rank_));
    row_ = std::span(view_.shape().begin() + rank_, view_.shape().end());
    check_masks();
  }

  Tensor read() && {
    if (is_one_mask() && rank_ == view_.ndim()) {
      return compact(std::move(view_), std::move(tensors_[0]));
    }
    find_positions();
    return Handle::as_result(to_placed(gather(std::move(view_), std::move(tensors_), bounds_)));
  }

  void write(Operand value) && {
    if (can_blend(value)) {
      std::move(*this).blend(fitted(std::move(value), row_));
      return;
    }
    find_positions();
    scatter(view_, std::move(tensors_), from_placed(std::move(value)), {}, bounds_);
  }

  void update(Op op, Operand value) && {
    // A power can fail, and must not do so for elements that are not picked.
    if (can_blend(value) && op != Op::power) {
      if (Tensor* tensor = value.tensor(); tensor != nullptr && tensor->ndim() > 0) {
        *tensor = fit_to(std::move(*tensor), row_);
      }
      std::move(*this).blend(updated_value(view_, op, std::move(value)));
      return;
    }
    find_positions();
    Tensor result =
        updated_value(to_placed(gather(view_, tensors_, bounds_)), op, std::move(value));
    scatter(view_, std::move(tensors_), from_placed(std::move(result)), {}, bounds_);
  }

  void accumulate(Op op, std::optional<Operand> value) && {
    if (info(op).arity != (value ? 2 : 1)) {
      fail("{}.at takes {} value", info(op).name, value ? "no" : "a");
    }
    find_positions();
    if (value && combines_in_own_dtype(op, *value)) {
      scatter(view_, std::move(tensors_), from_placed(std::move(*value)), op, bounds_);
    } else if (is_complex(view_.dtype())) {
      fail("{}.at does not take complex numbers; add.at and subtract.at do", info(op).name);
    } else {
      accumulate_one_by_one(op, std::move(value));
    }
  }

private:
  void check_masks() const {
    int axis = 0;
    for (const Tensor& tensor : tensors_) {
      const int count = is_mask(tensor) ? tensor.ndim() : 1;
      const Shape covered = std::span(view_.shape().begin() + axis, count);
      if (is_mask(tensor) && tensor.shape() != covered) {
        fail("a mask of shape {} does not match the axes of shape {} that it indexes",
             to_string(tensor.shape()), to_string(covered));
      }
      axis += count;
    }
  }

  bool is_one_mask() const { return tensors_.size() == 1 && is_mask(tensors_[0]); }

  /// Whether one mask picks short rows that all get the same value, so that no position is needed.
  bool can_blend(const Operand& value) const {
    const Tensor* tensor = value.tensor();
    return is_one_mask() && row_.product() <= longest_blended_row &&
           (tensor == nullptr || tensor->size() == 1 ||
            (place_ == 0 && tensor->ndim() <= view_.ndim() - rank_));
  }

  void blend(Tensor values) && {
    Tensor mask = std::move(tensors_[0]);
    while (mask.ndim() < view_.ndim()) {
      mask = std::move(mask)(ellipsis, newaxis);
    }
    view_.assign(where(std::move(mask), with_dtype(std::move(values), view_.dtype()), view_));
  }

  /// Leaves one tensor of integers for each indexed axis.
  void find_positions() {
    bounds_ = std::ranges::all_of(tensors_, is_mask) ? Bounds::trusted : Bounds::checked;
    for (Tensor& tensor : std::exchange(tensors_, {})) {
      if (is_mask(tensor)) {
        std::ranges::move(nonzero(std::move(tensor)), std::back_inserter(tensors_));
      } else {
        tensors_.push_back(std::move(tensor));
      }
    }
    for (const Tensor& tensor : tensors_) {
      const std::optional<Shape> shape = try_broadcast(picked_, tensor.shape());
      if (!shape) {
        fail("indices of shapes {} and {} cannot be broadcast together", to_string(picked_),
             to_string(tensor.shape()));
      }
      picked_ = *shape;
    }
    checked_size(gathered_shape());
  }

  Shape gathered_shape() const {
    Shape shape = picked_;
    std::ranges::copy(row_, std::back_inserter(shape));
    return shape;
  }

  /// The axes of what is gathered, in the order that NumPy gives them.
  Dims placement() const {
    Dims order = ir::first_axes(gathered_shape().size());
    std::rotate(order.begin(), order.begin() + picked_.size(),
                order.begin() + picked_.size() + place_);
    return order;
  }

  Tensor to_placed(Tensor gathered) const {
    return place_ == 0 || picked_.empty()
               ? std::move(gathered)
               : ascontiguousarray(transpose(std::move(gathered), placement()));
  }

  Tensor fitted(Operand value, const Shape& shape, std::optional<DType> dtype = {}) const {
    return fit_to(asarray(std::move(value), dtype.value_or(view_.dtype())), shape);
  }

  Tensor from_placed(Operand value, std::optional<DType> dtype = {}) const {
    const Dims order = placement();
    const Shape shape = ir::permute(gathered_shape(), order);
    return transpose(broadcast_to(fitted(std::move(value), shape, dtype), shape), inverse(order));
  }

  /// Whether casting the values to the view's dtype first leaves every result as it would be.
  bool combines_in_own_dtype(Op op, const Operand& value) const {
    const DType dtype = view_.dtype();
    if (is_complex(dtype)) {
      return op == Op::add || op == Op::subtract;
    }
    if (op == Op::power || is_narrow_float(dtype) || (op == Op::subtract && dtype == bool_) ||
        ir::result_dtype(op, computing_dtype(op, dtype)) != dtype) {
      return false;
    }
    const Tensor* tensor = value.tensor();
    if (tensor == nullptr) {
      const Scalar number = value.number();
      return common_dtype(std::array<Operand, 2>{view_, number}) == dtype && fits(number, dtype) &&
             number.cast(dtype).cast(number.dtype()) == number;
    }
    const bool wraps_alike = is_integer(dtype) &&
                             is_integer(promote_types(dtype, tensor->dtype())) &&
                             (op == Op::add || op == Op::subtract || op == Op::multiply);
    return wraps_alike || promote_types(dtype, tensor->dtype()) == dtype;
  }

  /// How far each picked element lies from the view's first, in the shape of what is gathered.
  Tensor offsets() const {
    Tensor total = zeros(picked_, int64);
    for (int axis = 0; axis < rank_; ++axis) {
      const Tensor steps = positions(view_.shape()[axis]) * view_.strides()[axis];
      total = std::move(total) + gather(steps, {tensors_[axis]}, bounds_);
    }
    for (int axis = rank_; axis < view_.ndim(); ++axis) {
      total = std::move(total)(ellipsis, newaxis) +
              positions(view_.shape()[axis]) * view_.strides()[axis];
    }
    return total;
  }

  /// The rare mixes of dtypes that round or wrap after each step, and functions of one operand.
  void accumulate_one_by_one(Op op, std::optional<Operand> value) const {
    const DType dtype = view_.dtype();
    const Tensor given = value ? asarray(std::move(*value)) : zeros({}, dtype);
    const DType computing = computing_dtype(op, promote_types(dtype, given.dtype()));
    const DType working = is_float(computing) ? promote_types(computing, float32) : computing;
    const Tensor values = from_placed(given, working).copy();
    if (op == Op::power && is_signed(working)) {
      eval(power(1, values));  // refuses a negative exponent before anything changes
    }
    const Tensor places = offsets().copy();
    require_assignable(view_, values);
    combine_in_turn(op, view_, places, values);
  }

  Tensor view_;
  std::vector<Tensor> tensors_;
  int rank_ = 0;   ///< how many of the view's axes they index
  int place_ = 0;  ///< how many of its other axes come before theirs in the result
  Shape picked_;   ///< their common shape
  Shape row_;      ///< that of the other axes
  Bounds bounds_ = Bounds::checked;
};

}  // namespace

Selection::operator Tensor() && {
  return Picking(std::move(x_), std::move(keys_)).read();
}

void Selection::operator=(Operand value) && {
  Picking(std::move(x_), std::move(keys_)).write(std::move(value));
}

void update(Selection&& target, Op op, Operand value) {
  Picking(std::move(target.x_), std::move(target.keys_)).update(op, std::move(value));
}

void apply_at(Op op, Selection&& target, std::optional<Operand> value) {
  Picking(std::move(target.x_), std::move(target.keys_)).accumulate(op, std::move(value));
}

}  // namespace frit
