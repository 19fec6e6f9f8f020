#include "engine/benchmark/probes.hpp"

#include <algorithm>

// The loops keep arrays of vectors, which vectors of unknown size cannot form.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
// Highway includes this file once more for each instruction set.
#define HWY_TARGET_INCLUDE "engine/benchmark/probes.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace frit::bench::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;

using Words = simd::ScalableTag<std::uint32_t>;
using Floats = simd::ScalableTag<float>;

constexpr std::int64_t line_words = 16;
constexpr std::int64_t block_words = probe_block_bytes / 4;
constexpr auto lanes = static_cast<std::int64_t>(simd::MaxLanes(Words()));

HWY_INLINE simd::Vec<Words> read_block(const std::uint32_t* block, int prefetch_bytes) {
  if (prefetch_bytes > 0) {
#pragma GCC unroll 8
    for (std::int64_t word = 0; word < block_words; word += line_words) {
      hwy::Prefetch(block + prefetch_bytes / 4 + word);
    }
  }
  auto sum = simd::Load(Words(), block);
#pragma GCC unroll 32
  for (std::int64_t word = lanes; word < block_words; word += lanes) {
    sum = simd::Xor(sum, simd::Load(Words(), block + word));
  }
  return sum;
}

HWY_INLINE void write_block(std::uint32_t* block, const Technique& technique) {
  const auto value = simd::Set(Words(), 1);
  if (technique.bypasses_cache) {
#pragma GCC unroll 32
    for (std::int64_t word = 0; word < block_words; word += lanes) {
      simd::Stream(value, Words(), block + word);
    }
  } else {
#pragma GCC unroll 32
    for (std::int64_t word = 0; word < block_words; word += lanes) {
      simd::Store(value, Words(), block + word);
    }
  }
}

/// Each stream has instructions of its own, since CPUs predict addresses by the instruction.
template <int Streams>
std::uint32_t move_in_streams(Traffic traffic, Technique technique) {
  const std::int64_t reads = traffic.blocks_read / Streams;
  const std::int64_t writes = traffic.blocks_written;
  const std::int64_t stream_words = reads * block_words;
  const std::int64_t steps = std::max(reads, writes);
  const auto* source = reinterpret_cast<const std::uint32_t*>(traffic.source);
  auto* destination = reinterpret_cast<std::uint32_t*>(traffic.destination);
  auto sum = simd::Zero(Words());
  // The rarer kind of access is spread evenly among the other, as in Bresenham's lines.
  std::int64_t reads_due = 0;
  std::int64_t writes_due = 0;
  for (std::int64_t step = 0; step < steps; ++step) {
    reads_due += reads;
    if (reads_due >= steps) {
      reads_due -= steps;
#pragma GCC unroll 4
      for (int stream = 0; stream < Streams; ++stream) {
        sum = simd::Xor(sum, read_block(source + stream * stream_words, technique.prefetch_bytes));
      }
      source += block_words;
    }
    writes_due += writes;
    if (writes_due >= steps) {
      writes_due -= steps;
      write_block(destination, technique);
      destination += block_words;
    }
  }
  if (technique.bypasses_cache) {
    hwy::FlushStream();
  }
  return simd::GetLane(simd::SumOfLanes(Words(), sum));
}

std::uint32_t move_bytes(const Traffic& traffic, const Technique& technique) {
  switch (technique.streams) {
    case 1: return move_in_streams<1>(traffic, technique);
    case 2: return move_in_streams<2>(traffic, technique);
    default: return move_in_streams<most_probe_streams>(traffic, technique);
  }
}

/// Independent chains, enough to hide the latency of each.
template <int MultiplyAdds, int Adds>
Arithmetic run_chains(std::int64_t steps) {
  constexpr int count = MultiplyAdds + Adds;
  const auto small = simd::Set(Floats(), 1 / static_cast<float>(steps + 1));
  simd::Vec<Floats> chains[count];
#pragma GCC unroll 32
  for (int chain = 0; chain < count; ++chain) {
    chains[chain] = simd::Iota(Floats(), static_cast<float>(chain));
  }
  for (std::int64_t step = 0; step < steps; ++step) {
#pragma GCC unroll 32
    for (int chain = 0; chain < count; ++chain) {
      chains[chain] = chain < MultiplyAdds ? simd::MulAdd(chains[chain], small, chains[chain])
                                           : simd::Add(chains[chain], small);
    }
  }
  auto sum = small;
#pragma GCC unroll 32
  for (int chain = 0; chain < count; ++chain) {
    sum = simd::Add(sum, chains[chain]);
  }
  return {static_cast<double>(steps * lanes * (2 * MultiplyAdds + Adds)),
          simd::GetLane(simd::SumOfLanes(Floats(), sum))};
}

Arithmetic do_arithmetic(std::int64_t steps, bool also_adds) {
  constexpr int chains = HWY_TARGET <= HWY_AVX3 || !HWY_ARCH_X86 ? 12 : 7;  // half of the registers
  return also_adds ? run_chains<chains, chains>(steps) : run_chains<14, 0>(steps);
}

}  // namespace frit::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace frit::bench {

HWY_EXPORT(move_bytes);
HWY_EXPORT(do_arithmetic);

std::uint32_t move_bytes(const Traffic& traffic, const Technique& technique) {
  return HWY_DYNAMIC_DISPATCH(move_bytes)(traffic, technique);
}

Arithmetic do_arithmetic(std::int64_t steps, bool also_adds) {
  return HWY_DYNAMIC_DISPATCH(do_arithmetic)(steps, also_adds);
}

}  // namespace frit::bench
#endif
