#include <algorithm>
#include <array>
#include <sstream>

#include <frit/table.hpp>

#include "engine/language/evaluator.hpp"
#include "engine/language/examples.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/iteration.hpp"
#include "engine/language/values/suggestion.hpp"
#include "engine/language/values/text.hpp"
#include "ir/error.hpp"

// What the language says about its functions and the program's variables.
namespace frit::language {
namespace {

constexpr std::size_t help_width = 80;

constexpr std::string_view overview =
    R"(frit runs Python with NumPy's names, which need no import.

  x = load("x.npy")   save("y.npy", y)    read and write files
  describe(x)                             count, NaNs, min, max, mean and std
  plot(y)   hist(x)   imshow(image)       draw, here or to file="..."
  who()                                   list the variables
  explain(y)   timeit(f)   threads(n)     see how y is computed, and how fast
  help(mean)   help(x)                    describe a function, or list methods
  help(np)                                list every function)";

std::string wrapped(const std::vector<std::string_view>& names) {
  std::string text;
  std::string line;
  for (const std::string_view name : names) {
    if (line.size() + name.size() >= help_width) {
      text += std::exchange(line, "") + "\n";
    }
    line += fmt::format("{}{}", line.empty() ? "" : " ", name);
  }
  return text + line;
}

/// The example and what it prints, which is found by running it.
std::string example_text(const Builtin& function) {
  const std::optional<Example> example = example_for(function.path);
  if (!example) {
    return "";
  }
  std::ostringstream output;
  if (example->can_run) {
    Interpreter(output).run(example->code, {.echo = true});
  }
  const std::string text = fmt::format("\n\n>>> {}\n{}", example->code, output.str());
  return text.substr(0, text.size() - 1);
}

std::string help_text(const Value& topic) {
  const Library& library = Library::instance();
  if (topic.is<None>()) {
    return std::string(overview);
  }
  if (const std::string* name = topic.get<std::string>()) {
    const Value* named = library.find_bare(name->substr(name->starts_with("np.") ? 3 : 0));
    if (named == nullptr) {
      fail("frit has no {}{}", *name, suggestion(*name, library.bare_names()));
    }
    return named->is<None>() || named->is<std::string>() ? repr(*named) : help_text(*named);
  }
  const Method* method = topic.get<Method>();
  if (const Builtin* function = method != nullptr ? method->function : topic.get<Builtin>()) {
    return fmt::format("{}\n    {}{}", to_string(function->signature, function->defaults),
                       function->summary, example_text(*function));
  }
  if (const Closure* closure = topic.get<Closure>()) {
    return to_string(closure->signature, closure->defaults);
  }
  if (const Module* module = topic.get<Module>()) {
    return module->name + " has:\n" + wrapped(library.members(module->prefix));
  }
  const auto members = library.members(fmt::format("{}.", topic.type_name()));
  return members.empty() ? repr(topic)
                         : fmt::format("{} has:\n{}", topic.type_name(), wrapped(members));
}

using Line = std::array<std::string, 4>;

std::string size_text(std::int64_t bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 999.5; ++unit) {
    size /= 1000;
  }
  return fmt::format("{:.3g} {}", size, units[unit]);
}

/// Nothing is computed for it.
Line line_for(const std::string& variable, const Value& value) {
  if (const Tensor* tensor = value.get<Tensor>()) {
    const bool is_known = tensor->is_evaluated();
    return {
        variable, std::string(name(tensor->dtype())), to_string(tensor->shape()),
        fmt::format("{}, {}", is_known ? "evaluated" : "lazy",
                    is_known && tensor->ndim() == 0 ? str(value) : size_text(tensor->nbytes()))};
  }
  if (const Table* table = value.get<Table>(); table != nullptr && !table->is_archive()) {
    return {variable, "table", to_string(Shape{table->row_count(), table->entries().size()}), ""};
  }
  const std::optional<std::int64_t> count = length(value);
  const Closure* closure = value.get<Closure>();
  return {variable, std::string(value.type_name()), count ? fmt::format("({},)", *count) : "",
          closure != nullptr        ? to_string(closure->signature, closure->defaults)
          : is_single_number(value) ? str(value)
                                    : ""};
}

void list_variables(Evaluator& evaluator) {
  std::vector<Line> lines;
  for (const Globals::Variable& variable : evaluator.globals().all()) {
    if (variable.is_visible() && variable.name != "_" && !variable.value.is<Module>() &&
        !variable.value.is<Builtin>()) {
      lines.push_back(line_for(variable.name, variable.value));
    }
  }
  if (lines.empty()) {
    evaluator.print("There are no variables.\n");
    return;
  }
  std::ranges::sort(lines);
  lines.insert(lines.begin(), {"name", "type", "shape", "state"});
  std::array<std::size_t, 3> widths{};
  for (const Line& line : lines) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], line[column].size());
    }
  }
  for (const Line& line : lines) {
    const std::string text = fmt::format("{:{}}  {:{}}  {:{}}  {}", line[0], widths[0], line[1],
                                         widths[1], line[2], widths[2], line[3]);
    evaluator.print(text.substr(0, text.find_last_not_of(' ') + 1) + "\n");
  }
}

}  // namespace

void add_help(Library& library) {
  library.add({
      {"builtins.help", "topic=None",
       "describes a function with an example, or lists what a module or a value has",
       [](Evaluator& evaluator, const Value& topic) { evaluator.print(help_text(topic) + "\n"); }},
      {"builtins.who", "",
       "lists the variables, with each array's dtype, shape and whether it is evaluated",
       list_variables},
  });
  library.add_alias("builtins.whos", "builtins.who");
}

}  // namespace frit::language
