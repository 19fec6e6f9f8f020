#include "engine/language/syntax/tree.hpp"

namespace frit::language::syntax {

void DeleteExpression::operator()(Expression* expression) const {
  static thread_local std::vector<Expression*>* backlog = nullptr;
  if (backlog != nullptr) {
    backlog->push_back(expression);
    return;
  }
  std::vector<Expression*> waiting;
  backlog = &waiting;
  delete expression;
  while (!waiting.empty()) {
    Expression* next = waiting.back();
    waiting.pop_back();
    delete next;
  }
  backlog = nullptr;
}

}  // namespace frit::language::syntax
