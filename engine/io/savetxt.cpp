#include <fmt/printf.h>
#include <fmt/ranges.h>

#include <cmath>

#include <frit/elementwise.hpp>
#include <frit/io.hpp>
#include <frit/views.hpp>

#include "engine/io/file.hpp"
#include "engine/io/number_text.hpp"
#include "ir/float_mode.hpp"

namespace frit {
namespace {

constexpr std::size_t most_digits_in_width = 3;

/// One of printf's conversions, with the text before it.
struct Conversion {
  std::string before;
  std::string flags;  ///< from the % up to the letter
  char letter = 0;    ///< none for the text that ends a row

  std::string text_of(Scalar number) const {
    if (letter == 's' || letter == 'r') {
      return fmt::sprintf(flags + 's', io::number_text(number));
    }
    if (std::string_view("eEfFgG").find(letter) != std::string_view::npos) {
      const auto real = number.as<double>();
      return fmt::sprintf(flags + letter, std::isnan(real) ? std::abs(real) : real);  // no "-nan"
    }
    const char integer = letter == 'u' || letter == 'i' ? 'd' : letter;
    const bool is_too_large = is_float(number.dtype()) && !(std::abs(number.as<double>()) < 0x1p63);
    if (is_too_large || (integer != 'd' && number.as<double>() < 0)) {
      fail("{} cannot be written with {}{}", io::number_text(number), flags, letter);
    }
    number = is_float(number.dtype()) ? number.cast(int64) : number;
    return is_unsigned(number.dtype())
               ? fmt::sprintf(flags + (integer == 'd' ? 'u' : integer), number.as<std::uint64_t>())
               : fmt::sprintf(flags + integer, number.as<std::int64_t>());
  }
};

std::vector<Conversion> conversions_in(std::string_view format) {
  std::vector<Conversion> conversions(1);
  for (std::size_t next = 0; next < format.size(); ++next) {
    if (format[next] != '%' || format.substr(next).starts_with("%%")) {
      conversions.back().before += format[next];
      next += format[next] == '%' ? 1 : 0;
      continue;
    }
    const auto past_digits = [&](std::size_t first) {
      return std::min(format.find_first_not_of("0123456789", first), first + most_digits_in_width);
    };
    std::size_t end =
        past_digits(std::min(format.find_first_not_of("-+ #0", next + 1), format.size()));
    end = end < format.size() && format[end] == '.' ? past_digits(end + 1) : end;
    const std::size_t letter =
        format.find_first_of("hlL", end) == end ? end + 1 : end;  // as in %lf
    if (format.find_first_of("diuoxXeEfFgGsr", letter) != letter) {
      fail("'{}' is not a format for a number, as '%.3f' and '%d' are", format.substr(next, 12));
    }
    conversions.back().flags = format.substr(next, end - next);
    conversions.back().letter = format[letter];
    conversions.emplace_back();
    next = letter;
  }
  return conversions;
}

std::vector<Conversion> row_format(const Tensor& matrix, const SavetxtOptions& options) {
  std::vector<std::string> formats = options.formats;
  if (formats.empty()) {
    formats.emplace_back(is_float(matrix.dtype()) ? "%.18e" : "%d");
  }
  if (formats.size() == 1 && conversions_in(formats[0]).size() == 2) {
    formats.resize(matrix.shape(1), std::string(formats[0]));
  }
  std::vector<Conversion> row =
      conversions_in(fmt::format("{}", fmt::join(formats, options.delimiter)));
  if (std::ssize(row) - 1 != matrix.shape(1)) {
    fail("there are {} formats for {} columns", row.size() - 1, matrix.shape(1));
  }
  row.back().before += options.newline;
  return row;
}

std::string commented(const std::string& text, const SavetxtOptions& options) {
  std::string lines = options.comments;
  for (const char character : text) {
    lines += character == '\n' ? '\n' + options.comments : std::string(1, character);
  }
  return text.empty() ? "" : lines + options.newline;
}

}  // namespace

void savetxt(const std::string& path, const Tensor& x, const SavetxtOptions& options) {
  const ir::StandardFloats standard;
  io::naming_path("save", path, [&] {
    if (x.ndim() != 1 && x.ndim() != 2) {
      fail("savetxt writes a vector or a matrix, not shape {}", to_string(x.shape()));
    }
    if (path.ends_with(".gz") || path.ends_with(".bz2") || path.ends_with(".xz")) {
      fail("frit does not compress text; write to '-', and pipe that to a compressor");
    }
    const Tensor matrix = ascontiguousarray(x.ndim() == 1 ? expand_dims(x, 1) : x);
    if (is_complex(x.dtype())) {
      refuse_complex(x.dtype());
    }
    const std::vector<Conversion> row = row_format(matrix, options);
    const auto* next = static_cast<const std::byte*>(matrix.raw_data());

    io::OutputFile file(path);
    file.write(commented(options.header, options));
    for (std::int64_t line = 0; line < matrix.shape(0); ++line) {
      for (const Conversion& conversion : row) {
        file.write(conversion.before);
        if (conversion.letter != 0) {
          file.write(conversion.text_of(Scalar::read(x.dtype(), next)));
          next += itemsize(x.dtype());
        }
      }
    }
    file.write(commented(options.footer, options));
    file.commit();
  });
}

}  // namespace frit
