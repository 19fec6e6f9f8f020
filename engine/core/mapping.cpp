#include "engine/core/mapping.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <system_error>

#include "ir/error.hpp"

namespace frit::engine {
namespace {

constexpr int private_pages = MAP_PRIVATE | MAP_NORESERVE;

/// A place for one mapping. A signal handler searches these, so they take no lock, and are reused
/// but never freed.
struct Region {
  std::atomic<bool> is_taken = true;
  std::atomic<std::byte*> begin = nullptr;
  std::atomic<std::byte*> end = nullptr;  // set last and cleared first
  std::atomic<int> protection = PROT_READ;
  std::atomic<bool> has_lost_pages = false;
  std::string path;
  struct stat when_mapped{};
  Region* next = nullptr;

  bool holds(const void* address) const {
    // `begin` is read twice, in case the place went to another mapping in between.
    const std::byte* first = begin;
    return std::less_equal<>()(first, address) && std::less<>()(address, end.load()) &&
           first == begin;
  }

  /// Replacing or removing a file leaves the pages that are mapped as they were.
  bool has_been_rewritten() const {
    struct stat now{};
    return stat(path.c_str(), &now) == 0 && now.st_dev == when_mapped.st_dev &&
           now.st_ino == when_mapped.st_ino &&
           (now.st_size != when_mapped.st_size ||
            now.st_mtim.tv_sec != when_mapped.st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != when_mapped.st_mtim.tv_nsec);
  }
};

constinit std::atomic<Region*> regions = nullptr;

Region* region_holding(const void* address) {
  Region* region = regions;
  while (region != nullptr && !region->holds(address)) {
    region = region->next;
  }
  return region;
}

Region& take_region() {
  for (Region* region = regions; region != nullptr; region = region->next) {
    if (!region->is_taken.exchange(true)) {
      return *region;
    }
  }
  auto* fresh = new Region{.next = regions};
  while (!regions.compare_exchange_weak(fresh->next, fresh)) {
  }
  return *fresh;
}

void release(Region* region) {
  if (std::byte* end = region->end.exchange(nullptr)) {
    munmap(region->begin, end - region->begin);
    --mapped_files;
  }
  region->is_taken = false;
}

/// Puts zeros in place of the file, so that whatever was reading it can run to its end.
bool abandon(Region& region) {
  region.has_lost_pages = true;
  return mmap(region.begin, region.end - region.begin, region.protection,
              private_pages | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

struct sigaction hosts_action;

void on_bus_error(int number, siginfo_t* cause, void* context) {
  const bool is_fault = cause->si_code > 0;  // and not sent by a process
  if (Region* region = is_fault ? region_holding(cause->si_addr) : nullptr;
      region != nullptr && abandon(*region)) {
    return;
  }
  if (hosts_action.sa_handler == SIG_DFL || (hosts_action.sa_handler == SIG_IGN && is_fault)) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  } else if (hosts_action.sa_handler == SIG_IGN) {
    return;
  } else if ((hosts_action.sa_flags & SA_SIGINFO) != 0) {
    hosts_action.sa_sigaction(number, cause, context);
  } else {
    hosts_action.sa_handler(number);
  }
}

void catch_bus_errors() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGBUS, nullptr, &hosts_action);
    sigaction(SIGBUS, &action, nullptr);
  });
}

std::byte* map(int descriptor, std::size_t offset, std::size_t bytes, int protection, int flags) {
  void* first = mmap(nullptr, bytes, protection, flags, descriptor, static_cast<off_t>(offset));
  if (first == MAP_FAILED) {
    fail("its {} bytes cannot be mapped: {}", bytes, std::generic_category().message(errno));
  }
  return static_cast<std::byte*>(first);
}

}  // namespace

std::shared_ptr<const void> map_for_reading(int descriptor, std::size_t bytes,
                                            const std::string& path) {
  catch_bus_errors();
  const std::shared_ptr<Region> region(&take_region(), release);
  region->path = path;
  region->protection = PROT_READ;
  region->has_lost_pages = false;
  fstat(descriptor, &region->when_mapped);
  region->begin = map(descriptor, 0, bytes, PROT_READ, private_pages);
  region->end = region->begin + bytes;
  ++mapped_files;
  return {region, region->begin.load()};
}

std::shared_ptr<void> map_for_writing(int descriptor, std::size_t offset, std::size_t bytes) {
  const std::size_t lead = offset % sysconf(_SC_PAGESIZE);
  std::byte* page =
      map(descriptor, offset - lead, lead + bytes, PROT_READ | PROT_WRITE, MAP_SHARED);
  return {page + lead, [=](void*) { munmap(page, lead + bytes); }};
}

void allow_writes(const void* address) {
  Region* region = region_holding(address);
  if (region == nullptr || (region->protection & PROT_WRITE) != 0) {
    return;
  }
  const std::size_t bytes = region->end - region->begin;
  if (mprotect(region->begin, bytes, PROT_READ | PROT_WRITE) != 0) {
    fail("cannot assign to a mapped file's array: the memory limit leaves no room for {} bytes",
         bytes);
  }
  region->protection = PROT_READ | PROT_WRITE;
}

void require_unchanged(const void* address) {
  const Region* region = region_holding(address);
  if (region != nullptr && (region->has_lost_pages || region->has_been_rewritten())) {
    fail(
        "'{}' was changed or lost after it was loaded; load it again, or without mapping "
        "(mmap_mode=None) to keep its values through a change",
        region->path);
  }
}

}  // namespace frit::engine
