#pragma once

#include "codegen/arguments.hpp"
#include "codegen/shuffles.hpp"

namespace frit::codegen {

/// How far a loop has come.
struct Counter {
  Value position;
  Value begin;
  Value block_end;
};

/// What several expressions of one step share.
struct Shared {
  std::map<std::pair<int, int>, Records> records;  // by stream and part
  std::map<int, Neighbours> neighbours;
  std::map<int, Tuple> scanned;  // by fold
};

/// Emits a nest's expressions, and holds the latest value of each. One that is the same in every
/// lane stays a scalar.
class Expressions {
public:
  Expressions(const ir::Nest& nest, Arguments& arguments, Builder& builder)
      : values(nest.expressions.size()),
        accumulators(nest.folds.size()),
        counters(nest.extents.size()),
        nest_(nest),
        arguments_(arguments),
        builder_(builder) {}

  Tuple values;                     ///< by expression
  std::vector<Tuple> accumulators;  ///< by fold, as far as it has come
  std::vector<Counter> counters;    ///< by variable

  Value emit_expression(const ir::Expression& expression, const Scope& scope, Shared& shared);
  /// The expression in every lane. A uniform one is broadcast where it was computed, not in a loop.
  Value widened(ir::ExpressionId id, Width width);
  Tuple values_of(const ir::Fold& fold, const Scope& scope);
  Tuple values_in_range(const ir::Fold& fold, const Scope& scope);
  /// `masked` in the lanes that are past the end of the variable's range.
  static Tuple within_range(Tuple tuple, const Tuple& masked, ir::VariableId variable,
                            const Scope& scope);

private:
  Value emit_load(ir::Address address, const Scope& scope, Shared& shared);
  Value emit_index(ir::Address address, DType dtype, const Scope& scope);
  Value emit_operation_of(const ir::Expression& expression, const Scope& scope);
  void report(ir::Fault fault, const Value& failed, const Tuple& operands);
  /// A gather or a scatter. An offset that all lanes share only moves the place.
  Value emit_indirect(const ir::Expression& expression, const Scope& scope);
  Tuple emit_scan_step(int id, const Scope& scope);

  const ir::Nest& nest_;
  Arguments& arguments_;
  Builder& builder_;
  std::map<std::pair<llvm::Value*, int>, llvm::Value*> broadcasts_;
};

}  // namespace frit::codegen
