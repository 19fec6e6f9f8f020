#include "engine/language/values/literals.hpp"

#include <charconv>
#include <cmath>

#include "engine/language/values/numbers.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

constexpr auto npos = std::string_view::npos;

struct Numeral {
  bool is_negative = false;
  std::string digits;
};

Numeral split_sign(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  std::string digits(text.substr(0, text.find_last_not_of(spaces) + 1));
  digits.erase(0, digits.find_first_not_of(spaces));
  const bool is_negative = digits.starts_with('-');
  digits.erase(0, is_negative || digits.starts_with('+') ? 1 : 0);
  std::erase(digits, '_');
  if (digits.empty() || digits.starts_with('-')) {
    fail("'{}' is not a number", text);
  }
  return {is_negative, digits};
}

// Whether a numeral that no double can hold is too large, and not too small.
bool is_huge(std::string_view digits) {
  const std::string_view significand = digits.substr(0, digits.find_first_of("eE"));
  const std::size_t point = std::min(significand.find('.'), significand.size());
  const double exponent =
      significand == digits ? 0 : parse_float(digits.substr(significand.size() + 1));
  return exponent + static_cast<double>(point) >
         static_cast<double>(significand.find_first_not_of("0."));
}

void append_utf8(std::string& text, std::uint32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const std::uint32_t marker = trailing == 0 ? 0 : 0xff80 >> trailing;
  text += static_cast<char>(marker | code >> (6 * trailing));
  for (int place = trailing - 1; place >= 0; --place) {
    text += static_cast<char>(0x80 | (code >> (6 * place) & 0x3f));
  }
}

// Appends what the text after a backslash stands for, and returns the bytes that it took.
std::size_t append_escape(std::string& text, std::string_view rest) {
  constexpr std::string_view letters = "abfnrtv\\'\"";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"";
  if (const std::size_t found = letters.find(rest[0]); found != npos) {
    text += meanings[found];
    return 1;
  }
  if (rest.starts_with('\n') || rest.starts_with("\r\n")) {
    return rest.find('\n') + 1;
  }
  std::uint32_t code = 0;
  if (const std::size_t found = std::string_view("xuU").find(rest[0]); found != npos) {
    const std::size_t count = std::size_t{2} << found;
    const std::string_view digits = rest.substr(1, count);
    const char* end = std::from_chars(digits.begin(), digits.end(), code, 16).ptr;
    if (static_cast<std::size_t>(end - digits.begin()) != count || code > 0x10ffff) {
      fail("\\{} must be followed by a character's code in {} hexadecimal digits", rest[0], count);
    }
    append_utf8(text, code);
    return count + 1;
  }
  const std::string_view octal = rest.substr(0, 3);
  const std::size_t taken =
      std::from_chars(octal.begin(), octal.end(), code, 8).ptr - octal.begin();
  append_utf8(text, taken > 0 ? code : '\\');
  return taken;
}

}  // namespace

Integer parse_integer(std::string_view text, int base) {
  const auto [is_negative, digits] = split_sign(text);
  Integer result = 0;
  for (const char& character : digits) {
    int digit = 0;
    if (std::from_chars(&character, &character + 1, digit, base).ec != std::errc{}) {
      fail("'{}' is not an integer in base {}", text, base);
    }
    result = checked_add(checked_multiply(result, base), digit);
  }
  return is_negative ? -result : result;
}

double parse_float(std::string_view text) {
  const auto [is_negative, digits] = split_sign(text);
  double result = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), result);
  if (end != digits.data() + digits.size()) {
    fail("'{}' is not a number", text);
  }
  if (error == std::errc::result_out_of_range) {
    result = is_huge(digits) ? HUGE_VAL : 0;
  }
  return is_negative ? -result : result;
}

Value number_literal(std::string_view token) {
  if (token.ends_with('j') || token.ends_with('J')) {
    return Complex{0, parse_float(token.substr(0, token.size() - 1))};
  }
  if (token.size() > 2 && token[0] == '0') {
    switch (token[1]) {
      case 'x':
      case 'X': return parse_integer(token.substr(2), 16);
      case 'o':
      case 'O': return parse_integer(token.substr(2), 8);
      case 'b':
      case 'B': return parse_integer(token.substr(2), 2);
      default: break;
    }
  }
  if (token.find_first_not_of("0123456789_") != npos) {
    return parse_float(token);
  }
  const Integer number = parse_integer(token);
  if (token[0] == '0' && number != 0) {
    fail("an integer may not start with 0; octal starts with 0o");
  }
  return number;
}

std::string character_with_code(Integer code) {
  if (code < 0 || code > 0x10ffff) {
    fail("no character has that code");
  }
  std::string text;
  append_utf8(text, code);
  return text;
}

StringToken split_string_token(std::string_view token) {
  const std::string_view prefix = token.substr(0, token.find_first_of("'\""));
  if (prefix.find_first_not_of("rRfF") != npos) {
    fail("frit has no {}-strings", prefix);
  }
  token.remove_prefix(prefix.size());
  const std::size_t quotes = token.size() >= 6 && token[1] == token[0] ? 3 : 1;
  return {token.substr(quotes, token.size() - 2 * quotes), prefix.find_first_of("rR") != npos,
          prefix.find_first_of("fF") != npos};
}

std::string string_text(std::string_view body, bool is_raw) {
  std::string text;
  for (std::size_t next = 0; next < body.size(); ++next) {
    if (body[next] == '\\' && !is_raw && next + 1 < body.size()) {
      next += append_escape(text, body.substr(next + 1));
    } else if (!body.substr(next).starts_with("\r\n")) {
      text += body[next];
    }
  }
  return text;
}

}  // namespace frit::language
