#include "engine/core/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <map>
#include <mutex>
#include <system_error>

#include "ir/error.hpp"
#include "runtime/locks.hpp"

namespace frit::engine {
namespace {

/// The mappings that have not been written to.
struct ReadOnly {
  std::mutex& mutex = runtime::mutex_of(runtime::Lock::files);
  std::map<const std::byte*, std::size_t, std::greater<>> sizes;
  std::atomic<bool> has_any = false;

  void forget(const std::byte* first) {
    sizes.erase(first);
    has_any = !sizes.empty();
  }
};

ReadOnly& read_only() {
  static auto* const instance = new ReadOnly;  // outlives tensors in static storage
  return *instance;
}

std::byte* map(int descriptor, std::size_t offset, std::size_t bytes, int protection, int flags) {
  void* first = mmap(nullptr, bytes, protection, flags, descriptor, static_cast<off_t>(offset));
  if (first == MAP_FAILED) {
    fail("its {} bytes cannot be mapped: {}", bytes, std::generic_category().message(errno));
  }
  return static_cast<std::byte*>(first);
}

}  // namespace

std::shared_ptr<const void> map_for_reading(int descriptor, std::size_t bytes) {
  const auto unmap = [bytes](std::byte* first) {
    const std::scoped_lock lock(read_only().mutex);
    read_only().forget(first);
    munmap(first, bytes);
  };
  const std::shared_ptr<std::byte> mapping(
      map(descriptor, 0, bytes, PROT_READ, MAP_PRIVATE | MAP_NORESERVE), unmap);
  const std::scoped_lock lock(read_only().mutex);
  read_only().sizes.emplace(mapping.get(), bytes);
  read_only().has_any = true;
  return mapping;
}

void allow_writes(const void* address) {
  if (!read_only().has_any) {
    return;
  }
  const auto* wanted = static_cast<const std::byte*>(address);
  const std::scoped_lock lock(read_only().mutex);
  const auto found = read_only().sizes.lower_bound(wanted);
  if (found == read_only().sizes.end() || wanted >= found->first + found->second) {
    return;
  }
  const auto [first, bytes] = *found;
  if (mprotect(const_cast<std::byte*>(first), bytes, PROT_READ | PROT_WRITE) != 0) {
    fail("cannot assign to a mapped file's array: the memory limit leaves no room for {} bytes",
         bytes);
  }
  read_only().forget(first);
}

std::shared_ptr<void> map_for_writing(int descriptor, std::size_t offset, std::size_t bytes) {
  const std::size_t lead = offset % sysconf(_SC_PAGESIZE);
  std::byte* page =
      map(descriptor, offset - lead, lead + bytes, PROT_READ | PROT_WRITE, MAP_SHARED);
  return {page + lead, [=](void*) { munmap(page, lead + bytes); }};
}

}  // namespace frit::engine
