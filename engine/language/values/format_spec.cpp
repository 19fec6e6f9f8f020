#include "engine/language/values/format_spec.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/io/number_text.hpp"
#include "engine/language/values/complex_numbers.hpp"
#include "engine/language/values/literals.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/text.hpp"
#include "engine/language/values/utf8.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

constexpr int largest_count = 1'000'000;
constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view float_types = "eEfFgG%";

bool is_one_of(char character, std::string_view choices) {
  return choices.find(character) != std::string_view::npos;
}

FormatSpec parse_spec(std::string_view whole) {
  constexpr std::string_view alignments = "<>=^";
  FormatSpec spec;
  std::string_view text = whole;
  const std::size_t first_size = first_character(text).size();
  const bool has_fill = first_size < text.size() && is_one_of(text[first_size], alignments);
  if (has_fill) {
    spec.fill = text.substr(0, first_size);
    text.remove_prefix(first_size);
  }
  spec.align = take_one_of(text, alignments);
  spec.sign = take_one_of(text, "+- ");
  spec.drops_negative_zero = take_one_of(text, "z") != 0;
  spec.is_alternate = take_one_of(text, "#") != 0;
  spec.pads_with_zeros = !has_fill && take_one_of(text, "0") != 0;
  spec.width = take_count(text).value_or(0);
  spec.grouping = take_one_of(text, ",_");
  const bool has_point = take_one_of(text, ".") != 0;
  spec.precision = has_point ? take_count(text) : std::nullopt;
  spec.type = take_one_of(text, "bcdeEfFgGnosxX%");
  if (!text.empty() || (has_point && !spec.precision)) {
    fail("'{}' is not a format spec, such as >10.3f", whole);
  }
  return spec;
}

[[noreturn]] void refuse_type_code(const FormatSpec& spec, std::string_view type_name) {
  fail("the format code '{}' does not apply to {}", spec.type, type_name);
}

std::string_view fill_of(const FormatSpec& spec) {
  return spec.pads_with_zeros ? "0" : std::string_view(spec.fill);
}

/// With the alignment '=', the padding goes between the sign and the rest.
std::string padded(const std::string& sign, const std::string& rest, const FormatSpec& spec,
                   char align) {
  const std::int64_t room = std::max<std::int64_t>(
      0, spec.width - static_cast<std::int64_t>(count_characters(sign + rest)));
  const auto padding = [&](std::int64_t count) {
    std::string text;
    while (count-- > 0) {
      text += fill_of(spec);
    }
    return text;
  };
  const std::int64_t before = align == '>' ? room : align == '^' ? room / 2 : 0;
  const std::int64_t between = align == '=' ? room : 0;
  return padding(before) + sign + padding(between) + rest + padding(room - before - between);
}

/// The digits with separators, and with leading zeros until they are at least this wide.
std::string grouped(std::string_view digits, char separator, int group, std::int64_t width) {
  std::string text;
  for (std::size_t done = 0; done < digits.size() || std::ssize(text) < width; ++done) {
    if (done > 0 && done % group == 0) {
      text += separator;
    }
    text += done < digits.size() ? digits[digits.size() - 1 - done] : '0';
  }
  return {text.rbegin(), text.rend()};
}

std::string sign_text(bool is_negative, const FormatSpec& spec) {
  return is_negative ? "-" : is_one_of(spec.sign, "+ ") ? std::string(1, spec.sign) : "";
}

std::string in_case_of(char type, std::string text) {
  if (is_one_of(type, "EFGX")) {
    std::ranges::transform(text, text.begin(),
                           [](char c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; });
  }
  return text;
}

/// A number of which the first `whole` characters are digits that can be grouped.
std::string laid_out(const std::string& sign, std::string digits, std::size_t whole, int group,
                     const FormatSpec& spec) {
  const char align = spec.align != 0 ? spec.align : spec.pads_with_zeros ? '=' : '>';
  if (spec.grouping != 0 && whole > 0) {
    const std::string rest = digits.substr(whole);
    const std::int64_t width =
        align == '=' && fill_of(spec) == "0" ? spec.width - std::ssize(sign + rest) : 0;
    digits = grouped(digits.substr(0, whole), spec.grouping, group, width) + rest;
  }
  return padded(sign, digits, spec, align);
}

/// `g`, in whichever notation suits the size. With `keeps_fraction`, 1 is "1.0".
std::string general_text(double size, int digits, bool keeps_zeros, bool keeps_fraction) {
  std::string text = fmt::format("{:.{}e}", size, digits - 1);
  const auto exponent = static_cast<int>(parse_integer(text.substr(text.find('e') + 1)));
  const bool is_fixed = exponent >= -4 && exponent < digits - (keeps_fraction ? 1 : 0);
  if (is_fixed) {
    text = fmt::format("{:.{}f}", size, digits - 1 - exponent);
  }
  if (!keeps_zeros && text.find('.') != std::string::npos) {
    const std::size_t end = std::min(text.find('e'), text.size());
    std::size_t last = text.find_last_not_of('0', end - 1);
    if (text[last] == '.') {
      last = is_fixed && keeps_fraction ? last + 1 : last - 1;
    }
    text.erase(last + 1, end - last - 1);
  }
  return text;
}

std::string magnitude_text(double size, const FormatSpec& spec) {
  const int precision = spec.precision.value_or(6);
  if (!std::isfinite(size) || (spec.type == 0 && !spec.precision)) {
    return io::number_text(size);
  }
  if (is_one_of(spec.type, "fF%")) {
    return fmt::format("{:.{}f}", size, precision);
  }
  if (is_one_of(spec.type, "eE")) {
    return fmt::format("{:.{}e}", size, precision);
  }
  return general_text(size, std::max(precision, 1), spec.is_alternate, spec.type == 0);
}

