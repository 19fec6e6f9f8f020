#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/language/values/value.hpp"

namespace frit::language {

/// The parameters of a function, be it the program's or the library's.
struct Signature {
  std::string function;
  std::vector<std::string> parameters;
  std::size_t positional = 0;       ///< how many may be given by position
  bool is_variadic = false;         ///< whether the next one is `*rest`
  bool takes_any_keyword = false;   ///< whether the last one is `**named`
  std::size_t positional_only = 0;  ///< how many stand before a `/`
};

struct Arguments {
  Values positional;
  std::vector<std::pair<std::string_view, Value>> keywords;
};

/// One value for each parameter, by Python's rules. `defaults` is unbound where there is none.
Values match(const Signature& signature, const Values& defaults, Arguments arguments);

/// As it would be written after `def`.
std::string to_string(const Signature& signature, const Values& defaults);

}  // namespace frit::language
