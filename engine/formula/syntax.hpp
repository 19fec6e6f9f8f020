#pragma once

#include <string>
#include <vector>

#include "engine/language/syntax/tree.hpp"

// What a formula's text may hold.
namespace frit::formula {

struct NameUse {
  std::string identifier;
  language::Span span;
};

/// The first use of each name, in the order of the text. Throws a `ProgramError` at anything that
/// could loop, recurse, or make a list or a string longer than the text.
std::vector<NameUse> check_syntax(const language::Source& source,
                                  language::syntax::Expression& expression);

}  // namespace frit::formula
