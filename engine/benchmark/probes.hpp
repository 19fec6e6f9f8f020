#pragma once

#include <cstddef>
#include <cstdint>

// Loops that do one thing as fast as the host can, on its widest vectors. Each returns a number
// that depends on all of its work, so that none can be optimized away.
namespace frit::bench {

inline constexpr std::int64_t probe_block_bytes = 256;
inline constexpr int most_probe_streams = 4;

/// Whole blocks to read and to write, aligned to a cache line. The counts are multiples of
/// `most_probe_streams`.
struct Traffic {
  const std::byte* source = nullptr;
  std::int64_t blocks_read = 0;
  std::byte* destination = nullptr;
  std::int64_t blocks_written = 0;
};

/// Which of these is fastest depends on the CPU and the size.
struct Technique {
  int streams = 1;         ///< places in the source that are read at once: 1, 2 or 4
  int prefetch_bytes = 0;  ///< how far ahead; 0 leaves it to the CPU
  bool bypasses_cache = false;
};

/// Reads and writes, evenly mixed.
std::uint32_t move_bytes(const Traffic& traffic, const Technique& technique);

struct Arithmetic {
  double operations = 0;  ///< on float32; a multiply-add is two
  float result = 0;
};

/// Works in registers alone. Some CPUs have adders beside their multiply-adders, which `also_adds`
/// keeps busy.
Arithmetic do_arithmetic(std::int64_t steps, bool also_adds);

}  // namespace frit::bench
