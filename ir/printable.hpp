#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <string_view>

// Text that came from a file, on its way to a table or a message.
namespace frit {

/// With control characters spelled out, so that no terminal obeys them.
inline std::string printable(std::string_view text) {
  std::string result;
  for (const unsigned char byte : text) {
    if (byte == '\n') {
      result += "\\n";
    } else if (byte < ' ' || byte == '\x7f') {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += static_cast<char>(byte);
    }
  }
  return result;
}

/// The columns of a terminal that printable text takes. fmt knows which characters take two.
inline std::size_t display_width(std::string_view text) {
  const std::size_t padding = fmt::format("{:<{}}", text, text.size()).size() - text.size();
  return text.size() - padding;
}

/// The first few names, in quotes.
template <class Names>
std::string listed(const Names& names) {
  constexpr int most_listed = 20;
  std::string text;
  for (int count = 0; const std::string& name : names) {
    if (++count > most_listed) {
      return text + ", ...";
    }
    text += fmt::format("{}'{}'", text.empty() ? "" : ", ", printable(name));
  }
  return text.empty() ? "none" : text;
}

}  // namespace frit
