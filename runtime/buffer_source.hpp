#pragma once

#include <atomic>
#include <cstdint>

namespace frit::runtime {

/// Another place for buffers to come from: tests put them beside guard pages, or refuse them.
class BufferSource {
public:
  /// Null leaves it to the usual allocator.
  virtual void* take(std::int64_t bytes) = 0;
  /// False if the block is not from here.
  virtual bool give_back(void* block) noexcept = 0;

protected:
  ~BufferSource() = default;
};

/// Once set, it must stay for as long as any of its buffers do.
inline constinit std::atomic<BufferSource*> buffer_source = nullptr;

}  // namespace frit::runtime
