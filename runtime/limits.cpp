#include <algorithm>
#include <limits>
#include <string>

#include <frit/limits.hpp>

#include "runtime/ledger.hpp"

namespace frit {
namespace {

thread_local int most_threads = std::numeric_limits<int>::max();

}  // namespace

ThreadLimit::ThreadLimit(int count) : outer_(most_threads) {
  if (count < 1) {
    throw std::invalid_argument("a thread limit must be 1 or more, not " + std::to_string(count));
  }
  most_threads = std::min(count, outer_);
}

ThreadLimit::~ThreadLimit() {
  most_threads = outer_;
}

OverMemoryLimit::OverMemoryLimit(std::int64_t bytes, std::int64_t limit)
    // NOLINTNEXTLINE(bugprone-throw-keyword-missing): it only holds the text
    : message_("cannot allocate " + std::to_string(bytes) + " bytes within the memory limit of " +
               std::to_string(limit)) {}

MemoryLimit::MemoryLimit(std::int64_t bytes)
    : most_(bytes), outer_(std::exchange(runtime::Ledger::innermost, this)) {}

MemoryLimit::~MemoryLimit() {
  runtime::Ledger::innermost = outer_;
}

namespace runtime {

int thread_limit() {
  return most_threads;
}

void Ledger::charge_each(MemoryLimit& limit, std::int64_t bytes) {
  if (limit.used_.fetch_add(bytes) + bytes > limit.most_) {
    limit.used_ -= bytes;
    throw OverMemoryLimit(bytes, limit.most_);
  }
  try {
    if (limit.outer_ != nullptr) {
      charge_each(*limit.outer_, bytes);
    }
  } catch (const OverMemoryLimit&) {
    limit.used_ -= bytes;
    throw;
  }
}

}  // namespace runtime
}  // namespace frit
