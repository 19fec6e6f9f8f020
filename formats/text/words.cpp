#include "formats/text/words.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <frit/creation.hpp>
#include <frit/dtypes.hpp>

#include "formats/text/cells.hpp"
#include "ir/error.hpp"

namespace frit::formats {
namespace {

template <class Integer>
std::optional<std::vector<Integer>> integers_in(const std::vector<std::string>& numbers) {
  std::vector<Integer> values;
  for (const std::string& number : numbers) {
    const std::optional<Integer> value = integer_in<Integer>(number);
    if (!value) {
      return std::nullopt;
    }
    values.push_back(*value);
  }
  return values;
}

/// Whether it is written as an integer, of which the float has lost digits.
bool loses_digits(std::string_view number, double real) {
  return std::abs(real) >= least_rounded_integer &&
         number.find_first_not_of("-0123456789") == std::string_view::npos &&
         !number.ends_with(fmt::format("{:.0f}", std::abs(real)));
}

/// The bits of the number as an element of an integer dtype, if that can hold it.
std::optional<std::uint64_t> bits_for(DType dtype, std::string_view number, double real) {
  std::optional<__int128_t> whole = integer_in<std::int64_t>(number);
  if (const std::optional large = integer_in<std::uint64_t>(number)) {
    whole = *large;
  } else if (!whole && std::abs(real) <= least_rounded_integer && real == std::trunc(real)) {
    whole = static_cast<std::int64_t>(real);
  }
  const IntegerLimits limits = iinfo(dtype);
  return whole && *whole >= limits.min && *whole <= limits.max
             ? std::optional(static_cast<std::uint64_t>(*whole))
             : std::nullopt;
}

}  // namespace

/// The words as plain numbers, up to the first that is none.
struct Words::Reading {
  char mark;
  std::vector<std::string> numbers;
};

std::int32_t Words::code_of(std::string_view cell, std::int64_t line) {
  if (const auto found = known_.find(cell); found != known_.end()) {
    return found->second;
  }
  if (words_.size() == std::numeric_limits<std::int32_t>::max()) {
    fail("line {}: a column has too many different texts", line);
  }
  words_.push_back({std::string(cell), line});
  return known_[words_.back().text] = static_cast<std::int32_t>(words_.size() - 1);
}

void Words::append(const Words& later) {
  std::vector<std::int32_t> own_codes;
  own_codes.reserve(later.words_.size());
  for (const Word& word : later.words_) {
    own_codes.push_back(code_of(word.text, word.first_line));
  }
  for (const std::int32_t code : later.codes_) {
    codes_.push_back(own_codes[code]);
  }
}

TextColumn Words::to_text(std::string remark) const {
  std::vector<std::string> texts;
  texts.reserve(words_.size());
  for (const Word& word : words_) {
    texts.emplace_back(unguarded(word.text));
  }
  return {std::move(texts), array(codes_), std::move(remark)};
}

template <class T>
Tensor Words::spread(const std::vector<T>& values, DType dtype) const {
  const Tensor column = empty({codes_.size()}, dtype_of<T>);
  std::ranges::transform(codes_, column.data<T>(), [&](std::int32_t code) { return values[code]; });
  return asarray(column, dtype);
}

std::string Words::about(std::size_t word) const {
  return fmt::format("line {} has {}", words_[word].first_line, shown(words_[word].text));
}

Words::Reading Words::read_with(char mark, bool takes_groups) const {
  Reading reading{mark};
  for (const Word& word : words_) {
    std::optional<std::string> number =
        is_missing(word.text) ? "nan" : plain_number(word.text, mark);
    if (!number || !(takes_groups || is_missing(word.text) || real_in(word.text, mark))) {
      break;
    }
    reading.numbers.push_back(std::move(*number));
  }
  return reading;
}

std::optional<Tensor> Words::to_truths() const {
  std::vector<double> truths;
  bool has_gaps = false;
  for (const Word& word : words_) {
    const std::optional<bool> truth = truth_in(word.text);
    if (!truth && !is_missing(word.text)) {
      return std::nullopt;
    }
    has_gaps = has_gaps || !truth;
    truths.push_back(truth ? static_cast<double>(*truth) : NAN);
  }
  return spread(truths, has_gaps ? float64 : bool_);
}

Column Words::to_numbers(const Reading& reading, std::optional<DType> dtype) const {
  if (const auto values = dtype ? std::nullopt : integers_in<std::int64_t>(reading.numbers)) {
    return spread(*values);
  }
  if (const auto values = dtype ? std::nullopt : integers_in<std::uint64_t>(reading.numbers)) {
    return spread(*values);
  }
  std::vector<double> reals;
  std::vector<std::uint64_t> wholes;
  for (const std::string& number : reading.numbers) {
    const std::size_t word = reals.size();
    reals.push_back(*real_in(number, reading.mark));
    if (!dtype && loses_digits(number, reals.back())) {
      return to_text(about(word) +
                     ", which float64 would round, and no integer dtype holds the "
                     "whole column; dtype=float64 accepts the rounding");
    }
    if (dtype && is_integer(*dtype)) {
      const std::optional<std::uint64_t> bits = bits_for(*dtype, number, reals.back());
      if (!bits) {
        fail("{}, which {} cannot hold", about(word), name(*dtype));
      }
      wholes.push_back(*bits);
    }
  }
  return wholes.empty() ? spread(reals, dtype.value_or(float64)) : spread(wholes, *dtype);
}

Column Words::interpret(DecimalMark decimal, std::optional<DType> dtype) const {
  const Reading usual = read_with(decimal.mark, decimal.takes_groups);
  const auto is_complete = [&](const Reading& one) { return one.numbers.size() == words_.size(); };
  const Reading other =
      decimal.is_certain ? usual : read_with(other_mark(decimal.mark), decimal.takes_groups);
  if (is_complete(usual) && is_complete(other)) {
    const std::size_t word =
        std::ranges::mismatch(usual.numbers, other.numbers).in1 - usual.numbers.begin();
    if (word < words_.size()) {
      fail("{}, whose mark could be for decimals or for thousands; give decimal='.' or decimal=','",
           about(word));
    }
  }
  if (is_complete(usual) || is_complete(other)) {
    return to_numbers(is_complete(usual) ? usual : other, dtype);
  }
  if (std::optional<Tensor> truths = to_truths();
      truths && !(dtype && truths->dtype() != bool_ && !is_inexact(*dtype))) {
    return asarray(std::move(*truths), dtype);
  }
  const std::string cause = about(std::max(usual.numbers.size(), other.numbers.size()));
  if (dtype) {
    fail("{}, which is not a number", cause);
  }
  return to_text(cause);
}

}  // namespace frit::formats
