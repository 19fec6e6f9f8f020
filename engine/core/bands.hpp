#pragma once

#include <optional>
#include <vector>

#include "ir/program.hpp"
#include "runtime/buffer.hpp"

namespace frit::engine {

/// The bytes of a temporary that a thread holds. They slide along a buffer with room to spare, and
/// move back to its start when they reach its end.
class Window {
public:
  /// Keeps what it holds of these bytes, and returns the address that byte 0 would have.
  std::uint64_t move_to(ir::Span bytes);
  void forget() { held_ = {0, -1}; }
  std::int64_t bytes() const { return buffer_.size(); }

private:
  /// Empty if the present buffer will do. Room to spare is not worth failing for.
  runtime::Buffer larger_for(std::int64_t least) const;

  runtime::Buffer buffer_;
  std::int64_t first_ = 0;  // the byte at the buffer's start
  ir::Span held_{0, -1};
};

/// How far one thread has come with a launch that others feed, and its windows.
class Bands {
public:
  /// Turns to the launch, unless it is on it already.
  void start(const ir::Program& program, int launch, const std::uint64_t* frame);
  /// The same, with windows that are large enough for any band. Each has room to spare beyond what
  /// the first, a middle and the last band need of it.
  void reserve(const ir::Program& program, int launch, const std::uint64_t* frame);
  /// Works back from these steps of the launch to those that each feeder has yet to run, and moves
  /// the windows to suit.
  void advance(const ir::Program& program, const ir::Launch& launch, ir::StepRange steps);

  /// Leaves the launch, and keeps the memory of the windows.
  void stop() { launch_.reset(); }

  std::int64_t bytes() const;
  ir::StepRange fresh(int feeder) const { return fresh_[feeder]; }
  /// The run's frame, with this thread's windows in it.
  std::uint64_t* frame() { return frame_.data(); }

private:
  void reset(const ir::Program& program, const std::uint64_t* frame);
  void need(const ir::Program& program, const ir::Launch& launch, bool stored, ir::StepRange steps);
  ir::StepRange steps_wanted(const ir::Program& program, const ir::Launch& feeder) const;

  std::optional<int> launch_;
  std::vector<std::uint64_t> frame_;
  std::vector<ir::StepRange> filled_;  // by launch, the steps whose results the windows hold
  std::vector<ir::StepRange> fresh_;   // and those among them that have yet to run
  std::vector<std::optional<ir::Span>> needed_;  // by temporary
  std::vector<Window> windows_;
};

}  // namespace frit::engine
