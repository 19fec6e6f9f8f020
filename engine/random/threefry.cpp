#include "engine/random/threefry.hpp"

#include <bit>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>

#include "engine/core/build.hpp"
#include "engine/core/shape.hpp"

namespace frit::engine {
namespace {

constexpr int rounds = 13;
constexpr std::array rotations{16, 42, 12, 31, 16, 32, 24, 21};
constexpr std::uint64_t key_parity = 0x1BD11BDAA9FC1A22;

// So few elements are computed at once in less time than it takes to write their expression.
constexpr std::int64_t most_computed_at_once = 1024;

std::uint64_t rotated(std::uint64_t word, int bits) {
  return std::rotl(word, bits);
}

Tensor rotated(const Tensor& words, int bits) {
  return shifted(Op::left_shift, words, bits) | shifted(Op::right_shift, words, 64 - bits);
}

template <class Word>
std::array<Word, 2> encrypt(WordPair key, Word first, Word second) {
  const std::array schedule{key[0], key[1], key[0] ^ key[1] ^ key_parity};
#pragma GCC unroll 13
  for (int round = 0; round < rounds; ++round) {
    if (round % 4 == 0) {
      const int injection = round / 4;
      first = first + schedule[injection % 3];
      second = second + (schedule[(injection + 1) % 3] + injection);
    }
    first = first + second;
    second = rotated(second, rotations[round % rotations.size()]) ^ first;
  }
  return {std::move(first), std::move(second)};
}

}  // namespace

WordPair threefry(WordPair key, WordPair counter) {
  return encrypt(key, counter[0], counter[1]);
}

std::array<Tensor, 2> threefry(WordPair key, std::uint64_t draw, const Shape& shape) {
  const std::int64_t size = checked_size(shape);
  if (size > most_computed_at_once) {
    return encrypt(
        key,
        make_map({.dtype = uint64}, shape, edges(edge_to_iota(uint64, ir::c_order_strides(shape)))),
        full(shape, draw, uint64));
  }
  std::array words{empty(shape, uint64), empty(shape, uint64)};
  const auto memory_of = [](const Tensor& x) {
    return reinterpret_cast<std::uint64_t*>(Handle::address(x));
  };
  std::uint64_t* first = memory_of(words[0]);
  std::uint64_t* second = memory_of(words[1]);
  for (std::int64_t position = 0; position < size; ++position) {
    const WordPair pair = threefry(key, {static_cast<std::uint64_t>(position), draw});
    first[position] = pair[0];
    second[position] = pair[1];
  }
  return words;
}

Tensor shifted(Op direction, Tensor words, int bits) {
  const Shape shape = words.shape();
  return make_map({.dtype = uint64, .op = direction}, shape,
                  edges(edge_to(std::move(words), shape),
                        edge_to(static_cast<std::uint64_t>(bits), shape, Binding::constant)));
}

}  // namespace frit::engine
