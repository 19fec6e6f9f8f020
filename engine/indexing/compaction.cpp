#include "engine/indexing/compaction.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include <frit/creation.hpp>
#include <frit/evaluation.hpp>

#include "engine/core/build.hpp"
#include "ir/error.hpp"
#include "runtime/checkpoints.hpp"
#include "runtime/counted.hpp"
#include "runtime/thread_pool.hpp"

namespace frit::engine {
namespace {

using Word = std::uint64_t;

constexpr std::int64_t word_bits = 64;
constexpr std::int64_t block_words = 256;

/// One bit for each of 64 bytes, set unless the byte is zero.
Word pack(const std::byte* bytes) {
  static_assert(std::endian::native == std::endian::little);
  constexpr Word low_bits = 0x7f7f'7f7f'7f7f'7f7f;
  constexpr Word collector = 0x0002'0408'1020'4081;  // moves each byte's top bit to the top byte
  Word bits = 0;
#pragma GCC unroll 8
  for (int first = 0; first < word_bits; first += sizeof(Word)) {
    Word eight = 0;
    std::memcpy(&eight, bytes + first, sizeof eight);
    const Word top_bits = (((eight & low_bits) + low_bits) | eight) & ~low_bits;
    bits |= (top_bits * collector >> 56) << first;
  }
  return bits;
}

/// A mask as bits, which can be walked at one unpredictable branch for every 64 elements. Blocks
/// are counted first, so that threads can fill their parts of a result independently.
class PackedMask {
public:
  explicit PackedMask(const Tensor& dense)
      : words_(ir::divide_up(dense.size(), word_bits)),
        starts_(ir::divide_up(std::ssize(words_), block_words) + 1) {
    const std::byte* bytes = Handle::address(dense);
    const std::int64_t whole_words = dense.size() / word_bits;
    std::array<std::byte, word_bits> tail{};
    std::copy(bytes + whole_words * word_bits, bytes + dense.size(), tail.begin());
    for_each_block([&](std::int64_t block, std::int64_t first, std::int64_t end) {
      std::int64_t count = 0;
      for (std::int64_t word = first; word < end; ++word) {
        words_[word] = pack(word < whole_words ? bytes + word * word_bits : tail.data());
        count += std::popcount(words_[word]);
      }
      starts_[block + 1] = count;
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  std::int64_t count() const { return starts_.back(); }

  /// Calls `visit(rank, position)` for each true element, where `rank` counts those before it.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_block([&](std::int64_t block, std::int64_t first, std::int64_t end) {
      const Visit local = visit;  // so that its captures stay in registers across the stores
      std::int64_t rank = starts_[block];
      for (std::int64_t word = first; word < end; ++word) {
        for (Word bits = words_[word]; bits != 0; bits &= bits - 1) {
          local(rank++, word * word_bits + std::countr_zero(bits));
        }
      }
    });
  }

private:
  template <class Body>
  void for_each_block(const Body& body) const {
    runtime::parallel_for(std::ssize(starts_) - 1, [&](std::int64_t block) {
      body(block, block * block_words, std::min((block + 1) * block_words, std::ssize(words_)));
    });
  }

  runtime::CountedVector<Word> words_;
  runtime::CountedVector<std::int64_t> starts_;
};

/// `x` if it is in memory in C order, and otherwise a lazy copy of just its elements.
Tensor dense(Tensor x, DType dtype) {
  const bool is_ready = x.dtype() == dtype && x.is_evaluated() && x.is_contiguous();
  return is_ready ? std::move(x) : copy_of(std::move(x), dtype);
}

template <std::int64_t Bytes>
void copy_chosen(const PackedMask& mask, const std::byte* from, std::byte* to) {
  mask.for_each([=](std::int64_t rank, std::int64_t position) {
    std::memcpy(to + rank * Bytes, from + position * Bytes, Bytes);
  });
}

std::int64_t* integers_of(const Tensor& stored) {
  return reinterpret_cast<std::int64_t*>(Handle::address(stored));
}

std::int64_t checked_total(std::span<const std::int64_t> counts) {
  std::int64_t total = 0;
  runtime::Checkpoints().in_pieces(std::ssize(counts), [&](std::int64_t first, std::int64_t last) {
    for (const std::int64_t count : counts.subspan(first, last - first)) {
      if (count < 0) {
        fail("a count of repeats cannot be negative, and is {}", count);
      }
      if (__builtin_add_overflow(total, count, &total) || total > INT64_MAX / 2) {
        fail("the counts of repeats add up to too large an array");
      }
    }
  });
  return total;
}

}  // namespace

Tensor true_positions(Tensor mask) {
  mask = dense(std::move(mask), bool_);
  eval(mask);
  const PackedMask packed(mask);
  Tensor result = empty({packed.count()}, int64);
  packed.for_each([to = integers_of(result)](std::int64_t rank, std::int64_t position) {
    to[rank] = position;
  });
  return result;
}

Tensor compact(Tensor x, Tensor mask) {
  const DType dtype = x.dtype();
  x = dense(std::move(x), dtype);
  mask = dense(std::move(mask), bool_);
  eval(x, mask);
  const PackedMask packed(mask);
  Tensor result = empty({packed.count()}, dtype);
  constexpr std::array by_size{copy_chosen<1>, copy_chosen<2>, copy_chosen<4>, copy_chosen<8>,
                               copy_chosen<16>};
  by_size[std::countr_zero<unsigned>(itemsize(dtype))](packed, Handle::address(x),
                                                       Handle::address(result));
  return result;
}

Tensor repeated_positions(Tensor counts) {
  counts = dense(std::move(counts), int64);
  eval(counts);
  const std::span<const std::int64_t> each(integers_of(counts), counts.size());
  const std::int64_t total = checked_total(each);
  // Short runs are all written at one length, and overwritten by the next, to spare a branch.
  constexpr std::int64_t short_run = 4;
  constexpr std::int64_t long_run = 256;
  Tensor result = empty({total + short_run}, int64);
  std::int64_t* next = integers_of(result);
  runtime::Checkpoints checkpoints;
  checkpoints.in_pieces(std::ssize(each), [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t position = first; position < last; ++position) {
      const std::int64_t count = each[position];
      std::fill_n(next, short_run, position);
      if (count > long_run) {
        checkpoints.in_pieces(count, [=](std::int64_t from, std::int64_t to) {
          std::fill(next + from, next + to, position);
        });
      } else {
        std::fill_n(next + short_run, count - short_run, position);
      }
      next += count;
    }
  });
  return std::move(result)(slice(_, total));
}

}  // namespace frit::engine
