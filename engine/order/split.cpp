#include "engine/order/split.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstdint>

namespace frit::engine {
namespace {

/// Deals keys onto two piles, each in the order in which they came. The lower pile may lie over the
/// keys, since it never overtakes them.
template <class Key>
struct Piles {
  Key* lower;
  Key* upper;

  void deal(std::span<const Key> keys, Key pivot) {
#if defined(__x86_64__)
    if constexpr (sizeof(Key) >= 4) {
      if (__builtin_cpu_supports("avx512f")) {
        keys = deal_vectors(keys, pivot);
      }
    } else if (splits_short_keys_quickly()) {
      keys = deal_short_vectors(keys, pivot);
    }
#endif
    for (const Key key : keys) {
      *lower = *upper = key;
      lower += key < pivot;
      upper += key >= pivot;
    }
  }

#if defined(__x86_64__)
  /// Returns the keys that are too few to fill a vector.
  [[gnu::target("avx512f,popcnt")]] std::span<const Key> deal_vectors(std::span<const Key> keys,
                                                                      Key pivot) {
    constexpr std::size_t width = sizeof(__m512i) / sizeof(Key);
    auto [low, high] = *this;  // copies, which the stores cannot alias
    for (; keys.size() >= width; keys = keys.subspan(width)) {
      const __m512i vector = _mm512_loadu_si512(keys.data());
      unsigned is_less = 0;
      if constexpr (sizeof(Key) == 4) {
        is_less = _mm512_cmplt_epi32_mask(vector, _mm512_set1_epi32(pivot));
        _mm512_storeu_si512(low, _mm512_mask_compress_epi32(vector, is_less, vector));
        _mm512_storeu_si512(high, _mm512_mask_compress_epi32(vector, ~is_less, vector));
      } else {
        is_less = _mm512_cmplt_epi64_mask(vector, _mm512_set1_epi64(pivot));
        _mm512_storeu_si512(low, _mm512_mask_compress_epi64(vector, is_less, vector));
        _mm512_storeu_si512(high, _mm512_mask_compress_epi64(vector, ~is_less, vector));
      }
      low += std::popcount(is_less);
      high += width - std::popcount(is_less);
    }
    *this = {low, high};
    return keys;
  }

  /// The same for 16-bit keys, which need a later extension.
  [[gnu::target("avx512bw,avx512vbmi2,popcnt")]] std::span<const Key> deal_short_vectors(
      std::span<const Key> keys, Key pivot) {
    constexpr std::size_t width = sizeof(__m512i) / sizeof(Key);
    auto [low, high] = *this;
    for (; keys.size() >= width; keys = keys.subspan(width)) {
      const __m512i vector = _mm512_loadu_si512(keys.data());
      const unsigned is_less = _mm512_cmplt_epi16_mask(vector, _mm512_set1_epi16(pivot));
      _mm512_storeu_si512(low, _mm512_mask_compress_epi16(vector, is_less, vector));
      _mm512_storeu_si512(high, _mm512_mask_compress_epi16(vector, ~is_less, vector));
      low += std::popcount(is_less);
      high += width - std::popcount(is_less);
    }
    *this = {low, high};
    return keys;
  }
#endif
};

}  // namespace

bool splits_short_keys_quickly() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2");
#else
  return false;
#endif
}

template <class Key>
std::size_t split_keys(const Key* from, std::span<Key> to, Key pivot, Key* spare) {
  Piles<Key> piles{to.data(), spare};
  piles.deal({from, to.size()}, pivot);
  std::copy(spare, piles.upper, piles.lower);
  return piles.lower - to.data();
}

template std::size_t split_keys(const std::int16_t*, std::span<std::int16_t>, std::int16_t,
                                std::int16_t*);
template std::size_t split_keys(const std::int32_t*, std::span<std::int32_t>, std::int32_t,
                                std::int32_t*);
template std::size_t split_keys(const std::int64_t*, std::span<std::int64_t>, std::int64_t,
                                std::int64_t*);

}  // namespace frit::engine
