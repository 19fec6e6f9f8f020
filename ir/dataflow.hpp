#pragma once

#include <functional>
#include <map>
#include <vector>

#include "ir/nest.hpp"

namespace frit::ir {

using Expressions = std::vector<ExpressionId>;

inline Expressions join(Expressions left, const Expressions& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// An element of the buffer whose address the frame holds at `slot`.
struct Location {
  int slot = 0;
  DType dtype = float64;
  Affine element;

  auto operator<=>(const Location&) const = default;
};

struct Store {
  int location = 0;
  ExpressionId value = 0;
  std::vector<VariableId> loops;  ///< around it, outermost first
};

/// What one loop nest computes, before it has loops: expressions that know which variables they
/// depend on. Equal ones are shared and constant ones folded as they are added.
class Dataflow {
public:
  Variables variables;
  std::vector<Expression> expressions;
  std::vector<VariableSet> uses;  ///< by expression
  std::vector<Location> locations;
  std::vector<Fold> folds;
  std::vector<Store> stores;
  std::int64_t chunk = 0;  ///< of the outermost loop, if a partial dictates it

  int locate(const Location& location);
  /// Whether the location is read by a load or a gather.
  bool is_loaded(int location) const;
  /// Whether the loop over the variable only maps: it has no blocks, and no fold goes around it.
  bool only_maps(VariableId variable) const;

  ExpressionId constant(Scalar value);
  /// A parameter, load or index. A load that changes as a loop runs has an operand that does.
  ExpressionId read(Expression::Kind kind, const Location& location, Expressions operands = {});
  ExpressionId gather(const Location& location, ExpressionId offset, int table_size);
  /// It happens at every step of the loops.
  ExpressionId scatter(const Location& location, Op op, Expressions operands,
                       const std::vector<VariableId>& loops);
  /// A `block_count` or `is_first`.
  ExpressionId ask_loop(Expression::Kind kind, DType dtype, VariableId variable);
  ExpressionId apply(Op op, DType dtype, Expressions operands, Fault fault = Fault::none);
  /// The accumulators after the loop, which runs inside the loop over `block` if there is one.
  Expressions fold(const Fold& fold, std::optional<VariableId> block = {});
  /// The accumulators after each step of the loop.
  Expressions scan(const Fold& fold);
  Expressions call(const Function& function, Expressions arguments);

  /// Gives the expression that takes the place of an operation, from its number in the original and
  /// what has taken the place of its operands.
  using Rule = std::function<ExpressionId(ExpressionId, Expressions)>;
  using Move = std::function<Location(Location)>;
  /// Adds all of a dataflow over the same variables, with its operations written by a rule.
  void add_copy(const Dataflow& original, const Rule& rule, const Move& move = std::identity());
  /// The same operations, with their locations moved.
  void add_moved(const Dataflow& original, const Move& move);

private:
  VariableSet uses_of(const Expressions& operands) const;
  Expressions accumulators(Expression::Kind kind, const Fold& fold, VariableSet used);
  ExpressionId intern(const Expression& expression, VariableSet used);

  std::map<Expression, ExpressionId> known_expressions_;
  std::map<Location, int> known_locations_;
  std::map<Fold, int> known_folds_;
};

}  // namespace frit::ir
