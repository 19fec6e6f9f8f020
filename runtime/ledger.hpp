#pragma once

#include <cstdint>
#include <utility>

#include <frit/limits.hpp>

// The side of the limits that the work sees.
namespace frit::runtime {

/// The lowest `ThreadLimit` over this thread, or the largest int.
int thread_limit();

/// Counts memory against each `MemoryLimit` over this thread.
struct Ledger {
  static inline constinit thread_local MemoryLimit* innermost = nullptr;

  /// Throws `OverMemoryLimit`, and then has counted nothing.
  static void charge(std::int64_t bytes) {
    if (innermost != nullptr) {
      charge_each(*innermost, bytes);
    }
  }
  static void refund(std::int64_t bytes) noexcept {
    for (MemoryLimit* limit = innermost; limit != nullptr; limit = limit->outer_) {
      limit->used_ -= bytes;
    }
  }
  /// For memory that is not a `Buffer`, and is held only for a while: throws if it would not fit.
  static void require_room(std::int64_t bytes) {
    charge(bytes);
    refund(bytes);
  }

private:
  static void charge_each(MemoryLimit& limit, std::int64_t bytes);
};

/// Puts this thread under another thread's memory limits, for as long as it lives.
class LimitedBy {
public:
  explicit LimitedBy(MemoryLimit* limit) : previous_(std::exchange(Ledger::innermost, limit)) {}
  LimitedBy(const LimitedBy&) = delete;
  ~LimitedBy() { Ledger::innermost = previous_; }

private:
  MemoryLimit* previous_;
};

}  // namespace frit::runtime
