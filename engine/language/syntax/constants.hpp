#pragma once

#include "engine/language/syntax/tree.hpp"

namespace frit::language {

/// Works out once, before the program runs, a subscript's key or those arguments of a call that are
/// written with nothing but literals: `-1`, `1:-1`, and tuples of such. Anything that could fail is
/// left for the run.
void fold_constant_operands(syntax::Expression& expression);

}  // namespace frit::language
