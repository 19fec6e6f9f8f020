#include "engine/language/values/convert.hpp"

#include <fmt/ranges.h>

#include <iterator>
#include <limits>

#include <frit/creation.hpp>

#include "engine/language/values/complex_numbers.hpp"
#include "engine/language/values/dtype_names.hpp"
#include "engine/language/values/function.hpp"
#include "engine/language/values/iteration.hpp"
#include "engine/language/values/nested_lists.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/quantized.hpp"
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

Value one_or_tuple(std::vector<Tensor> tensors) {
  return tensors.size() == 1 ? std::move(tensors[0]) : tuple_of_tensors(std::move(tensors));
}

std::optional<DType> dtype_named_by(const Value& value) {
  if (const DType* dtype = value.get<DType>()) {
    return *dtype;
  }
  const Builtin* function = value.get<Builtin>();
  const std::string* text =
      function != nullptr ? &function->signature.function : value.get<std::string>();
  return text != nullptr ? dtype_named(*text) : std::nullopt;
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
    return array_of_lists(std::move(value), dtype);
  }
  return asarray(to_operand_for(dtype.value_or(int64), std::move(value)), dtype);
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
