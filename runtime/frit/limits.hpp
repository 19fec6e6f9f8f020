#pragma once

#include <atomic>
#include <cstdint>
#include <new>
#include <stdexcept>

namespace frit {

namespace runtime {
struct Ledger;
}

/// For as long as it lives, the work that this thread asks of frit runs on at most `count` threads,
/// this one included. Results are the same at any count. Limits nest, and the lowest holds.
class ThreadLimit {
public:
  /// Throws `std::invalid_argument` if the count is below 1.
  explicit ThreadLimit(int count);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

private:
  int outer_;
};

/// An allocation that a `MemoryLimit` refused.
class OverMemoryLimit : public std::bad_alloc {
public:
  OverMemoryLimit(std::int64_t bytes, std::int64_t limit);
  const char* what() const noexcept override { return message_.what(); }

private:
  std::runtime_error message_;  // copied without allocating
};

/// For as long as it lives, the work that this thread asks of frit may allocate at most `bytes`
/// more than it frees, on whichever threads it runs. Limits nest, and each holds.
class MemoryLimit {
public:
  explicit MemoryLimit(std::int64_t bytes);
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit();

private:
  friend struct runtime::Ledger;

  std::int64_t most_;
  std::atomic<std::int64_t> used_ = 0;
  MemoryLimit* outer_;
};

}  // namespace frit
