#include "completion.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <optional>

namespace frit::command {
namespace {

/// Where the quote is that opens a string which the line does not close.
std::optional<std::size_t> open_quote(std::string_view line) {
  std::optional<std::size_t> opener;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\\') {
      ++at;
    } else if (opener && line[at] == line[*opener]) {
      opener.reset();
    } else if (!opener && (line[at] == '"' || line[at] == '\'')) {
      opener = at;
    }
  }
  return opener;
}

/// Such as `np.random.no`.
std::string_view last_dotted_name(std::string_view line) {
  const auto is_part = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c >= 0x80;
  };
  return {std::find_if_not(line.rbegin(), line.rend(), is_part).base(), line.end()};
}

/// Those that start as typed. Hidden ones are offered only once their mark has been typed.
Completion among(std::vector<std::string> names, std::string_view typed, char hidden_mark) {
  std::erase_if(names, [&](const std::string& name) {
    return !name.starts_with(typed) || (typed.empty() && name.starts_with(hidden_mark)) ||
           std::ranges::any_of(name, [](unsigned char byte) { return byte < ' '; });
  });
  std::ranges::sort(names);
  return {typed.size(), std::move(names)};
}

Completion complete_path(std::string_view path) {
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  std::vector<std::string> names;
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, ignored), end;
       entry != end; entry.increment(ignored)) {
    names.push_back(entry->path().filename().string() + (entry->is_directory(ignored) ? "/" : ""));
  }
  return among(std::move(names), path.substr(folder.size()), '.');
}

Completion complete_name(const Interpreter& interpreter, std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) {
    return among(interpreter.names_in(""), name, '_');
  }
  // What `f(x).` gives cannot be known without calling f, and is most often an array.
  return among(interpreter.names_in(name.starts_with('.') ? "ndarray" : name.substr(0, dot)),
               name.substr(dot + 1), '_');
}

}  // namespace

Completion complete(const Interpreter& interpreter, std::string_view line) {
  const std::optional<std::size_t> quote = open_quote(line);
  if (!quote) {
    return complete_name(interpreter, last_dotted_name(line));
  }
  const std::string_view before = line.substr(0, *quote);
  const std::string_view text = line.substr(*quote + 1);
  if (before.ends_with('f') && text.rfind('{') + 1 > text.rfind('}') + 1) {
    return complete(interpreter, text.substr(text.rfind('{')));
  }
  if (before.ends_with('[')) {
    const std::string_view container = last_dotted_name(before.substr(0, before.size() - 1));
    if (!container.empty()) {
      return among(interpreter.keys_in(container), text, '\0');
    }
  }
  return complete_path(text);
}

}  // namespace frit::command
