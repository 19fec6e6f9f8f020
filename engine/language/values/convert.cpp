#include "engine/language/values/convert.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <limits>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/joining.hpp>

#include "engine/io/type_code.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/complex_numbers.hpp"
#include "engine/language/values/iteration.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/quantized.hpp"
#include "engine/language/values/scalars.hpp"
#include "engine/language/values/tables.hpp"
#include "engine/language/values/text.hpp"
#include "ir/error.hpp"
#include "runtime/ledger.hpp"

namespace frit::language {
namespace {

template <class T>
bool fits(Integer number) {
  return number >= std::numeric_limits<T>::min() && number <= std::numeric_limits<T>::max();
}

template <class T>
T narrow(Integer number) {
  if (!fits<T>(number)) {
    fail("{} is too large to be used here", str(number));
  }
  return static_cast<T>(number);
}

// An int beyond 64 bits has no dtype, but it may still meet floats.
void round_if_huge(Value& value) {
  const Integer* number = value.get<Integer>();
  if (number != nullptr && !fits<std::int64_t>(*number) && !fits<std::uint64_t>(*number)) {
    value = real_number(value);
  }
}

bool holds_floats(const Value& value) {
  const Tensor* tensor = value.get<Tensor>();
  return tensor != nullptr ? is_inexact(tensor->dtype())
                           : value.is<double>() || value.is<Complex>();
}

// The operands are made in place, since moving a tensor is a good part of a small call's time.
Value apply_to_tensors(Op op, std::same_as<Value> auto&... values) {
  if (op == Op::divide || (holds_floats(values) || ...)) {
    (round_if_huge(values), ...);
  }
  std::array operands{to<Operand>(std::move(values))...};
  return frit::apply(op, operands);
}

bool is_list_like(const Value& value) {
  return value.is<Sequence>() || value.is<Range>() || value.is<Iterator>();
}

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
    const Tensor* tensor = leaf.get<Tensor>();
    const Complex number = *complex_number(tensor != nullptr ? item_of(*tensor) : leaf);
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

}  // namespace

void refuse_type(const Value& value, std::string_view expected) {
  if (const Tensor* tensor = value.get<Tensor>()) {
    fail("expected {}, not an array of {} with shape {}", expected, name(tensor->dtype()),
         frit::to_string(tensor->shape()));
  }
  fail("expected {}, not {}", expected, value.is<None>() ? "None" : value.type_name());
}

void refuse_word(std::string_view parameter, const std::string& word,
                 std::span<const std::string_view> known) {
  fail("frit has no {} '{}'; it has {}", parameter, word, fmt::join(known, ", "));
}

Value list_of_tensors(std::vector<Tensor> tensors) {
  return list_of(Values(std::move_iterator(tensors.begin()), std::move_iterator(tensors.end())));
}

Value tuple_of_tensors(std::vector<Tensor> tensors) {
  return tuple_of(to<Values>(list_of_tensors(std::move(tensors))));
}

bool is_array_like(const Value& value) {
  return value.is<Tensor>() || complex_number(value) || is_list_like(value) ||
         is_quantized(value) || is_tabular(value);
}

bool is_single_number(const Value& value) {
  const Tensor* tensor = value.get<Tensor>();
  return tensor != nullptr ? tensor->ndim() == 0 : is_number(value);
}

Value to_number(Value value) {
  return is_number(value) ? std::move(value) : number_of(to<Scalar>(std::move(value)));
}

Operand to_operand_for(DType dtype, Value value) {
  if (is_inexact(dtype)) {
    round_if_huge(value);
  }
  return to<Operand>(std::move(value));
}

Tensor to_array(Value value, std::optional<DType> dtype) {
  if (is_list_like(value)) {
    return NestedLists(std::move(value)).to_tensor(dtype);
  }
  return asarray(to_operand_for(dtype.value_or(int64), std::move(value)), dtype);
}

Value apply_to_values(Op op, std::span<Value> values) {
  if (const std::optional<Scalar> result = apply_to_scalars(op, values)) {
    return Value(*result);
  }
  switch (values.size()) {
    case 1: return apply_to_tensors(op, values[0]);
    case 2: return apply_to_tensors(op, values[0], values[1]);
    default: return apply_to_tensors(op, values[0], values[1], values[2]);
  }
}

Value apply_to_values(Op op, Value& a, Value& b) {
  const std::optional<Scalar> result = apply_to_scalars(op, a, b);
  return result ? Value(*result) : apply_to_tensors(op, a, b);
}

// NOLINTBEGIN(performance-unnecessary-value-param): all share the template's signature
template <>
Tensor to(Value value) {
  return value.is<Tensor>() ? std::move(value).take<Tensor>() : to_array(std::move(value), {});
}

template <>
Operand to(Value value) {
  if (value.is<Tensor>()) {
    return std::move(value).take<Tensor, Operand>();
  }
  if (is_number(value)) {
    return to<Scalar>(std::move(value));
  }
  if (const Complex* number = value.get<Complex>()) {
    return Operand::weak_complex(number->real, number->imaginary);
  }
  if (is_quantized(value)) {
    return dequantize(to<Quantized>(std::move(value)));
  }
  if (is_tabular(value)) {
    return to_tensor(to<FileContents>(std::move(value)));
  }
  if (!is_array_like(value)) {
    refuse_type(value, "an array or a number");
  }
  return to<Tensor>(std::move(value));
}

template <>
Scalar to(Value value) {
  if (const Scalar* number = value.get<Scalar>()) {
    return *number;
  }
  if (const double* real = value.get<double>()) {
    return *real;
  }
  if (const bool* flag = value.get<bool>()) {
    return *flag;
  }
  if (const Integer* number = value.get<Integer>()) {
    if (fits<std::int64_t>(*number)) {
      return static_cast<std::int64_t>(*number);
    }
    if (fits<std::uint64_t>(*number)) {
      return static_cast<std::uint64_t>(*number);
    }
    fail("{} is out of bounds for int64 and uint64", str(value));
  }
  if (!is_single_number(value)) {
    refuse_type(value, "a real number");
  }
  return value.get<Tensor>()->item();
}

template <>
double to(Value value) {
  return real_number(to_number(std::move(value)));
}

template <>
Integer to(Value value) {
  if (const std::optional<Integer> number = whole_number(value)) {
    return *number;
  }
  const Tensor* tensor = value.get<Tensor>();
  if (tensor == nullptr || tensor->ndim() > 0 || !is_integer(tensor->dtype())) {
    refuse_type(value, "an integer");
  }
  return *whole_number(number_of(tensor->item()));
}

template <>
std::int64_t to(Value value) {
  return narrow<std::int64_t>(to<Integer>(std::move(value)));
}

template <>
int to(Value value) {
  return narrow<int>(to<Integer>(std::move(value)));
}

template <>
bool to(Value value) {
  if (const bool* flag = value.get<bool>()) {
    return *flag;
  }
  if (const Scalar* number = value.get<Scalar>()) {
    return number->as<bool>();
  }
  if (const std::optional<Complex> number = complex_number(value)) {
    return *number != Complex{};
  }
  if (const Tensor* tensor = value.get<Tensor>()) {
    if (tensor->size() != 1) {
      fail("an array of shape {} is neither true nor false; use any() or all()",
           frit::to_string(tensor->shape()));
    }
    return static_cast<bool>(*tensor);
  }
  const std::optional<std::int64_t> count = length(value);
  return count ? *count > 0 : !value.is<None>();
}

template <>
Dims to(Value value) {
  if (!length(value) || value.is<std::string>()) {
    return {to<std::int64_t>(std::move(value))};
  }
  if (*length(value) > max_rank) {
    fail("an array may have at most {} axes", max_rank);
  }
  Dims dims;
  for (Value& item : to<Values>(std::move(value))) {
    dims.push_back(to<std::int64_t>(std::move(item)));
  }
  return dims;
}

template <>
Axes to(Value value) {
  return value.is<None>() ? Axes() : Axes(to<Dims>(std::move(value)));
}

std::optional<DType> dtype_named_by(const Value& value) {
  if (const DType* dtype = value.get<DType>()) {
    return *dtype;
  }
  if (const Builtin* function = value.get<Builtin>()) {
    return dtype_named_by(function->signature.function);
  }
  const std::string* text = value.get<std::string>();
  if (text == nullptr) {
    return std::nullopt;
  }
  if (*text == "int" || *text == "float" || *text == "complex") {
    return *text == "int" ? int64 : *text == "float" ? float64 : complex128;
  }
  const Value* named = Library::instance().find(*text);
  return named != nullptr && named->is<DType>() ? *named->get<DType>() : io::dtype_of_code(*text);
}

template <>
DType to(Value value) {
  if (const std::optional<DType> dtype = dtype_named_by(value)) {
    return *dtype;
  }
  if (value.is<std::string>()) {
    fail("frit has no dtype {}", repr(value));
  }
  refuse_type(value, "a dtype");
}

template <>
std::string to(Value value) {
  if (!value.is<std::string>()) {
    refuse_type(value, "a string");
  }
  return std::move(value).take<std::string>();
}

template <>
Values to(Value value) {
  if (value.is<Sequence>()) {
    return std::move(value).take<Sequence>().items;
  }
  // An array's row is a tensor with a cell of its own, and its user may make another of each.
  constexpr std::int64_t bytes_per_row = 2048;
  const std::int64_t count = length(value).value_or(0);
  check_length(count);
  runtime::Ledger::require_room(count * (value.is<Tensor>() ? bytes_per_row : sizeof(Value)));
  Values items;
  for_each_item(iterate(std::move(value)), [&](Value item) {
    check_length(std::ssize(items) + 1);
    items.push_back(std::move(item));
    return true;
  });
  return items;
}

template <>
std::vector<Tensor> to(Value value) {
  std::vector<Tensor> tensors;
  for (Value& item : to<Values>(std::move(value))) {
    tensors.push_back(to<Tensor>(std::move(item)));
  }
  return tensors;
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace frit::language
