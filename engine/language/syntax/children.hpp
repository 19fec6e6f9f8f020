#pragma once

#include <functional>

#include "engine/language/syntax/tree.hpp"

namespace frit::language::syntax {

/// Each level of a walk over the tree calls this, which throws before the thread's stack runs out.
void require_stack();

/// Calls `visit` for each expression directly inside this one, in the order of the text. It passes
/// over lambdas and comprehensions, which have scopes of their own.
void for_each_child(Expression& parent, const std::function<void(Expression&)>& visit);

}  // namespace frit::language::syntax
