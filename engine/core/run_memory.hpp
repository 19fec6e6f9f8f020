#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "engine/core/bands.hpp"

namespace frit::engine {

/// What each thread needs for itself during one run of a program. Afterwards a thread keeps what is
/// small, since that is still in its cache for the next run, and the rest is freed.
class RunMemory {
public:
  RunMemory() = default;
  RunMemory(const RunMemory&) = delete;
  ~RunMemory() {
    if (!shares_.empty()) {
      give_back();
    }
  }

  // These are the calling thread's.
  void* scratch(std::int64_t bytes);
  Bands& bands() { return own_share().bands; }

private:
  struct Share {
    runtime::Buffer large_scratch;
    Bands bands;
  };

  /// Where a thread's share waits between runs. By the time that a run puts it there, the thread
  /// may be in another run, or gone.
  struct Shelf {
    std::atomic<Share*> share = nullptr;

    ~Shelf() { delete share.load(); }
  };

  Share& own_share();
  void give_back() noexcept;

  std::mutex mutex_;
  std::map<std::shared_ptr<Shelf>, std::unique_ptr<Share>> shares_;
};

}  // namespace frit::engine
