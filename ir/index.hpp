#pragma once

#include <bitset>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "ir/graph.hpp"

namespace frit::ir {

using VariableId = int;
inline constexpr int max_variables = 256;
using VariableSet = std::bitset<max_variables>;

/// A loop counter. It is identified by the loops around it and its extent, so sibling reductions,
/// and a reduction and the map after it, count with the same variable and share their values.
struct Variable {
  enum class Role : std::uint8_t {
    elements,
    blocks,         ///< steps through another variable's range, a cache-sized block at a time
    block_of_rows,  ///< counts through one block, inside loops over a partial's columns
    chunks,         ///< counts a partial's chunks
  };

  std::int64_t extent = 1;
  VariableSet around;
  Role role = Role::elements;
  /// Inside a loop over this variable, the count covers just the current block.
  std::optional<VariableId> block;
};

/// A scalar loop's block: short enough that a plain sum over it is as accurate as a pairwise one.
inline constexpr std::int64_t block_steps = 16;
/// On vectors too, a block that is summed has no more elements than this.
inline constexpr std::int64_t longest_summed_block = 4096;

class Variables {
public:
  /// The number of the running task. No loop counts it.
  static constexpr VariableId task = 0;

  VariableId find_or_add(const Variable& variable);
  VariableId blocks_of(VariableId variable);
  void resize(VariableId variable, std::int64_t extent) { variables_[variable].extent = extent; }

  const Variable& operator[](VariableId variable) const { return variables_[variable]; }
  int size() const { return static_cast<int>(variables_.size()); }

  /// These variables and all around them: the loops that something which uses them runs inside.
  VariableSet enclosing(VariableSet used) const;
  /// How often the inside of these loops runs.
  double trips(const VariableSet& loops) const;

private:
  std::vector<Variable> variables_{Variable{}};
};

/// `offset + Σ coefficient * variable`
struct Affine {
  struct Term {
    VariableId variable;
    std::int64_t coefficient;

    auto operator<=>(const Term&) const = default;
  };

  std::int64_t offset = 0;
  std::vector<Term> terms;  ///< by variable; no coefficient is 0

  static Affine of(VariableId variable) { return {0, {{variable, 1}}}; }

  void add(const Affine& other, std::int64_t scale = 1);
  std::int64_t coefficient(VariableId variable) const;
  VariableSet variables() const;
  Span span(const Variables& variables) const;

  auto operator<=>(const Affine&) const = default;
};

using Point = std::vector<Affine>;

/// The point of `shape` whose number in C order is `element`, unless that takes a division.
std::optional<Point> unravel(const Affine& element, const Shape& shape, const Variables& variables);

/// `offset + strides · point`
Affine ravel(const Point& point, const Dims& strides, std::int64_t offset = 0);

}  // namespace frit::ir
