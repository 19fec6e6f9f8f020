#pragma once

#include "ir/expansion.hpp"
#include "ir/machine.hpp"
#include "ir/schedule.hpp"

namespace frit::ir {

/// Elements this close together are loaded as whole vectors and shuffled, not fetched one by one.
inline constexpr std::int64_t widest_shuffled_stride = 16;

/// The loop that is on vectors.
struct Vector {
  VariableId variable = Variables::task;
  int lanes = 1;
  bool keeps_inner_vectors = true;  // loops inside it that are on vectors stay so
};

/// Counts the instructions that a schedule runs, with the paces that its loops have so far.
class Costs {
public:
  /// `nominal` counts ignore the extents that the code does not know, as choices about it must.
  enum class Extents : std::uint8_t { nominal, real };

  Costs(const Dataflow& flow, const Schedule& schedule, Specialization specialization,
        const Machine& machine, Extents extents)
      : flow_(flow),
        schedule_(schedule),
        specialization_(specialization),
        machine_(machine),
        extents_(extents) {}

  double cost(const Step& step, Vector vector) const;
  double cost(const Loop& loop, Vector vector, bool is_one_of_several_rows = false) const;
  double code_size(const std::vector<Step>& steps) const;
  /// The elements from one lane's to the next's, or else a stride too long to be of use.
  std::int64_t lane_stride(const Step& step, VariableId variable) const;
  bool is_short_row(const Variable& variable) const;

private:
  double steps_of(const Loop& loop, int lanes) const;
  int registers(DType dtype, int lanes) const;
  /// The location that a step touches, if any.
  const Location* accessed(const Step& step) const;
  int widest_bytes(const Expression& expression) const;
  /// The stores that move with this one, itself included.
  std::int64_t stores_beside(const Step& step) const;
  /// The loads that move with this one and lie near it, itself included: one row of a tile.
  std::int64_t loads_beside(const Step& step) const;
  double access_cost(const Step& step, Vector vector) const;

  const Dataflow& flow_;
  const Schedule& schedule_;
  Specialization specialization_;
  const Machine& machine_;
  Extents extents_;
};

}  // namespace frit::ir
