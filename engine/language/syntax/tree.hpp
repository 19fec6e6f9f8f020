#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <frit/op.hpp>

#include "engine/language/syntax/source.hpp"
#include "engine/language/values/function.hpp"
#include "engine/language/values/value.hpp"

// The syntax tree. Chains such as `a + b + c` and `elif` are lists and not nests, so that only
// nesting in the text makes a tree deep.
namespace frit::language::syntax {

struct Definition;
struct Expression;
struct Statement;

/// Takes a child's own children in turn and not by recursion, since each bracket can hold a level
/// of the tree for every kind of operator.
struct DeleteExpression {
  void operator()(Expression* expression) const;
};

using Child = std::unique_ptr<Expression, DeleteExpression>;
using Expressions = std::vector<Expression>;
using Block = std::vector<Statement>;

struct Constant {
  Value value;
};

struct Name {
  std::string identifier;
  bool is_global = false;  ///< set by `resolve`
  int slot = 0;            ///< among the globals or in the frame; set by `resolve`
};

struct Unary {
  Op op;
  Child operand;
};

struct Not {
  Child operand;
};

/// Operators applied from left to right.
struct Arithmetic {
  struct Step {
    std::optional<Op> op;  ///< none for `@`
    Span span;
    Child operand;
  };
  Child first;
  std::vector<Step> steps;
};

struct Comparison {
  enum class Test : std::uint8_t { order, membership, identity };
  struct Link {
    Test test;
    Op op;  ///< `not_equal` for `not in` and `is not`
    Span span;
    Child operand;
  };
  Child first;
  std::vector<Link> links;
};

/// A chain of `or`, which stops at a true operand, or of `and`, which stops at a false one.
struct ShortCircuit {
  bool stops_at;
  Expressions operands;
};

struct Conditional {
  Child condition;
  Child if_true;
  Child if_false;
};

/// A list or a tuple written out.
struct Display {
  bool is_tuple;
  Expressions items;
};

/// `{key: value, ...}`, as a list or a comprehension of pairs.
struct Mapping {
  Child pairs;
};

/// An f-string.
struct Formatted {
  struct Part {
    std::string text;
    Child value;  ///< follows the text; may be null
    char conversion = 0;
    Child spec;
  };
  std::vector<Part> parts;
};

/// `*items`, in a display, a call or the target of an assignment.
struct Starred {
  Child operand;
};

struct Comprehension {
  struct Clause {
    Child target;  ///< null for `if`
    Child operand;
  };
  bool is_generator;
  Child element;
  std::vector<Clause> clauses;
  std::vector<int> slots;  ///< of the targets; set by `resolve`
};

/// An omitted bound is the constant None.
struct Bounds {
  Child start;
  Child stop;
  Child step;
};

struct Subscript {
  Child container;
  Child key;
};

struct Attribute {
  Child object;
  std::string name;
};

struct Call {
  struct Keyword {
    std::string name;  ///< empty for `**dict`
    Child value;
  };
  Child callee;
  Expressions positional;
  std::vector<Keyword> keywords;
};

/// A lambda. `def` is the assignment of one to its name.
struct Function {
  std::shared_ptr<Definition> definition;
};

struct Expression {
  Span span;
  std::variant<Constant, Name, Unary, Not, Arithmetic, Comparison, ShortCircuit, Conditional,
               Display, Mapping, Formatted, Starred, Comprehension, Bounds, Subscript, Attribute,
               Call, Function>
      node;
};

/// An expression on its own is an assignment with no targets.
struct Assign {
  Expressions targets;
  Child value;
};

/// `target += value`.
struct Update {
  Child target;
  std::optional<Op> op;  ///< none for `@=`
  Child value;
};

struct Delete {
  Child target;
};

struct If {
  struct Branch {
    Child condition;  ///< null for `else`
    Block body;
  };
  std::vector<Branch> branches;
};

struct While {
  Child condition;
  Block body;
};

struct For {
  Child target;
  Child iterable;
  Block body;
};

/// Where control goes after a statement.
enum class Flow : std::uint8_t { onward, next_iteration, leave_loop, leave_function };

/// `pass`, `continue`, `break` or `return`.
struct Jump {
  Flow flow;
  Child result;  ///< null but for `return`
};

struct Assert {
  Child condition;
  Child message;  ///< may be null
};

struct Import {
  std::string path;  ///< of the module or of one of its members
  Child target;      ///< null for `from path import *`
};

/// `global` or `nonlocal`.
struct Declare {
  bool is_global;
  std::string identifier;
};

struct Statement {
  Span span;
  std::variant<Assign, Update, Delete, If, While, For, Jump, Assert, Import, Declare> node;
};

/// A function or a whole program. Parameters take the first slots of its frame.
struct Definition {
  struct Capture {
    int outer_slot;
    int slot;
  };
  std::shared_ptr<const Source> source;
  Signature signature;
  std::vector<Child> defaults;  ///< one per parameter; null where there is none
  Block body;
  int slot_count = 0;             ///< set by `resolve`
  std::vector<Capture> captures;  ///< set by `resolve`
};

}  // namespace frit::language::syntax
