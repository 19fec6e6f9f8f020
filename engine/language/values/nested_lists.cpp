#include "engine/language/values/nested_lists.hpp"

#include <algorithm>

#include <frit/creation.hpp>
#include <frit/joining.hpp>
#include <frit/watch.hpp>

#include "engine/language/values/complex_numbers.hpp"
#include "engine/language/values/convert.hpp"
#include "engine/language/values/numbers.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

// Nested lists, flattened into the numbers and tensors at their ends.
class NestedLists {
public:
  explicit NestedLists(Value lists) { collect(std::move(lists), 0); }

  Tensor to_tensor(std::optional<DType> wanted) && {
    const DType dtype = wanted ? *wanted : common_dtype();
    if (is_stack()) {
      std::vector<Tensor> blocks;
      blocks.reserve(leaves_.size());
      for (Value& leaf : leaves_) {
        blocks.push_back(to_array(std::move(leaf), dtype));
      }
      return reshape(stack(std::move(blocks)), shape_);
    }
    const Tensor flat = empty({shape_.product()}, dtype);
    auto* bytes = static_cast<std::byte*>(flat.mutable_raw_data());
    std::int64_t position = 0;
    for (Value& leaf : leaves_) {
      Watch::check();
      if (is_single_number(leaf) || leaf.is<Complex>()) {
        write_element(std::move(leaf), dtype, bytes + position++ * itemsize(dtype));
      } else {
        Tensor block = to<Tensor>(std::move(leaf));
        const std::int64_t start = std::exchange(position, position + block.size());
        const Tensor destination = reshape(flat(slice(start, position)), block.shape());
        destination.assign(std::move(block));
      }
    }
    return reshape(flat, shape_);
  }

private:
  static void write_element(Value leaf, DType dtype, std::byte* address) {
    if (!is_complex(dtype)) {
      element(std::move(leaf), dtype).write(address);
      return;
    }
    const Complex number = *complex_number(as_python_number(std::move(leaf)));
    const DType part = real_dtype(dtype);
    Scalar(number.real).cast(part).write(address);
    Scalar(number.imaginary).cast(part).write(address + itemsize(part));
  }

  // Whether the leaves are tensors of one shape that are more than numbers to be copied. They are
  // then joined lazily.
  bool is_stack() const {
    const Tensor* first = leaves_.empty() ? nullptr : leaves_[0].get<Tensor>();
    const auto is_alike = [&](const Value& leaf) {
      return leaf.is<Tensor>() && leaf.get<Tensor>()->shape() == first->shape();
    };
    return first != nullptr && (first->ndim() > 0 || !first->is_evaluated()) &&
           std::ranges::all_of(leaves_, is_alike);
  }

  static Scalar element(Value leaf, DType dtype) {
    if (is_float(dtype)) {
      round_if_huge(leaf);
    }
    if (leaf.is<Tensor>() || !is_integer(dtype)) {
      return to<Scalar>(std::move(leaf)).cast(dtype);
    }
    const auto number = to<Scalar>(std::move(leaf));
    return number.dtype() == dtype ? number : asarray(number, dtype).item();  // checks the range
  }

  DType common_dtype() const {
    DType dtype = leaves_.empty() ? float64 : bool_;
    for (const Value& leaf : leaves_) {
      const Tensor* tensor = leaf.get<Tensor>();
      dtype = promote_types(dtype, tensor != nullptr    ? tensor->dtype()
                                   : leaf.is<Complex>() ? complex128
                                                        : to<Scalar>(leaf).dtype());
    }
    return dtype;
  }

  void collect(Value value, int axis) {
    Watch::check();
    if (is_list_like(value)) {
      Values items = to<Values>(std::move(value));
      note_extent(axis, std::ssize(items));
      if (items.empty()) {
        note_rank(axis + 1);
      }
      for (Value& item : items) {
        collect(std::move(item), axis + 1);
      }
      return;
    }
    if (const Tensor* tensor = value.get<Tensor>()) {
      for (const std::int64_t extent : tensor->shape()) {
        note_extent(axis++, extent);
      }
    } else if (!complex_number(value)) {
      refuse_type(value, "numbers");
    }
    note_rank(axis);
    check_length(std::ssize(leaves_) + 1);
    leaves_.push_back(std::move(value));
  }

  // The first path to a leaf sets the shape, and every other must agree with it.
  void note_extent(int axis, std::int64_t extent) {
    if (axis >= max_rank) {
      fail("an array may have at most {} axes", max_rank);
    }
    if (!is_shape_known_) {
      shape_.push_back(extent);
    }
    check_regular(axis < shape_.size() && shape_[axis] == extent);
  }

  void note_rank(int rank) {
    is_shape_known_ = true;
    check_regular(rank == shape_.size());
  }

  void check_regular(bool agrees) const {
    if (!agrees) {
      fail("these lists are ragged: the first items imply the shape {}, and others differ",
           frit::to_string(shape_));
    }
  }

  Values leaves_;
  Shape shape_;
  bool is_shape_known_ = false;
};

// Takes the elements of the axes from `axis` on out of dense memory.
Value nested_lists(const Tensor& dense, int axis, const std::byte*& next) {
  if (axis == dense.ndim()) {
    const DType part = real_dtype(dense.dtype());
    const auto read = [&] {
      return Scalar::read(part, std::exchange(next, next + itemsize(part)));
    };
    return is_complex(dense.dtype()) ? Complex{read().as<double>(), read().as<double>()}
                                     : number_of(read());
  }
  Watch::check();
  Values items(dense.shape(axis));
  std::ranges::generate(items, [&] { return nested_lists(dense, axis + 1, next); });
  return list_of(std::move(items));
}

}  // namespace

bool is_list_like(const Value& value) {
  return value.is<Sequence>() || value.is<Range>() || value.is<Iterator>();
}

Tensor array_of_lists(Value lists, std::optional<DType> dtype) {
  return NestedLists(std::move(lists)).to_tensor(dtype);
}

Value lists_of_array(const Tensor& a) {
  Integer count = 1;
  for (const std::int64_t extent : a.shape()) {
    check_length(count *= extent);
  }
  const Tensor dense = a.copy();
  const auto* next = static_cast<const std::byte*>(dense.raw_data());
  return nested_lists(dense, 0, next);
}

}  // namespace frit::language
