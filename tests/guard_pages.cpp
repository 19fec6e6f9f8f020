#include "guard_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "ir/graph.hpp"
#include "runtime/buffer.hpp"
#include "runtime/buffer_source.hpp"

namespace frit::testing {
namespace {

class TestSource final : public runtime::BufferSource {
public:
  static TestSource& instance() {
    static auto* const source = new TestSource;
    runtime::buffer_source = source;
    return *source;
  }

  std::atomic<std::optional<GuardPages::Side>> side;
  std::atomic<std::int64_t> successes_left = -1;

  void* take(std::int64_t bytes) override {
    if (successes_left-- == 0) {
      throw runtime::OutOfMemory(bytes);
    }
    const std::optional<GuardPages::Side> guarded = side;
    if (!guarded) {
      return nullptr;
    }
    // Wide enough for a read that is some rows off.
    const std::int64_t guard = std::int64_t{64} * getpagesize();
    const std::int64_t usable = ir::round_up(bytes, getpagesize());
    const auto length = static_cast<std::size_t>(usable + 2 * guard);
    void* mapped = mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    auto* first = static_cast<std::byte*>(mapped);
    if (mapped == MAP_FAILED || mprotect(first + guard, usable, PROT_READ | PROT_WRITE) != 0) {
      throw runtime::OutOfMemory(bytes);
    }
    void* block = first + guard + (guarded == GuardPages::Side::after ? usable - bytes : 0);
    const std::scoped_lock lock(mutex_);
    mappings_[block] = {first, length};
    ++live_;
    return block;
  }

  bool give_back(void* block) noexcept override {
    if (live_ == 0) {
      return false;
    }
    const std::scoped_lock lock(mutex_);
    const auto entry = mappings_.extract(block);
    if (entry) {
      munmap(entry.mapped().data(), entry.mapped().size());
      --live_;
    }
    return !entry.empty();
  }

private:
  std::mutex mutex_;
  std::map<void*, std::span<std::byte>> mappings_;
  std::atomic<std::int64_t> live_ = 0;
};

}  // namespace

GuardPages::GuardPages(Side side) {
  TestSource::instance().side = side;
}

GuardPages::~GuardPages() {
  TestSource::instance().side = std::nullopt;
}

FailingAllocation::FailingAllocation(std::int64_t successes) {
  TestSource::instance().successes_left = successes;
}

FailingAllocation::~FailingAllocation() {
  TestSource::instance().successes_left = -1;
}

bool FailingAllocation::has_happened() const {
  return TestSource::instance().successes_left < 0;
}

}  // namespace frit::testing
