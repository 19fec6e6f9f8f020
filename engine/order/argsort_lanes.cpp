#include <algorithm>
#include <bit>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/reductions.hpp>

#include "engine/build.hpp"
#include "engine/order/lanes.hpp"
#include "engine/order/vqsort.hpp"
#include "engine/primitives.hpp"
#include "engine/tasks.hpp"

// Each key is packed above its position into one int64, so that a plain sort carries the positions
// along and is stable. A key that does not fit loses its low bits, and the few ties that this
// causes are broken afterwards.

namespace frit::engine {
namespace {

int position_bits(std::int64_t length) {
  return std::bit_width<std::uint64_t>(length - 1);
}

/// Reorders rising positions by their keys, which differ in at most the lowest `bits` bits.
void sort_tied(std::span<std::int64_t> positions, const std::int64_t* keys, int bits) {
  constexpr std::size_t worth_vectors = 32;
  const auto key_then_position = [&](std::int64_t position) {
    return std::pair(keys[position], position);
  };
  if (std::ranges::is_sorted(positions, {}, key_then_position)) {
    return;
  }
  if (positions.size() < worth_vectors || 2 * bits >= 64) {
    std::ranges::sort(positions, {}, key_then_position);
    return;
  }
  const std::int64_t mask = (std::int64_t{1} << bits) - 1;
  for (std::int64_t& position : positions) {
    position |= (keys[position] & mask) << bits;
  }
  vqsort(positions);
  for (std::int64_t& position : positions) {
    position &= mask;
  }
}

/// The operands are the sorted packed words, the keys, and how many bits each key lost.
void unpack_positions(const Shape& shape, std::span<const ir::Routine::Operand> operands,
                      std::byte* result) {
  const auto* packed = reinterpret_cast<const std::int64_t*>(operands[0].data);
  const auto* keys = reinterpret_cast<const std::int64_t*>(operands[1].data);
  const bool is_exact = *reinterpret_cast<const std::int64_t*>(operands[2].data) == 0;
  auto* positions = reinterpret_cast<std::int64_t*>(result);
  const std::int64_t length = shape.back();
  const int bits = position_bits(length);
  const std::int64_t mask = (std::int64_t{1} << bits) - 1;

  const auto continues_tie = [=](std::int64_t at) {
    return !is_exact && (packed[at - 1] ^ packed[at]) >> bits == 0 && at % length != 0;
  };
  // A tie belongs to the task in which it starts.
  for_each_piece(shape.product(), keys_per_task,
                 [=, size = shape.product()](std::int64_t at, std::int64_t last) {
                   while (at > 0 && at < last && continues_tie(at)) {
                     ++at;
                   }
                   while (at < last) {
                     const std::int64_t first = at;
                     do {
                       positions[at] = packed[at] & mask;
                     } while (++at < size && continues_tie(at));
                     if (at - first > 1) {
                       sort_tied({positions + first, positions + at},
                                 keys + first / length * length, bits);
                     }
                   }
                 });
}

constexpr ir::Routine unpacking{"break ties", unpack_positions};

/// How many low bits the keys must lose to leave room for `bits` more. Integers are mostly small,
/// and would all be tied if they lost any.
Tensor bits_to_lose(const Tensor& keys, int bits) {
  const Tensor excess = max(keys ^ (keys >> 63)) >> (63 - bits);
  return count_nonzero(excess >> arange(bits));
}

}  // namespace

Tensor argsort_lanes(Tensor keys, std::optional<Places> wanted) {
  const Shape shape = keys.shape();
  if (keys.size() == 0 || shape.back() == 1) {
    return zeros(shape, int64);
  }
  const int bits = position_bits(shape.back());
  const auto packed = [&](Tensor prefixes, DType dtype) {
    return (with_dtype(std::move(prefixes), dtype) << bits) | arange(shape.back(), dtype);
  };
  if (const int needed = 8 * itemsize(keys.dtype()) + bits; needed <= 64) {
    Tensor words = select_lanes(packed(std::move(keys), needed <= 32 ? int32 : int64), wanted);
    return with_dtype(std::move(words), int64) & ((std::int64_t{1} << bits) - 1);
  }
  // Only a whole sort brings all the tied keys together.
  keys = ascontiguousarray(with_dtype(std::move(keys), int64));
  const Tensor lost = bits_to_lose(keys, bits);
  return call(unpacking, int64, shape, 0, {sort_lanes(packed(keys >> lost, int64)), keys, lost});
}

}  // namespace frit::engine
