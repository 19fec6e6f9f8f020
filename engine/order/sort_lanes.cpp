#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <vector>

#include <frit/views.hpp>

#include "engine/order/lanes.hpp"
#include "engine/order/vqsort.hpp"
#include "engine/primitives.hpp"
#include "engine/tasks.hpp"

// Compiles a function for each width of vector. The choice is made before a sanitizer is ready.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define FRIT_FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define FRIT_FOR_EACH_CPU
#endif

namespace frit::engine {
namespace {

/// Sorts short lanes side by side, one in each element of a vector. A call of vqsort costs as much
/// as sorting two hundred keys, which would be most of the time for them.
template <class Key>
class Network {
public:
  static constexpr int longest = 256;
  static constexpr int width = 64 / sizeof(Key);

  /// Batcher's merge exchange: Knuth's algorithm 5.2.2M, which takes any length.
  explicit Network(int length) : length_(length) {
    const int top = std::bit_ceil<unsigned>(length) / 2;
    for (int bit = top; bit > 0; bit /= 2) {
      add_round(bit, bit, 0);
      for (int span = top; span > bit; span /= 2) {
        add_round(span - bit, bit, bit);
      }
    }
  }

  /// Sorts up to `width` lanes.
  FRIT_FOR_EACH_CPU void sort(const Key* keys, Key* sorted, int lanes) const {
    alignas(64) std::array<Row, longest> rows;
    const int length = length_;
    for (int lane = 0; lane < width; ++lane) {
      const Key* source = keys + std::ptrdiff_t{std::min(lane, lanes - 1)} * length;
      for (int place = 0; place < length; ++place) {
        rows[place][lane] = source[place];
      }
    }
    for (const auto& [low, high] : exchanges_) {
      Row least;
      Row greatest;
      for (int lane = 0; lane < width; ++lane) {
        least[lane] = std::min(rows[low][lane], rows[high][lane]);
        greatest[lane] = std::max(rows[low][lane], rows[high][lane]);
      }
      rows[low] = least;
      rows[high] = greatest;
    }
    for (int lane = 0; lane < lanes; ++lane) {
      for (int place = 0; place < length; ++place) {
        *sorted++ = rows[place][lane];
      }
    }
  }

private:
  using Row = std::array<Key, width>;

  void add_round(int distance, int bit, int wanted) {
    for (int low = 0; low + distance < length_; ++low) {
      if ((low & bit) == wanted) {
        exchanges_.emplace_back(low, low + distance);
      }
    }
  }

  int length_;
  std::vector<std::pair<std::uint16_t, std::uint16_t>> exchanges_;
};

/// Ranges of keys that hold about equal shares of a lane, judging by a sample.
template <class Key>
class Buckets {
public:
  static constexpr int most = 256;
  using Tally = std::array<std::int64_t, most>;

  Buckets(std::span<const Key> keys, int count) : count_(count) {
    constexpr std::size_t samples_each = 512;
    std::vector<Key> sample(count * samples_each);
    std::mt19937_64 generator;
    std::ranges::generate(sample, [&] { return keys[generator() % keys.size()]; });
    vqsort<Key>(sample);
    for (int bucket = 0; bucket < count; ++bucket) {
      floors_[bucket] = sample[bucket * samples_each];
    }
  }

  int of(Key key) const {
    int bucket = 0;
    for (int step = count_ / 2; step > 0; step /= 2) {
      bucket += step * (key >= floors_[bucket + step]);
    }
    return bucket;
  }

private:
  int count_;  // a power of two
  std::array<Key, most> floors_{};
};

/// A sample sort: the threads deal the keys into buckets, and then sort a bucket each.
template <class Key>
void sort_on_all_threads(std::span<const Key> keys, Key* sorted) {
  const std::int64_t length = std::ssize(keys);
  const int count = std::bit_ceil<unsigned>(std::min<std::int64_t>(
      {runtime::thread_count(), length / (2 * keys_per_task), Buckets<Key>::most}));
  const Buckets<Key> buckets(keys, count);
  const std::int64_t piece = pieces(length, count);

  // For each piece of the lane and each bucket: how many keys there are, and then where they go.
  std::vector<typename Buckets<Key>::Tally> tallies(count);
  for_each_piece(length, piece, [&](std::int64_t first, std::int64_t last) {
    typename Buckets<Key>::Tally tally{};
    for (const Key key : keys.subspan(first, last - first)) {
      ++tally[buckets.of(key)];
    }
    tallies[first / piece] = tally;
  });
  std::int64_t place = 0;
  for (int bucket = 0; bucket < count; ++bucket) {
    for (auto& tally : tallies) {
      place += std::exchange(tally[bucket], place);
    }
  }
  for_each_piece(length, piece, [&](std::int64_t first, std::int64_t last) {
    auto next = tallies[first / piece];
    for (const Key key : keys.subspan(first, last - first)) {
      sorted[next[buckets.of(key)]++] = key;
    }
  });

  const auto& starts = tallies.front();
  runtime::parallel_for(count, [&](std::int64_t bucket) {
    vqsort<Key>(
        {sorted + starts[bucket], sorted + (bucket + 1 < count ? starts[bucket + 1] : length)});
  });
}

template <class Key>
void sort_each(const Shape& shape, std::span<const ir::Routine::Operand> operands,
               std::byte* result) {
  const auto* keys = reinterpret_cast<const Key*>(operands[0].data);
  auto* sorted = reinterpret_cast<Key*>(result);
  const std::int64_t size = shape.product();
  const std::int64_t length = shape.back();
  const std::int64_t lanes = size / length;

  if (length <= Network<Key>::longest && lanes >= length / 4) {
    const Network<Key> network(length);
    const std::int64_t block = Network<Key>::width * length;
    for_each_piece(
        size, pieces(keys_per_task, block) * block, [&](std::int64_t first, std::int64_t last) {
          for (; first < last; first += block) {
            network.sort(keys + first, sorted + first, std::min(block, last - first) / length);
          }
        });
  } else if (length >= 8 * keys_per_task && 2 * lanes <= runtime::thread_count()) {
    for (std::int64_t first = 0; first < size; first += length) {
      sort_on_all_threads<Key>({keys + first, keys + first + length}, sorted + first);
    }
  } else {
    for_each_piece(size, pieces(keys_per_task, length) * length,
                   [&](std::int64_t first, std::int64_t last) {
                     std::copy(keys + first, keys + last, sorted + first);
                     for (; first < last; first += length) {
                       vqsort<Key>({sorted + first, sorted + first + length});
                     }
                   });
  }
}

template <class Key>
constexpr ir::Routine sorting{"sort", sort_each<Key>};

}  // namespace

Tensor sort_lanes(Tensor keys) {
  const DType dtype = keys.dtype();
  const Shape shape = keys.shape();
  const ir::Routine& routine = dtype == int16   ? sorting<std::int16_t>
                               : dtype == int32 ? sorting<std::int32_t>
                                                : sorting<std::int64_t>;
  return call(routine, dtype, shape, 0, {ascontiguousarray(std::move(keys))});
}

}  // namespace frit::engine
