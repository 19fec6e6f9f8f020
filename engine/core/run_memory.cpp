#include "engine/core/run_memory.hpp"

#include "runtime/per_thread.hpp"

namespace frit::engine {
namespace {

constexpr std::int64_t most_kept_bytes = 4 << 20;

/// It takes no lock, and so serves the smallest calls.
struct SmallScratch : runtime::Buffer {};

}  // namespace

void* RunMemory::scratch(std::int64_t bytes) {
  if (bytes == 0) {
    return nullptr;
  }
  runtime::Buffer& buffer =
      bytes <= most_kept_bytes ? runtime::per_thread<SmallScratch>() : own_share().large_scratch;
  if (buffer.size() < bytes) {
    buffer = runtime::Buffer(bytes);
  }
  return buffer.data();
}

RunMemory::Share& RunMemory::own_share() {
  auto& shelf = runtime::per_thread<std::shared_ptr<Shelf>>();
  if (!shelf) {
    shelf = std::make_shared<Shelf>();
  }
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Share>& share = shares_[shelf];
  if (!share) {
    Share* kept = shelf->share.exchange(nullptr);
    share.reset(kept != nullptr ? kept : new Share);
    share->bands.stop();
  }
  return *share;
}

void RunMemory::give_back() noexcept {
  for (auto& [shelf, share] : shares_) {
    if (share && share->large_scratch.size() + share->bands.bytes() <= most_kept_bytes) {
      share.reset(shelf->share.exchange(share.release()));
    }
  }
}

}  // namespace frit::engine
