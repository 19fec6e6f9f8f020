#include "engine/order/network.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "engine/core/each_cpu.hpp"

// Every loop over a vector's elements has a constant count, so that the compiler makes it one
// instruction on any CPU.

namespace frit::engine {
namespace {

using Step = Network::Step;
using Input = Step::Input;

constexpr int places_in_step = 8;

struct Exchange {
  int low;
  int high;
};

// clang-format off: a line for each round
/// Batcher's odd-even merge sort.
constexpr auto sorting_exchanges = std::to_array<Exchange>({
    {0, 1}, {2, 3}, {4, 5}, {6, 7},
    {0, 2}, {1, 3}, {4, 6}, {5, 7},
    {1, 2}, {5, 6},
    {0, 4}, {1, 5}, {2, 6}, {3, 7},
    {2, 4}, {3, 5},
    {1, 2}, {3, 4}, {5, 6}});
constexpr auto bitonic_exchanges = std::to_array<Exchange>({
    {0, 4}, {1, 5}, {2, 6}, {3, 7},
    {0, 2}, {1, 3}, {4, 6}, {5, 7},
    {0, 1}, {2, 3}, {4, 5}, {6, 7}});
// clang-format on
/// The last of the sorting ones merge its halves.
constexpr auto merging_exchanges = std::span(sorting_exchanges).last<9>();

template <class Key, std::size_t Count>
[[gnu::always_inline]] inline void exchange(Key* rows, const Step& step,
                                            std::span<const Exchange, Count> exchanges) {
  constexpr int width = Network::width<Key>;
  std::array<Key*, places_in_step> row;
#pragma GCC unroll 8
  for (int place = 0; place < places_in_step; ++place) {
    row[place] = rows + std::ptrdiff_t{step.places[place]} * width;
  }
  FRIT_INDEPENDENT_STEPS
  for (int lane = 0; lane < width; ++lane) {
    std::array<Key, places_in_step> keys;
#pragma GCC unroll 8
    for (int place = 0; place < places_in_step; ++place) {
      keys[place] = row[place][lane];
    }
#pragma GCC unroll 32
    for (std::size_t next = 0; next < Count; ++next) {
      const Key a = keys[exchanges[next].low];
      const Key b = keys[exchanges[next].high];
      // std::min and std::max cost GCC a comparison more.
      keys[exchanges[next].low] = a < b ? a : b;
      keys[exchanges[next].high] = a < b ? b : a;
    }
#pragma GCC unroll 8
    for (int place = 0; place < places_in_step; ++place) {
      row[place][lane] = keys[place];
    }
  }
}

/// A perfect shuffle of `2 * half` keys, or its inverse. One for each bit of the width transposes
/// lanes into rows. The last vector may overlap the one before.
template <bool Inverse, class Key>
[[gnu::always_inline]] inline void shuffle(const Key* from, Key* to, std::ptrdiff_t half) {
  constexpr int width = Network::width<Key>;
  for (std::ptrdiff_t next = 0; next < half; next += width) {
    const std::ptrdiff_t first = std::min(next, half - width);
    FRIT_INDEPENDENT_STEPS
    for (std::ptrdiff_t step = 0; step < width; ++step) {
      const std::ptrdiff_t place = first + step;
      if constexpr (Inverse) {
        to[place] = from[2 * place];
        to[half + place] = from[2 * place + 1];
      } else {
        to[2 * place] = from[place];
        to[2 * place + 1] = from[half + place];
      }
    }
  }
}

/// Sorts a whole width of lanes. `keys` and `sorted` may be the same.
template <class Key>
FRIT_FOR_EACH_CPU void sort_batch(std::span<const Step> steps, std::ptrdiff_t length,
                                  const Key* keys, Key* sorted) {
  constexpr int width = Network::width<Key>;
  const std::ptrdiff_t half = length * width / 2;
  alignas(64) std::array<std::array<Key, std::size_t{longest_network + 1} * width>, 2> buffers;
  Key* rows = buffers[0].data();
  Key* spare = buffers[1].data();

  shuffle<false>(keys, rows, half);
  for (int bit = 2; bit < width; bit *= 2) {
    shuffle<false>(rows, spare, half);
    std::swap(rows, spare);
  }
  std::fill_n(rows + length * width, width, std::numeric_limits<Key>::max());
  for (const Step& step : steps) {
    switch (step.input) {
      case Input::any: exchange(rows, step, std::span(sorting_exchanges)); break;
      case Input::bitonic: exchange(rows, step, std::span(bitonic_exchanges)); break;
      case Input::sorted_halves: exchange(rows, step, merging_exchanges); break;
    }
  }
  for (int bit = 2; bit < width; bit *= 2) {
    shuffle<true>(rows, spare, half);
    std::swap(rows, spare);
  }
  shuffle<true>(rows, sorted, half);
}

}  // namespace

// Each merge of two sorted runs begins by comparing places that mirror each other. So every
// exchange moves the greater key up, and places beyond the lane can all be one row of the greatest.
Network::Network(int length) : length_(length) {
  add_steps(1, Input::any);
  for (int run = places_in_step; run < length; run *= 2) {
    int stride = 2 * run / places_in_step;
    add_steps(stride, Input::sorted_halves);
    while (stride > 1) {
      stride = std::max(stride / places_in_step, 1);  // a round that is done again does no harm
      add_steps(stride, Input::bitonic);
    }
  }
}

void Network::add_steps(int stride, Input input) {
  for (int block = 0; block < length_; block += places_in_step * stride) {
    const bool is_mirrored = input == Input::sorted_halves;
    if (is_mirrored && block + places_in_step / 2 * stride >= length_) {
      break;  // the last run has none to merge with
    }
    for (int offset = 0; offset < stride && block + offset + stride < length_; ++offset) {
      Step& step = steps_.emplace_back(Step{.input = input});
      for (int place = 0; place < places_in_step; ++place) {
        const int shift = is_mirrored && place >= places_in_step / 2 ? stride - 1 - offset : offset;
        step.places[place] = std::min(block + place * stride + shift, length_);
      }
    }
  }
}

template <class Key>
void Network::sort(const Key* keys, Key* sorted, std::int64_t lanes) const {
  const std::int64_t batch = std::int64_t{width<Key>} * length_;
  const std::int64_t size = lanes * length_;
  std::int64_t first = 0;
  for (; first + batch <= size; first += batch) {
    sort_batch<Key>(steps_, length_, keys + first, sorted + first);
  }
  if (first < size) {
    std::vector<Key> padded(batch);
    std::copy(keys + first, keys + size, padded.begin());
    sort_batch<Key>(steps_, length_, padded.data(), padded.data());
    std::copy_n(padded.begin(), size - first, sorted + first);
  }
}

template void Network::sort(const std::int16_t*, std::int16_t*, std::int64_t) const;
template void Network::sort(const std::int32_t*, std::int32_t*, std::int64_t) const;
template void Network::sort(const std::int64_t*, std::int64_t*, std::int64_t) const;

}  // namespace frit::engine
