#pragma once

#include <cstdint>

namespace frit::ir {

inline constexpr std::int64_t cache_line_bytes = 64;
/// This much memory traffic takes about as long as one instruction.
inline constexpr double bytes_per_instruction = 8;

/// What scheduling needs to know of the hardware. The thread count is not part of it.
struct Machine {
  int vector_bytes = 16;
  int vector_registers = 16;
  /// The narrowest element that masked loads and stores handle; 0 where there are none.
  int masked_element_bytes = 0;
  std::int64_t cache_bytes = 0;       ///< of the last level
  std::int64_t core_cache_bytes = 0;  ///< of the second, which a core has to itself
};

}  // namespace frit::ir
