#pragma once

// Not part of <frit/frit.hpp>, since it needs {fmt}.

#include <fmt/format.h>

#include <frit/io.hpp>

/// `fmt::format("{}", x)` gives `to_string(x)`.
template <>
struct fmt::formatter<frit::Tensor> : fmt::formatter<fmt::string_view> {
  /// A string's precision would cut the text short, where a number's is expected.
  constexpr auto parse(fmt::format_parse_context& context) {
    if (context.begin() != context.end() && *context.begin() != '}') {
      throw fmt::format_error("a tensor takes no format specification");
    }
    return context.begin();
  }

  template <class Context>
  auto format(const frit::Tensor& x, Context& context) const {
    return fmt::formatter<fmt::string_view>::format(frit::to_string(x), context);
  }
};
