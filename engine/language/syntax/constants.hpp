#pragma once

#include "engine/language/syntax/tree.hpp"

namespace frit::language {

/// Works out once, before the program runs, a key or an argument that is written with nothing but
/// literals: `-1`, `1:-1`, and tuples of such. Anything that could fail is left for the run.
void fold_constants(syntax::Expression& expression);

}  // namespace frit::language
