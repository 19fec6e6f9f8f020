#pragma once

#include <cstdint>

#include <frit/form.hpp>
#include <frit/tensor.hpp>

namespace frit::engine {

/// A tensor that has no elements, and stands for an argument of a function that is traced.
Tensor placeholder(const Form& form);

/// Marks the cells that a function makes while it is traced.
class Tracing {
public:
  Tracing();
  Tracing(const Tracing&) = delete;
  ~Tracing();

  /// Whether the function has asked for the elements of a traced value.
  bool needed_values() const { return needed_values_; }

  /// Whether it has used elements that were there before it, and that may be others next time.
  bool used_outside_values() const { return used_outside_values_; }

  /// Of the innermost on this thread, or 0.
  static std::uint64_t current_number() { return innermost != nullptr ? innermost->number_ : 0; }
  /// Of memory that belongs to the trace with this number, or with 0 to none.
  static void note_use(std::uint64_t made_in);
  /// Throws the error for a request for traced elements.
  [[noreturn]] static void refuse_reading();
  /// A traced graph is never evaluated on the way, so this is where its growth meets the thread's
  /// watch and memory limit.
  static void admit_cell();

private:
  static inline constinit thread_local Tracing* innermost = nullptr;

  Tracing* outer_;
  std::uint64_t number_;
  std::int64_t cells_ = 0;
  bool needed_values_ = false;
  bool used_outside_values_ = false;
};

}  // namespace frit::engine
