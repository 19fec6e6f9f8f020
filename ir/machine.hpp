#pragma once

#include <cstdint>

namespace frit::ir {

inline constexpr std::int64_t cache_line_bytes = 64;
/// This much memory traffic takes about as long as one instruction.
inline constexpr double bytes_per_instruction = 8;

/// The largest table that is held in registers. An index has to fit in a lane of one byte.
inline constexpr std::int64_t most_table_size = 256;
inline constexpr std::int64_t most_table_bytes = 1024;

/// What scheduling needs to know of the hardware. The thread count is not part of it.
struct Machine {
  int vector_bytes = 16;
  int vector_registers = 16;
  /// The narrowest element that masked loads and stores handle; 0 where there are none.
  int masked_element_bytes = 0;
  std::int64_t cache_bytes = 0;       ///< of the last level
  std::int64_t core_cache_bytes = 0;  ///< of the second, which a core has to itself
  /// The narrowest element that can be picked from two registers by an index; 0 where none can.
  int permuted_element_bytes = 0;

  /// Whether a gather from so many elements is done in registers.
  bool holds_table(std::int64_t size, int element_bytes) const {
    return permuted_element_bytes > 0 && element_bytes >= permuted_element_bytes &&
           size <= most_table_size && size * element_bytes <= most_table_bytes;
  }
};

}  // namespace frit::ir
