#pragma once

#include <cstdint>
#include <future>

namespace frit::testing {

/// While it lives, each new buffer has a page that cannot be touched right against one of its ends:
/// inputs, outputs, temporaries, windows and scratch alike. Sanitizers do not see compiled code.
class GuardPages {
public:
  enum class Side : std::uint8_t { before, after };

  explicit GuardPages(Side side);
  GuardPages(const GuardPages&) = delete;
  ~GuardPages();
};

/// While it lives, the allocation of a buffer fails once, after this many have succeeded.
class FailingAllocation {
public:
  explicit FailingAllocation(std::int64_t successes);
  FailingAllocation(const FailingAllocation&) = delete;
  ~FailingAllocation();

  bool has_happened() const;
};

/// A thread keeps the largest scratch and windows that it has needed. A new one has none.
template <class Work>
auto on_new_thread(const Work& work) {
  return std::async(std::launch::async, work).get();
}

}  // namespace frit::testing
