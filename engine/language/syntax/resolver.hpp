#pragma once

#include "engine/language/syntax/globals.hpp"
#include "engine/language/syntax/tree.hpp"

namespace frit::language {

/// Gives every name in the program a slot, by Python's rules of scope, so that running it looks
/// nothing up by name.
void resolve(syntax::Definition& program, Globals& globals);

}  // namespace frit::language
