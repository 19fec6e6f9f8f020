#pragma once

#include <array>
#include <cstdint>

#include <frit/op.hpp>
#include <frit/tensor.hpp>

// Threefry-2x64 with 13 rounds (Salmon, Moraes, Dror and Shaw, 2011): a keyed permutation of 128
// bits. It only adds, rotates and xors, which every vector unit does at full width.

namespace frit::engine {

using WordPair = std::array<std::uint64_t, 2>;

WordPair threefry(WordPair key, WordPair counter);

/// The two words for the counters `{position, draw}`, at each position of the shape in C order.
std::array<Tensor, 2> threefry(WordPair key, std::uint64_t draw, const Shape& shape);

/// A shift of uint64 elements by an amount that is compiled in, whatever the tensor's size.
Tensor shifted(Op direction, Tensor words, int bits);

}  // namespace frit::engine
