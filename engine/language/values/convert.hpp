#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <frit/views.hpp>

#include "engine/language/values/value.hpp"

// From the language's values to the DSL's types. Each conversion fails with what it expected.
namespace frit::language {

template <class T>
T to(Value value);

/// A tensor, a number, or nested lists of them.
template <>
Tensor to(Value value);
/// The same, but a Python number stays weak.
template <>
Operand to(Value value);
/// A number or a 0-d tensor, as are the next four.
template <>
Scalar to(Value value);
template <>
double to(Value value);
template <>
Integer to(Value value);
template <>
std::int64_t to(Value value);
template <>
int to(Value value);
/// Python's test for truth.
template <>
bool to(Value value);
/// One integer or a sequence of them.
template <>
Dims to(Value value);
/// The same, or None.
template <>
Axes to(Value value);
template <>
DType to(Value value);
template <>
std::string to(Value value);
/// The items of anything iterable.
template <>
Values to(Value value);
/// The arrays in a list, or the rows of an array.
template <>
std::vector<Tensor> to(Value value);
template <>
inline Value to(Value value) {
  return value;
}

/// The dtype that a dtype, its name, or Python's `int`, `float` or `complex` stands for.
std::optional<DType> dtype_named_by(const Value& value);

/// Whether NumPy would make an array of it.
bool is_array_like(const Value& value);
/// Whether it is a Python number or a 0-d tensor.
bool is_single_number(const Value& value);

/// A Python number as it is, and a 0-d tensor as the Python number of its value.
Value to_number(Value value);

/// An operand that is to meet this dtype: floats can take an int of any size.
Operand to_operand_for(DType dtype, Value value);

/// NumPy's `asarray`.
Tensor to_array(Value value, std::optional<DType> dtype);

[[noreturn]] void refuse_word(std::string_view parameter, const std::string& word,
                              std::span<const std::string_view> known);

Value list_of_tensors(std::vector<Tensor> tensors);
Value tuple_of_tensors(std::vector<Tensor> tensors);
/// A lone tensor as it is, and any other number of them as a tuple.
Value one_or_tuple(std::vector<Tensor> tensors);

/// The value that goes with a word, such as that of `mode="edge"`. `parameter` is for the error.
template <class T>
T chosen(std::string_view parameter, const std::string& word,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::vector<std::string_view> words;
  for (const auto& [known, value] : choices) {
    if (known == word) {
      return value;
    }
    words.push_back(known);
  }
  refuse_word(parameter, word, words);
}

[[noreturn]] void refuse_type(const Value& value, std::string_view expected);

}  // namespace frit::language
