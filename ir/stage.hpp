#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ir/vectorize.hpp"

namespace frit::ir {

/// A call of a routine on buffers, or on numbers in the frame.
struct Call {
  struct Operand {
    int slot = 0;
    bool is_number = false;
    DType dtype = float64;
    std::int64_t offset = 0;
    Dims strides;
  };

  const Routine* routine = nullptr;
  Shape shape;
  std::vector<Operand> operands;
  int result_slot = 0;
};

inline constexpr std::int64_t enough_steps = 16;  ///< to share a loop out evenly

/// Steps of a loop, from `begin` up to but not including `end`.
struct StepRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  bool is_empty() const { return end <= begin; }
};

/// The loop of a stage that runs a range at a time. Without one, the whole stage is one step.
struct Division {
  std::optional<int> loop;
  std::int64_t steps = 1;
  std::int64_t grain = 1;  ///< ranges are best cut at multiples of this
  /// A short loop around it, such as one over an image's channels, that runs one step at a time.
  /// The steps of all its layers are numbered end to end.
  std::optional<int> layer_loop;
  std::int64_t layers = 1;

  std::int64_t layer_steps() const { return steps / layers; }
};

/// One loop nest with its schedule, or else one call.
struct Stage {
  std::optional<Call> call;
  Dataflow flow;
  Schedule schedule;
  Estimate estimate;
  Division division;
  /// It completes an earlier stage, as part of its kernel: it merges partial results, or fills
  /// edges.
  bool finishes_kernel = false;
  bool writes = false;  ///< it stores into the destination of a write
  /// It can fail, or reads what a write changes, so it must be over before any write begins.
  bool precedes_writes = false;
};

/// The outermost loop that stores, or one inside it if that is short.
Division choose_division(const Stage& stage, Specialization specialization);
/// The same loops, with the extents that they have in this stage.
Division count_steps(Division division, const Stage& stage);

/// The elements of one buffer that each step of the divided loop loads or stores.
struct Footprint {
  int slot = 0;
  DType dtype = float64;
  bool is_stored = false;
  bool is_indirect = false;  ///< at computed offsets, of which the span says nothing
  Span first;                ///< at step 0
  std::int64_t stride = 0;
  std::int64_t layer_stride = 0;

  // These two need strides that are not negative.
  Span over(StepRange steps, const Division& division) const;
  /// The steps that touch the span.
  StepRange touching(Span span, const Division& division) const;
};

std::vector<Footprint> footprints(const Stage& stage);

/// By slot, about how much memory passes through the cache.
std::map<int, double> bytes_touched(const Dataflow& flow);

}  // namespace frit::ir
