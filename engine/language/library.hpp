#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/language/binding.hpp"
#include "engine/language/values/function.hpp"
#include "engine/language/values/value.hpp"

namespace frit::language {

inline constexpr std::string_view python_prefix = "builtins.";

/// A row's name as a program writes it.
constexpr std::string_view without_python_prefix(std::string_view name) {
  return name.substr(name.starts_with(python_prefix) ? python_prefix.size() : 0);
}

/// How a function is reached, beside its name.
enum class Role : std::uint8_t {
  plain,
  attribute,       ///< named `type.name`, and called as soon as `x.name` is written
  also_method,     ///< `f(x, ...)` may be written `x.f(...)` for an array
  also_attribute,  ///< `f(x)` may be written `x.f` for an array
};

/// One row of the library's tables.
///
/// A plain name is NumPy's, and works bare or after `np.`. `builtins.name` works only bare, and
/// comes first. `type.name` is a method of that type. Any other prefix is that of a `Module`
/// constant (`math.exp`) or of another function (`maximum.accumulate`).
///
/// If there is a parameter `out` and the binding takes one argument fewer, the binding does not see
/// it, and its result is written there. Nor does it see a last parameter `device`.
struct Row {
  std::string_view name;
  std::string_view parameters;  ///< as after `def`, with constants for defaults
  std::string_view summary;
  Binding binding;
  Role role = Role::plain;
};

/// What one table adds to the library.
struct Topic {
  std::string_view title;
  std::vector<std::string> names;
};

/// Every name that a program can use without defining it. It does not change once it is built.
class Library {
public:
  using Filter = bool (*)(std::string_view topic, std::string_view name);

  static const Library& instance();
  /// Those entries of `instance()` that pass a test.
  Library(std::string_view title, Filter is_kept);
  Library(const Library&) = delete;

  void add(std::initializer_list<Row> rows);
  void add_constant(std::string_view name, Value value);
  void add_alias(std::string_view name, std::string_view original);

  /// By its full name; null if there is none.
  const Value* find(std::string_view name) const;
  /// What a name means without a prefix; null if nothing.
  const Value* find_bare(const std::string& name) const;
  /// The names directly under a prefix such as "" or "math.", without it, in order.
  std::vector<std::string_view> members(std::string_view prefix) const;
  std::vector<std::string_view> bare_names() const;
  /// What errors call it.
  std::string_view title() const { return title_; }
  const std::vector<Topic>& topics() const { return topics_; }

private:
  Library();

  std::string_view title_ = "frit";
  std::map<std::string, Value, std::less<>> entries_;
  std::unordered_map<std::string_view, const Value*> index_;  // of the entries, to find one quickly
  std::vector<Topic> topics_;
};

// The tables, one for each file in functions/.
void add_array_api(Library& library);
void add_complex(Library& library);
void add_creation(Library& library);
void add_dicts(Library& library);
void add_dtypes(Library& library);
void add_elementwise(Library& library);
void add_files(Library& library);
void add_folds(Library& library);
void add_help(Library& library);
void add_indexing(Library& library);
void add_joining(Library& library);
void add_math(Library& library);
void add_methods(Library& library);
void add_numeric(Library& library);
void add_order(Library& library);
void add_plots(Library& library);
void add_products(Library& library);
void add_python(Library& library);
void add_quantized(Library& library);
void add_random(Library& library);
void add_reductions(Library& library);
void add_scans(Library& library);
void add_statistics(Library& library);
void add_strings(Library& library);
void add_tables(Library& library);
void add_tools(Library& library);
void add_views(Library& library);
void add_vision(Library& library);

}  // namespace frit::language
