#pragma once

#include <cstdint>

namespace frit::runtime {

/// The CPUs that this process may use, given its affinity and its container's quota.
int usable_cpus();

/// The size of the last level of cache.
std::int64_t cache_bytes();

std::int64_t physical_memory_bytes();

}  // namespace frit::runtime
