#include "engine/language/syntax/tree.hpp"

#include "runtime/in_turn.hpp"

namespace frit::language::syntax {

void DeleteExpression::operator()(Expression* expression) const {
  runtime::release_in_turn(std::unique_ptr<Expression>(expression));
}

}  // namespace frit::language::syntax
