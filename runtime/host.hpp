#pragma once

#include <cstdint>

namespace frit::runtime {

/// The CPUs that this process may use, given its affinity and its container's quota.
int usable_cpus();

struct CacheSizes {
  std::int64_t second_level = 0;
  std::int64_t last_level = 0;
};
/// In bytes, as one core sees them.
CacheSizes cache_sizes();

/// The memory that this process may use, given its own limits and its container's.
std::int64_t usable_memory_bytes();

/// What the calling thread has left. On a stack that the host made itself, such as a fiber's, that
/// is not known, and this is the greatest number.
std::int64_t stack_bytes_left();

}  // namespace frit::runtime