std::string float_text(double number, const FormatSpec& spec) {
  if (spec.type != 0 && spec.type != 'n' && !is_one_of(spec.type, float_types)) {
    refuse_type_code(spec, "float");
  }
  std::string digits = magnitude_text(std::abs(number) * (spec.type == '%' ? 100 : 1), spec);
  const std::size_t whole = std::min(digits.find_first_not_of(decimal_digits), digits.size());
  if (spec.is_alternate && whole > 0 && digits[whole] != '.') {
    digits.insert(whole, ".");
  }
  const bool is_negative = std::signbit(number) && !std::isnan(number) &&
                           !(spec.drops_negative_zero && parse_float(digits) == 0);
  return laid_out(sign_text(is_negative, spec),
                  in_case_of(spec.type, digits) + (spec.type == '%' ? "%" : ""), whole, 3, spec);
}

std::string integer_text(Integer number, const FormatSpec& spec) {
  if (is_one_of(spec.type, float_types)) {
    return float_text(static_cast<double>(number), spec);
  }
  if (spec.type == 's') {
    refuse_type_code(spec, "int");
  }
  if (spec.precision) {
    fail("an int takes no precision without a format code such as f");
  }
  if (spec.type == 'c') {
    return laid_out("", character_with_code(number), 0, 0, spec);
  }
  const bool is_decimal = !is_one_of(spec.type, "boxX");
  if (!is_decimal && spec.grouping == ',') {
    fail("the format code '{}' groups digits with _, and not with a comma", spec.type);
  }
  std::string digits =
      fmt::format(fmt::runtime(std::string{'{', ':', is_decimal ? 'd' : spec.type, '}'}), number);
  digits.erase(0, number < 0 ? 1 : 0);
  const std::string base = spec.is_alternate && !is_decimal ? std::string{'0', spec.type} : "";
  return laid_out(sign_text(number < 0, spec) + base, digits, digits.size(), is_decimal ? 3 : 4,
                  spec);
}

std::string complex_text(Complex number, const FormatSpec& spec) {
  if (spec.pads_with_zeros || spec.align == '=' || spec.type == '%') {
    fail("a complex number cannot be padded with zeros, or shown as a percentage");
  }
  std::string text = io::complex_text(number.real, number.imaginary);
  if (spec.type != 0 || spec.precision) {
    FormatSpec part = spec;
    part.width = 0;
    part.type = spec.type != 0 ? spec.type : 'g';
    const bool is_plain = spec.type == 0;
    const bool has_real = !is_plain || number.real != 0 || std::signbit(number.real);
    text = has_real ? float_text(number.real, part) : "";
    part.sign = has_real ? '+' : part.sign;
    text += float_text(number.imaginary, part) + "j";
    text = is_plain && has_real ? "(" + text + ")" : text;
  }
  return padded("", text, spec, spec.align != 0 ? spec.align : '>');
}

std::string string_text(std::string text, const FormatSpec& spec) {
  if (spec.type != 0 && spec.type != 's') {
    refuse_type_code(spec, "str");
  }
  if (spec.sign != 0 || spec.grouping != 0 || spec.is_alternate || spec.align == '=') {
    fail("a string takes no sign, grouping, # or = in its format spec");
  }
  if (spec.precision) {
    int characters = 0;
    const auto is_beyond = [&](char byte) {
      return !is_continuation_byte(byte) && ++characters > *spec.precision;
    };
    text.erase(std::ranges::find_if(text, is_beyond), text.end());
  }
  return padded("", text, spec, spec.align != 0 ? spec.align : '<');
}

}  // namespace

int checked_count(Integer count) {
  if (count > largest_count) {
    fail("a number in a format may be at most {}", largest_count);
  }
  return static_cast<int>(count);
}

std::optional<int> take_count(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(decimal_digits));
  if (digits.empty()) {
    return std::nullopt;
  }
  int count = largest_count + 1;
  std::from_chars(digits.begin(), digits.end(), count);
  text.remove_prefix(digits.size());
  return checked_count(count);
}

char take_one_of(std::string_view& text, std::string_view choices) {
  if (text.empty() || !is_one_of(text[0], choices)) {
    return 0;
  }
  return std::exchange(text, text.substr(1))[0];
}

std::string formatted(const Value& value, const FormatSpec& spec) {
  if (const Tensor* tensor = value.get<Tensor>()) {
    if (tensor->ndim() > 0) {
      fail("a format spec applies to one number, not to an array of shape {}; try round(x, 2)",
           to_string(tensor->shape()));
    }
    return formatted(item_of(*tensor), spec);
  }
  if (const std::optional<Integer> number = whole_number(value)) {
    return integer_text(*number, spec);
  }
  if (const double* number = value.get<double>()) {
    return float_text(*number, spec);
  }
  if (const Complex* number = value.get<Complex>()) {
    return complex_text(*number, spec);
  }
  if (const std::string* text = value.get<std::string>()) {
    return string_text(*text, spec);
  }
  fail("a format spec does not apply to {}; convert it first, with !s or str", value.type_name());
}

std::string formatted(const Value& value, std::string_view spec) {
  if (!spec.empty()) {
    return formatted(value, parse_spec(spec));
  }
  // NumPy formats its scalars as the Python numbers of the same value.
  return str(as_python_number(value));
}

}  // namespace frit::language
