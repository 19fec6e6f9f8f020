#include "engine/io/number_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "engine/io/print_options.hpp"

namespace frit::io {
namespace {

constexpr double least_positional = 1e-4;

// The size of a finite number, as d.ddd times ten to the exponent.
struct Decimal {
  std::string digits;
  int exponent = 0;

  int fraction_digits() const { return static_cast<int>(digits.size()) - 1; }

  void trim_zeros() { digits.resize(std::max<std::size_t>(digits.find_last_not_of('0') + 1, 1)); }

  double value() const {
    const std::string text = fmt::format("{}e{}", digits, exponent - fraction_digits());
    double result = 0;
    std::from_chars(text.data(), text.data() + text.size(), result);
    return result;
  }
};

double size_of(Scalar number) {
  return std::abs(number.as<double>());
}

Decimal parse_scientific(std::string_view text) {
  const std::size_t mark = text.find('e');
  Decimal decimal{std::string(text.substr(0, mark)), std::stoi(std::string(text.substr(mark + 1)))};
  std::erase(decimal.digits, '.');
  return decimal;
}

Decimal rounded(double size, int fraction_digits) {
  return parse_scientific(fmt::format("{:.{}e}", size, fraction_digits));
}

template <class Float>
Decimal shortest_of(Float size) {
  std::array<char, 32> text{};
  return parse_scientific(
      {text.data(),
       std::to_chars(text.begin(), text.end(), size, std::chars_format::scientific).ptr});
}

// The standard library cannot print 16-bit floats, so each length is tried in turn.
Decimal shortest_narrow(double size, DType dtype) {
  const auto reads_back = [&](const Decimal& decimal) {
    return Scalar(decimal.value()).cast(dtype) == Scalar(size).cast(dtype);
  };
  for (int fraction_digits = 0;; ++fraction_digits) {
    Decimal decimal = rounded(size, fraction_digits);
    // Just above a power of two the gaps are wider, so the next decimal up may do instead.
    if (!reads_back(decimal) && decimal.digits.back() != '9') {
      ++decimal.digits.back();
    }
    if (reads_back(decimal)) {
      return decimal;
    }
  }
}

// The fewest digits that read back as this number in its own dtype.
Decimal shortest(Scalar number) {
  switch (number.dtype()) {
    case float16:
    case bfloat16: return shortest_narrow(size_of(number), number.dtype());
    case float32: return shortest_of(std::abs(number.as<float>()));
    default: return shortest_of(size_of(number));
  }
}

// With a point, and perhaps nothing after it.
std::string positional(const Decimal& decimal) {
  if (decimal.exponent < 0) {
    return "0." + std::string(-decimal.exponent - 1, '0') + decimal.digits;
  }
  return fmt::format("{:0<{}}", decimal.digits, decimal.exponent + 1)
      .insert(decimal.exponent + 1, ".");
}

std::string scientific(const Decimal& decimal, bool has_point, int exponent_digits = 2) {
  return fmt::format("{}{}{}e{:+0{}}", decimal.digits[0], has_point ? "." : "",
                     decimal.digits.substr(1), decimal.exponent, exponent_digits + 1);
}

std::string sign_of(Scalar number) {
  return std::signbit(number.as<double>()) ? "-" : "";
}

bool is_finite_float(Scalar number) {
  return is_float(number.dtype()) && std::isfinite(number.as<double>());
}

// From here on, a number would show more digits before the point than its dtype has.
double positional_limit(DType dtype, double for_float64) {
  return is_narrow_float(dtype) ? 1e3 : dtype == float32 ? 1e6 : for_float64;
}

bool needs_exponents(std::span<const Scalar> finite, double widest_ratio) {
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;
  for (const Scalar number : finite) {
    greatest = std::max(greatest, size_of(number));
    least = size_of(number) > 0 ? std::min(least, size_of(number)) : least;
  }
  const DType dtype = finite[0].dtype();
  const auto in_dtype = [&](double x) { return size_of(Scalar(x).cast(dtype)); };
  const bool has_small =
      least < in_dtype(least_positional) || in_dtype(greatest / least) > widest_ratio;
  return greatest >= positional_limit(dtype, 1e8) || (has_small && !print_options().suppress);
}

// Padded on the right, so that the points line up.
std::vector<std::string> positional_texts(std::span<const Scalar> finite) {
  std::vector<std::string> texts;
  const auto fraction_width = [](const std::string& text) {
    return text.size() - text.find('.') - 1;
  };
  const std::size_t most_digits = print_options().precision;
  std::size_t widest = 0;
  for (const Scalar number : finite) {
    std::string text = positional(shortest(number));
    if (fraction_width(text) > most_digits) {
      text = fmt::format("{:.{}f}", size_of(number), most_digits) + (most_digits == 0 ? "." : "");
      text.resize(text.find_last_not_of('0') + 1);
    }
    widest = std::max(widest, fraction_width(text));
    texts.push_back(sign_of(number) + text);
  }
  for (std::string& text : texts) {
    text.append(widest - fraction_width(text), ' ');
  }
  return texts;
}

// All with as many digits as the one that needs most.
std::vector<std::string> scientific_texts(std::span<const Scalar> finite) {
  const int most_digits = print_options().precision;
  int precision = 0;
  int exponent_digits = 2;
  for (const Scalar number : finite) {
    Decimal decimal = shortest(number);
    if (decimal.fraction_digits() > most_digits) {
      decimal = rounded(size_of(number), most_digits);
      decimal.trim_zeros();
    }
    precision = std::max(precision, decimal.fraction_digits());
    exponent_digits = std::abs(decimal.exponent) >= 100 ? 3 : exponent_digits;
  }
  std::vector<std::string> texts;
  for (const Scalar number : finite) {
    Decimal decimal = shortest(number);
    if (decimal.fraction_digits() != precision) {
      decimal = rounded(size_of(number), precision);
    }
    texts.push_back(sign_of(number) + scientific(decimal, true, exponent_digits));
  }
  return texts;
}

// All in one notation, and not yet padded on the left.
std::vector<std::string> unaligned_texts(std::span<const Scalar> numbers, double widest_ratio) {
  std::vector<Scalar> finite;
  std::ranges::copy_if(numbers, std::back_inserter(finite), is_finite_float);
  std::vector<std::string> finite_texts;
  if (!finite.empty()) {
    finite_texts =
        needs_exponents(finite, widest_ratio) ? scientific_texts(finite) : positional_texts(finite);
  }
  std::vector<std::string> texts;
  auto next_finite = finite_texts.begin();
  for (const Scalar number : numbers) {
    texts.push_back(is_finite_float(number) ? std::move(*next_finite++) : number_text(number));
  }
  return texts;
}

std::vector<std::string> right_aligned(std::vector<std::string> texts, std::size_t width) {
  for (const std::string& text : texts) {
    width = std::max(width, text.size());
  }
  for (std::string& text : texts) {
    text.insert(0, width - text.size(), ' ');
  }
  return texts;
}

std::string with_sign(const std::string& text) {
  return text.starts_with('-') ? text : "+" + text;
}

}  // namespace

std::string number_text(Scalar number) {
  if (!is_float(number.dtype())) {
    return to_string(number);
  }
  const double size = size_of(number);
  if (!std::isfinite(size)) {
    return std::isnan(size) ? "nan" : sign_of(number) + "inf";
  }
  const Decimal decimal = shortest(number);
  if (size != 0 && (size < least_positional || size >= positional_limit(number.dtype(), 1e16))) {
    return sign_of(number) + scientific(decimal, decimal.fraction_digits() > 0);
  }
  const std::string text = sign_of(number) + positional(decimal);
  return text.ends_with('.') ? text + "0" : text;
}

std::string complex_text(Scalar real, Scalar imaginary) {
  const auto part_text = [](Scalar part) {
    const std::string text = number_text(part);
    return text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0));
  };
  if (real.bits() == 0) {
    return part_text(imaginary) + "j";
  }
  return fmt::format("({}{}j)", part_text(real), with_sign(part_text(imaginary)));
}

std::vector<std::string> aligned_texts(std::span<const Scalar> numbers, double widest_ratio) {
  return right_aligned(unaligned_texts(numbers, widest_ratio),
                       numbers[0].dtype() == bool_ ? std::string_view("False").size() : 0);
}

std::vector<std::string> aligned_complex_texts(std::span<const Scalar> reals,
                                               std::span<const Scalar> imaginaries) {
  std::vector<std::string> tails = unaligned_texts(imaginaries, widest_positional_ratio);
  for (std::string& tail : tails) {
    tail = with_sign(tail.insert(tail.find_last_not_of(' ') + 1, "j"));
  }
  std::vector<std::string> texts = aligned_texts(reals);
  std::ranges::transform(texts, right_aligned(std::move(tails), 0), texts.begin(), std::plus{});
  return texts;
}

}  // namespace frit::io
