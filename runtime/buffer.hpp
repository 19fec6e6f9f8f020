#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <utility>

namespace frit::runtime {

class OutOfMemory : public std::bad_alloc {
public:
  explicit OutOfMemory(std::int64_t bytes)
      : message_("cannot allocate " + std::to_string(bytes) + " bytes") {}
  const char* what() const noexcept override { return message_.c_str(); }

private:
  std::string message_;
};

/// Uninitialized memory. Large blocks sit on huge pages and are recycled, since faulting fresh
/// pages in takes longer than most kernels take to fill them.
class Buffer {
public:
  static constexpr std::size_t alignment = 64;

  Buffer() = default;
  explicit Buffer(std::int64_t bytes);
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() {
    if (block_ != nullptr) {
      release();
    }
  }

  std::byte* data() const { return data_; }
  std::int64_t size() const { return size_; }

private:
  void swap(Buffer& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }
  void release() noexcept;

  void* block_ = nullptr;
  std::byte* data_ = nullptr;
  std::int64_t size_ = 0;
};

}  // namespace frit::runtime
