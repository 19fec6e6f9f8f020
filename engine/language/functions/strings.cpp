#include <algorithm>

#include "engine/io/print_options.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/format_spec.hpp"
#include "engine/language/values/templates.hpp"
#include "ir/error.hpp"

// Formatting, and the methods of strings.
namespace frit::language {
namespace {

using Text = const std::string&;

constexpr auto npos = std::string::npos;
constexpr const char* spaces = " \t\n\r\f\v";

std::string join(Text separator, const Values& parts) {
  std::string text;
  for (const Value& part : parts) {
    text += (&part == parts.data() ? "" : separator) + to<std::string>(part);
    check_length(std::ssize(text));
  }
  return text;
}

Values split_at(Text text, Text separator) {
  if (separator.empty()) {
    fail("cannot search for an empty string");
  }
  Values parts;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t last = std::min(text.find(separator, first), text.size());
    parts.emplace_back(text.substr(first, last - first));
    first = last + separator.size();
  }
  return parts;
}

Value split(Text text, const std::optional<std::string>& separator) {
  if (separator) {
    return list_of(split_at(text, *separator));
  }
  Values words;
  for (std::size_t first = text.find_first_not_of(spaces); first != npos;) {
    const std::size_t last = text.find_first_of(spaces, first);
    words.emplace_back(text.substr(first, last - first));
    first = text.find_first_not_of(spaces, last);
  }
  return list_of(std::move(words));
}

std::string strip(std::string text) {
  text.erase(text.find_last_not_of(spaces) + 1);
  return text.erase(0, text.find_first_not_of(spaces));
}

void set_print_options(std::optional<int> precision, std::optional<double> threshold,
                       std::optional<int> edge_items, std::optional<int> line_width,
                       std::optional<bool> suppress) {
  const auto within = [](std::string_view name, int value, int least, int most) {
    if (value < least || value > most) {
      fail("set_printoptions: {} must be from {} to {}, not {}", name, least, most, value);
    }
    return value;
  };
  io::PrintOptions& options = io::print_options();
  options = {within("precision", precision.value_or(options.precision), 0, 1000),
             threshold ? Scalar(*threshold).as<std::int64_t>() : options.threshold,
             within("edgeitems", edge_items.value_or(options.edgeitems), 1, 1'000'000),
             within("linewidth", line_width.value_or(options.linewidth), 1, 1'000'000),
             suppress.value_or(options.suppress)};
}

}  // namespace

void add_strings(Library& library) {
  library.add({
      {"builtins.format", "value, spec=''", "the value as text, as in f'{value:spec}'",
       [](const Value& value, Text spec) { return formatted(value, spec); }},
      {"set_printoptions",
       "precision=None, threshold=None, edgeitems=None, linewidth=None, suppress=None",
       "changes how arrays are printed from now on", set_print_options},
      {"str.format", "text, /, *values, **named", "the text with a value in each pair of braces",
       [](Text text, const Values& values, const Value& named) {
         return fill_braces(text, values, *named.get<Dict>());
       }},
      {"str.join", "separator, strings", "the strings with the separator between them", join},
      {"str.split", "text, sep=None", "the parts between separators, or else the words", split},
      {"str.strip", "text", "the text without white space at its ends", strip},
      {"str.replace", "text, old, new", "the text with each old part replaced",
       [](Text text, Text old, Text replacement) {
         return join(replacement, split_at(text, old));
       }},
      {"str.startswith", "text, prefix", "whether the text starts so",
       [](Text text, Text prefix) { return text.starts_with(prefix); }},
      {"str.endswith", "text, suffix", "whether the text ends so",
       [](Text text, Text suffix) { return text.ends_with(suffix); }},
  });
}

}  // namespace frit::language
