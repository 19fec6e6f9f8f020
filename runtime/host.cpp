#include "runtime/host.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <span>
#include <string>
#include <thread>
#include <vector>

namespace frit::runtime {
namespace {

/// The folders of this process's control group and those above it, in version 2 of the hierarchy.
std::vector<std::filesystem::path> control_groups() {
  std::filesystem::path group = "/";
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    if (line.starts_with("0::/")) {
      group = line.substr(3);
    }
  }
  std::vector<std::filesystem::path> folders{"/sys/fs/cgroup"};
  for (const std::filesystem::path& name : group.relative_path()) {
    folders.push_back(folders.back() / name);
  }
  return folders;
}

/// The least CPU quota, rounded up, of this process's control group and those above it.
std::int64_t cpu_quota() {
  std::int64_t least = std::numeric_limits<int>::max();
  const auto consider = [&](std::istream& quota_source, std::istream& period_source) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (quota_source >> quota && period_source >> period && quota > 0 && period > 0) {
      least = std::min(least, (quota + period - 1) / period);
    }
  };

  std::ifstream version1_quota("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  std::ifstream version1_period("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  consider(version1_quota, version1_period);
  for (const std::filesystem::path& group : control_groups()) {
    std::ifstream limit(group / "cpu.max");
    consider(limit, limit);
  }
  return least;
}

}  // namespace

int usable_cpus() {
  cpu_set_t allowed;
  const std::int64_t cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                ? CPU_COUNT(&allowed)
                                : std::thread::hardware_concurrency();
  return static_cast<int>(std::clamp<std::int64_t>(cpus, 1, cpu_quota()));
}

CacheSizes cache_sizes() {
  // sysconf adds up the caches of a whole socket.
  static const CacheSizes sizes = [] {
    CacheSizes found{512 << 10, 16 << 20};
    for (int index = 0;; ++index) {
      const std::string folder = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index);
      int level = 0;
      std::int64_t kilobytes = 0;
      if (!(std::ifstream(folder + "/level") >> level &&
            std::ifstream(folder + "/size") >> kilobytes)) {
        return found;
      }
      found.second_level = level == 2 ? kilobytes * 1024 : found.second_level;
      found.last_level = kilobytes * 1024;
    }
  }();
  return sizes;
}

std::int64_t usable_memory_bytes() {
  static const std::int64_t bytes = [] {
    std::uint64_t least = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const auto consider = [&](const std::filesystem::path& file) {
      std::uint64_t limit = 0;
      least = std::ifstream(file) >> limit ? std::min(least, limit) : least;
    };
    consider("/sys/fs/cgroup/memory/memory.limit_in_bytes");
    for (const std::filesystem::path& group : control_groups()) {
      consider(group / "memory.max");
    }
    rlimit data{};
    return getrlimit(RLIMIT_DATA, &data) == 0 ? std::min<std::uint64_t>(least, data.rlim_cur)
                                              : least;
  }();
  return bytes;
}

std::int64_t stack_bytes_left() {
  static thread_local const std::span<std::byte> stack = [] {
    void* lowest = nullptr;
    std::size_t size = 0;
    if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &lowest, &size);
      pthread_attr_destroy(&attributes);
    }
    return std::span(static_cast<std::byte*>(lowest), size);
  }();
  const std::uintptr_t left = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                              reinterpret_cast<std::uintptr_t>(stack.data());
  return left < stack.size() ? static_cast<std::int64_t>(left)
                             : std::numeric_limits<std::int64_t>::max();
}

}  // namespace frit::runtime
