#include <algorithm>
#include <random>
#include <vector>

#include <frit/views.hpp>
#include <frit/watch.hpp>

#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/core/tasks.hpp"
#include "engine/order/counting.hpp"
#include "engine/order/lanes.hpp"
#include "engine/order/network.hpp"
#include "engine/order/split.hpp"
#include "engine/order/vqsort.hpp"
#include "runtime/buffer.hpp"
#include "runtime/counted.hpp"

namespace frit::engine {
namespace {

/// Rising keys that cut a lane into buckets of about equal size, judging by a sample.
template <class Key>
std::vector<Key> pivots_for(std::span<const Key> keys, std::size_t buckets) {
  constexpr std::size_t samples_each = 512;
  std::vector<Key> sample(buckets * samples_each);
  std::minstd_rand generator;
  std::uniform_int_distribution<std::size_t> places(0, keys.size() - 1);
  std::ranges::generate(sample, [&] { return keys[places(generator)]; });
  vqsort<Key>(sample);
  std::vector<Key> pivots;
  for (std::size_t bucket = 1; bucket < buckets; ++bucket) {
    pivots.push_back(sample[bucket * samples_each]);
  }
  return pivots;
}

/// Fills `to` with the keys in the order of their buckets, and lists where each bucket's are.
template <class Key>
void deal(const Key* from, std::span<Key> to, std::span<const Key> pivots, Key* spare,
          runtime::CountedVector<std::span<Key>>& parts) {
  if (pivots.empty()) {
    parts.push_back(to);
    return;
  }
  const std::size_t middle = pivots.size() / 2;
  const std::size_t below = split_keys(from, to, pivots[middle], spare);
  deal(to.data(), to.first(below), pivots.first(middle), spare, parts);
  deal(to.data() + below, to.subspan(below), pivots.subspan(middle + 1), spare, parts);
}

/// How many buckets a lane needs so that its sort can be stopped in good time; 0 if it needs none.
std::int64_t buckets_for_stopping(std::int64_t length) {
  constexpr std::int64_t most_buckets = 256;
  const std::int64_t buckets = std::min(length / keys_in_a_moment, most_buckets);
  return buckets > 1 && Watch::can_stop() ? buckets : 0;
}

/// A sample sort: the threads deal pieces of the lane into buckets, and then sort a bucket each.
/// `keys` and `sorted` may be the same.
template <class Key>
void sort_on_all_threads(std::span<const Key> keys, Key* sorted) {
  const std::int64_t length = std::ssize(keys);
  const std::int64_t buckets =
      std::max(std::min<std::int64_t>(runtime::thread_count(), length / keys_per_task),
               buckets_for_stopping(length));
  const std::vector<Key> pivots = pivots_for(keys, buckets);

  const runtime::Buffer dealt(keys.size_bytes());
  runtime::CountedVector<runtime::CountedVector<std::span<Key>>> parts(
      ir::divide_up(length, keys_per_task));
  for_each_piece(length, keys_per_task, [&](std::int64_t first, std::int64_t last) {
    const runtime::Buffer spare(keys_per_task * sizeof(Key));
    Key* piece = reinterpret_cast<Key*>(dealt.data()) + first;
    deal<Key>(&keys[first], {piece, piece + (last - first)}, pivots,
              reinterpret_cast<Key*>(spare.data()), parts[first / keys_per_task]);
  });

  runtime::parallel_for(buckets, [&](std::int64_t bucket) {
    Key* first = sorted;
    for (const auto& piece : parts) {
      first += piece[bucket].data() - piece.front().data();
    }
    Key* last = first;
    for (const auto& piece : parts) {
      last = std::ranges::copy(piece[bucket], last).out;
    }
    vqsort<Key>({first, last});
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

  if (length <= longest_network && lanes >= length / 8) {
    const Network network(static_cast<int>(length));
    const std::int64_t batch = Network::width<Key> * length;
    for_each_piece(size, ir::round_up(keys_per_task, batch),
                   [&](std::int64_t first, std::int64_t last) {
                     network.sort(keys + first, sorted + first, (last - first) / length);
                   });
  } else if ((length >= 4 * keys_per_task && 2 * lanes <= runtime::thread_count()) ||
             buckets_for_stopping(length) > 0) {
    for (std::int64_t first = 0; first < size; first += length) {
      const std::span lane(keys + first, length);
      if (!sort_by_counting(lane, sorted + first)) {
        sort_on_all_threads(lane, sorted + first);
      }
    }
  } else {
    for_each_piece(size, ir::divide_up(keys_per_task, length) * length,
                   [&](std::int64_t first, std::int64_t last) {
                     for (; first < last; first += length) {
                       const std::span lane(keys + first, length);
                       if (!sort_by_counting(lane, sorted + first)) {
                         vqsort<Key>({sorted + first, std::ranges::copy(lane, sorted + first).out});
                       }
                     }
                   });
  }
}

template <class Key>
constexpr ir::Routine sorting{"sort", sort_each<Key>};

}  // namespace

template <class Key>
void sort_in_place(std::span<Key> keys) {
  if (buckets_for_stopping(std::ssize(keys)) > 0) {
    sort_on_all_threads<Key>(keys, keys.data());
  } else {
    vqsort(keys);
  }
}

template void sort_in_place(std::span<std::int16_t>);
template void sort_in_place(std::span<std::int32_t>);
template void sort_in_place(std::span<std::int64_t>);

Tensor sort_lanes(Tensor keys) {
  const DType dtype = keys.dtype();
  const Shape shape = keys.shape();
  if (shape.back() == 1) {
    return copy_of(std::move(keys), dtype);
  }
  const ir::Routine& routine = dtype == int16   ? sorting<std::int16_t>
                               : dtype == int32 ? sorting<std::int32_t>
                                                : sorting<std::int64_t>;
  return call(routine, dtype, shape, 0, {ascontiguousarray(std::move(keys))});
}

}  // namespace frit::engine
