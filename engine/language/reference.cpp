#include <fmt/ranges.h>

#include <frit/language.hpp>

#include "engine/language/library.hpp"

namespace frit {
namespace {

using namespace language;

constexpr std::string_view introduction = R"(# Reference

Every name in frit's language. `frit --reference` prints this page from the tables that `help` reads,
so change those and not the page.

Names work bare or after `np.`, but for Python's built-ins and frit's own tools, which work only bare.
`ndarray.f` is a method or attribute of arrays, as in `x.f`. Parameters after `*` are given by keyword.
The C++ functions of the same names are declared in `engine/frit/`.
)";

/// The text as a table's cell must have it.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char character : text) {
    result += special.find(character) != std::string_view::npos ? "\\" : "";
    result += character;
  }
  return result;
}

/// For each function's own name, the others that reach it.
using OtherNames = std::map<std::string, std::vector<std::string>>;

OtherNames other_names(const Library& library) {
  OtherNames others;
  for (const Topic& topic : library.topics()) {
    for (const std::string& name : topic.names) {
      const Builtin* function = library.find(name)->get<Builtin>();
      if (function != nullptr && function->path != name) {
        others[function->path].push_back(fmt::format("`{}`", without_python_prefix(name)));
      }
    }
  }
  return others;
}

std::string row_of(const Builtin& function, const std::vector<std::string>& others) {
  const std::string call = function.is_attribute ? function.signature.function
                                                 : to_string(function.signature, function.defaults);
  return fmt::format("| `{}` | {} | {}{}|\n", escaped(call, "|"), escaped(function.summary, "|*<"),
                     fmt::join(others, ", "), others.empty() ? "" : " ");
}

}  // namespace

std::string language_reference() {
  const Library& library = Library::instance();
  OtherNames others = other_names(library);
  std::string page(introduction);
  for (const Topic& topic : library.topics()) {
    std::string rows;
    std::vector<std::string_view> constants;
    for (const std::string& name : topic.names) {
      const Builtin* function = library.find(name)->get<Builtin>();
      if (function == nullptr) {
        constants.push_back(without_python_prefix(name));
      } else if (function->path == name) {
        rows += row_of(*function, others[name]);
      }
    }
    page += fmt::format("\n## {}\n", topic.title);
    if (!constants.empty()) {
      page += fmt::format("\n`{}`\n", fmt::join(constants, "`, `"));
    }
    if (!rows.empty()) {
      page += "\n| function | what it gives | also |\n|---|---|---|\n" + rows;
    }
  }
  return page;
}

}  // namespace frit
