#include "engine/reductions/best_search.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include <frit/creation.hpp>

#include "engine/core/each_cpu.hpp"
#include "engine/core/tasks.hpp"
#include "engine/reductions/truth_search.hpp"

namespace frit::engine {
namespace {

constexpr std::int64_t block_bytes = 2048;
constexpr std::int64_t least_lane_bytes = 4 * block_bytes;
constexpr std::int64_t piece_bytes = 1 << 18;

/// An element's place, and a rank that is greater the better it is.
struct Best {
  std::int64_t rank;
  std::int64_t position;
};

/// Turns an element's bits into a signed integer that is greater the better the element is.
template <class Bits, bool IsFloat>
struct Ranking {
  Bits flipped;   ///< the bits to turn over
  Bits infinity;  ///< of a float

  [[gnu::always_inline]] Bits operator()(const std::byte* elements, std::int64_t position) const {
    constexpr Bits greatest = std::numeric_limits<Bits>::max();
    Bits bits;
    std::memcpy(&bits, elements + position * sizeof bits, sizeof bits);
    bits ^= flipped;
    if constexpr (IsFloat) {
      // Masks and not choices, which GCC would turn into branches.
      constexpr int top = std::numeric_limits<Bits>::digits;
      const Bits size = bits & greatest;
      const Bits is_negative = bits >> top;
      const Bits is_nan = static_cast<Bits>(infinity - size) >> top;
      const Bits rank = (size ^ is_negative) - is_negative;  // the two zeros are tied
      return (rank & ~is_nan) | (greatest & is_nan);
    }
    return bits;
  }
};

/// The count is a constant, so that the compiler puts the loop on vectors.
template <std::int64_t Count, class Bits, bool IsFloat>
[[gnu::always_inline]] inline Bits best_rank(const std::byte* elements, std::int64_t first,
                                             Ranking<Bits, IsFloat> rank_of) {
  Bits lower = std::numeric_limits<Bits>::min();
  Bits upper = lower;  // two chains of maxima run side by side
  for (std::int64_t step = 0; step < Count / 2; ++step) {
    lower = std::max(lower, rank_of(elements, first + step));
    upper = std::max(upper, rank_of(elements, first + Count / 2 + step));
  }
  return std::max(lower, upper);
}

template <class Bits, bool IsFloat>
FRIT_FOR_EACH_CPU Best find_ranked(const std::byte* elements, std::int64_t count,
                                   Ranking<Bits, IsFloat> rank_of) {
  constexpr std::int64_t block = block_bytes / sizeof(Bits);
  constexpr std::int64_t part = 128 / sizeof(Bits);
  Best best{std::numeric_limits<Bits>::min(), 0};
  for (std::int64_t next = 0; next < count && best.rank < std::numeric_limits<Bits>::max();
       next += block) {
    const std::int64_t first = std::min(next, count - block);  // the last overlaps the one before
    if (const Bits rank = best_rank<block>(elements, first, rank_of); rank > best.rank) {
      best = {rank, first};
    }
  }
  // Bounded, since another thread may be writing borrowed memory.
  while (best.position + 2 * part <= count &&
         best_rank<part>(elements, best.position, rank_of) < best.rank) {
    best.position += part;
  }
  while (best.position + 1 < count && rank_of(elements, best.position) < best.rank) {
    ++best.position;
  }
  return best;
}

template <class Bits>
Best find_in_bits(const std::byte* elements, DType dtype, std::int64_t count, bool is_least) {
  constexpr Bits sign = std::numeric_limits<Bits>::min();
  if constexpr (sizeof(Bits) > 1) {
    if (is_float(dtype)) {
      const int fraction = fraction_bits(dtype);
      const auto infinity = static_cast<Bits>(~sign >> fraction << fraction);
      return find_ranked(elements, count, Ranking<Bits, true>{is_least ? sign : Bits{0}, infinity});
    }
  }
  const auto flipped = static_cast<Bits>((is_unsigned(dtype) ? sign : 0) ^ (is_least ? -1 : 0));
  return find_ranked(elements, count, Ranking<Bits, false>{flipped});
}

/// Takes at least a block.
Best find_best(const std::byte* elements, DType dtype, std::int64_t count, bool is_least) {
  switch (itemsize(dtype)) {
    case 1: return find_in_bits<std::int8_t>(elements, dtype, count, is_least);
    case 2: return find_in_bits<std::int16_t>(elements, dtype, count, is_least);
    default: return find_in_bits<std::int32_t>(elements, dtype, count, is_least);
  }
}

}  // namespace

bool can_search_best(const Tensor& x, const Reduction& reduction) {
  const int size = itemsize(x.dtype());
  return x.dtype() != bool_ && size <= 4 && reduction.count() * size >= least_lane_bytes &&
         has_stored_lanes(x, reduction);
}

Tensor search_best(const Tensor& x, const Reduction& reduction, bool is_least) {
  const int size = itemsize(x.dtype());
  const std::int64_t length = reduction.count();
  const std::int64_t pieces = std::max<std::int64_t>(length * size / piece_bytes, 1);  // of a lane
  const std::byte* elements = Handle::address(x);
  Tensor result = empty(reduction.result_shape(), int64);

  runtime::BlockVector<Best> found(result.size() * pieces);
  const auto search_piece = [&](std::int64_t number) {
    const std::int64_t piece = number % pieces;
    const std::int64_t first = piece * (length / pieces);
    const std::int64_t count = piece + 1 < pieces ? length / pieces : length - first;
    found[number] =
        find_best(elements + (number / pieces * length + first) * size, x.dtype(), count, is_least);
    found[number].position += first;
  };
  for_each_piece(std::ssize(found), ir::divide_up(piece_bytes, length * size),
                 [&](std::int64_t first, std::int64_t last) {
                   for (; first < last; ++first) {
                     search_piece(first);
                   }
                 });

  auto* positions = reinterpret_cast<std::int64_t*>(Handle::address(result));
  for (auto lane = found.begin(); lane != found.end(); lane += pieces) {
    *positions++ = std::ranges::max_element(lane, lane + pieces, {}, &Best::rank)->position;
  }
  return Handle::as_result(std::move(result));
}

}  // namespace frit::engine
