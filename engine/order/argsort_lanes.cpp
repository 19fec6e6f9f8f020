#include <algorithm>
#include <array>
#include <bit>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/reductions.hpp>

#include "engine/core/build.hpp"
#include "engine/core/each_cpu.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/tasks.hpp"
#include "engine/order/lanes.hpp"
#include "engine/order/network.hpp"
#include "runtime/counted.hpp"

// Each key is packed above its position into one int64, so that a plain sort carries the positions
// along and is stable. A key that does not fit loses its low bits, and the few ties that this
// causes are broken afterwards.

namespace frit::engine {
namespace {

using Operands = std::span<const ir::Routine::Operand>;
using Words = std::span<const std::int64_t>;
using Integers = runtime::CountedVector<std::int64_t>;

constexpr std::int64_t block = 64;  // words, in a loop of known length that goes on vectors

int position_bits(std::int64_t length) {
  return std::bit_width<std::uint64_t>(length - 1);
}

/// Takes the bits under the mask from whole blocks of words, until one has a word whose other bits
/// are those of `end`. Returns how many words were done.
FRIT_FOR_EACH_CPU std::int64_t unpack_untied_blocks(Words words, std::int64_t end,
                                                    std::int64_t mask, std::int64_t* positions) {
  std::int64_t first = 0;
  for (; first + block <= std::ssize(words); first += block) {
    std::array<std::int64_t, block> unpacked;
    std::int64_t ties = 0;
    for (std::int64_t at = 0; at < block; ++at) {
      unpacked[at] = words[first + at] & mask;
      ties += ((words[first + at] ^ end) & ~mask) == 0 ? 1 : 0;
    }
    if (ties > 0) {
      break;
    }
    std::ranges::copy(unpacked, positions + first);
  }
  return first;
}

/// One lane's packed words, and the whole keys that they were made from.
class Packed {
public:
  Packed(const std::int64_t* keys, std::int64_t length, bool is_exact)
      : keys_(keys), bits_(position_bits(length)), is_exact_(is_exact) {}

  std::int64_t position(std::int64_t word) const { return word & ((std::int64_t{1} << bits_) - 1); }

  /// Whether the words cannot tell which key is less.
  bool are_tied(std::int64_t a, std::int64_t b) const {
    return !is_exact_ && (a ^ b) >> bits_ == 0;
  }

  /// Turns sorted words into positions.
  void unpack(Words words, std::int64_t* positions) const {
    for (std::size_t at = 0; at < words.size();) {
      const std::size_t first = at;
      const std::int64_t leader = words[at];
      do {
        positions[at] = position(words[at]);
        ++at;
      } while (at < words.size() && are_tied(leader, words[at]));
      if (at - first > 1) {
        sort_tied({positions + first, positions + at});
      }
    }
  }

  /// Turns words into positions as they lie, and lists the places of those tied with `end`.
  Integers unpack_unsorted(Words words, std::int64_t end, std::int64_t* positions) const {
    Integers tied;
    for (std::int64_t at = 0; at < std::ssize(words);) {
      at += unpack_untied_blocks(words.subspan(at), end, position(-1), positions + at);
      for (const std::int64_t last = std::min(at + block, std::ssize(words)); at < last; ++at) {
        positions[at] = position(words[at]);
        if (are_tied(words[at], end)) {
          tied.push_back(at);
        }
      }
    }
    return tied;
  }

private:
  /// Reorders rising positions by their keys, which differ only in the bits that were lost.
  void sort_tied(std::span<std::int64_t> positions) const {
    constexpr std::size_t worth_vectors = 32;
    const auto key_first = [&](std::int64_t place) { return std::pair(keys_[place], place); };
    if (std::ranges::is_sorted(positions, {}, key_first)) {
      return;
    }
    if (positions.size() < worth_vectors || 2 * bits_ >= 64) {
      std::ranges::sort(positions, {}, key_first);
      return;
    }
    for (std::int64_t& word : positions) {
      word |= position(keys_[word]) << bits_;
    }
    sort_in_place(positions);
    for (std::int64_t& word : positions) {
      word = position(word);
    }
  }

  const std::int64_t* keys_;
  int bits_;
  bool is_exact_;
};

const std::int64_t* integers(const ir::Routine::Operand& operand) {
  return reinterpret_cast<const std::int64_t*>(operand.data);
}

/// The operands are the sorted words, the keys, and how many bits each key lost.
void unpack_sorted(const Shape& shape, Operands operands, std::byte* result) {
  const std::int64_t* words = integers(operands[0]);
  const std::int64_t length = shape.back();
  for_each_piece(shape.product(), keys_per_task, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t lane = first - first % length; lane < last; lane += length) {
      const Packed packed(integers(operands[1]) + lane, length, *integers(operands[2]) == 0);
      // A tie belongs to the task in which it starts.
      const auto past_tie = [&](std::int64_t at, std::int64_t limit) {
        while (at > lane && at < limit && packed.are_tied(words[at - 1], words[at])) {
          ++at;
        }
        return at;
      };
      const std::int64_t stop = std::min(last, lane + length);
      if (const std::int64_t start = past_tie(std::max(first, lane), stop); start < stop) {
        packed.unpack({words + start, words + past_tie(stop, lane + length)},
                      reinterpret_cast<std::int64_t*>(result) + start);
      }
    }
  });
}

/// The words are sorted only between two places, which are two more operands. Those that are tied
/// with either end are brought next to it first.
void unpack_selected(const Shape& shape, Operands operands, std::byte* result) {
  const std::int64_t length = shape.back();
  runtime::parallel_for(shape.product() / length, [&](std::int64_t lane) {
    const Packed packed(integers(operands[1]) + lane * length, length, *integers(operands[2]) == 0);
    const std::int64_t* words = integers(operands[0]) + lane * length;
    std::int64_t* positions = reinterpret_cast<std::int64_t*>(result) + lane * length;
    const std::int64_t first = *integers(operands[3]);
    const std::int64_t last = *integers(operands[4]);

    Integers middle(words + first, words + last + 1);
    // From the nearest outwards, each tied word gives its place to the position next to the middle.
    std::int64_t low = first;
    Integers tied = packed.unpack_unsorted({words, words + first}, words[first], positions);
    std::ranges::reverse(tied);
    for (const std::int64_t place : tied) {
      middle.push_back(words[place]);
      positions[place] = positions[--low];
    }
    const Words after(words + last + 1, words + length);
    std::int64_t high = last;
    for (const std::int64_t place :
         packed.unpack_unsorted(after, words[last], positions + last + 1)) {
      middle.push_back(after[place]);
      positions[last + 1 + place] = positions[++high];
    }
    sort_in_place<std::int64_t>(middle);
    packed.unpack(middle, positions + low);
  });
}

constexpr ir::Routine unpacking_sorted{"break ties", unpack_sorted};
constexpr ir::Routine unpacking_selected{"break ties", unpack_selected};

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
  keys = ascontiguousarray(with_dtype(std::move(keys), int64));
  const Tensor lost = bits_to_lose(keys, bits);
  if (shape.back() <= longest_network) {  // short lanes gain little from selecting
    wanted.reset();
  }
  const Tensor words = select_lanes(packed(keys >> lost, int64), wanted);
  return wanted ? call(unpacking_selected, int64, shape, 0,
                       {words, keys, lost, wanted->first, wanted->last})
                : call(unpacking_sorted, int64, shape, 0, {words, keys, lost});
}

}  // namespace frit::engine
