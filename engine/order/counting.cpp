#include "engine/order/counting.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <frit/watch.hpp>

#include "engine/core/tasks.hpp"
#include "engine/order/lanes.hpp"
#include "runtime/counted.hpp"

namespace frit::engine {
namespace {

constexpr std::int64_t least_keys = 1024;
constexpr std::int64_t most_values = 1 << 17;  // their counts stay in a core's own cache
constexpr std::int64_t samples = 64;

using Counts = runtime::CountedVector<std::int64_t>;

/// Consecutive values.
struct Window {
  std::int64_t first;
  std::int64_t count;
};

/// The range of a sample, with room on both sides for what the sample missed.
template <class Key>
std::optional<Window> likely_window(std::span<const Key> keys) {
  Key least = keys.back();
  Key greatest = keys.back();
  for (std::size_t place = 0; place < keys.size(); place += keys.size() / samples) {
    least = std::min(least, keys[place]);
    greatest = std::max(greatest, keys[place]);
  }
  using Wide = __int128_t;
  const Wide margin = (Wide{greatest} - least) / 2 + samples;
  const Wide first = std::max<Wide>(least - margin, std::numeric_limits<Key>::min());
  const Wide count = std::min<Wide>(greatest + margin, std::numeric_limits<Key>::max()) - first + 1;
  if (count > std::min(most_values, std::ssize(keys) / 4)) {
    return std::nullopt;
  }
  return Window{static_cast<std::int64_t>(first), static_cast<std::int64_t>(count)};
}

/// Empty if a key is outside the window.
template <class Key>
Counts count_values(std::span<const Key> keys, Window window) {
  Counts counts(window.count);
  for (std::int64_t first = 0; first < std::ssize(keys); first += keys_in_a_moment) {
    Watch::check();
    for (const Key key :
         keys.subspan(first, std::min(std::ssize(keys) - first, keys_in_a_moment))) {
      const std::uint64_t value = static_cast<std::uint64_t>(key) - window.first;
      if (value >= counts.size()) {
        return {};
      }
      ++counts[value];
    }
  }
  return counts;
}

}  // namespace

template <class Key>
bool sort_by_counting(std::span<const Key> keys, Key* sorted) {
  const std::int64_t length = std::ssize(keys);
  const std::optional<Window> window = length < least_keys ? std::nullopt : likely_window(keys);
  if (!window) {
    return false;
  }
  const std::int64_t piece =
      std::max({ir::divide_up(length, runtime::thread_count()), keys_per_task, 4 * window->count});
  std::vector<Counts> counts(ir::divide_up(length, piece));
  for_each_piece(length, piece, [&](std::int64_t first, std::int64_t last) {
    counts[first / piece] = count_values(keys.subspan(first, last - first), *window);
  });
  if (std::ranges::any_of(counts, [](const auto& each) { return each.empty(); })) {
    return false;
  }

  Counts ends(window->count);
  for (std::int64_t value = 0, end = 0; value < window->count; ++value) {
    for (const Counts& each : counts) {
      end += each[value];
    }
    ends[value] = end;
  }
  for_each_piece(length, std::min(piece, keys_in_a_moment),
                 [&](std::int64_t first, std::int64_t last) {
                   for (auto end = std::ranges::upper_bound(ends, first); first < last; ++end) {
                     const std::int64_t start = std::exchange(first, std::min(*end, last));
                     std::fill(sorted + start, sorted + first,
                               static_cast<Key>(window->first + (end - ends.begin())));
                   }
                 });
  return true;
}

template bool sort_by_counting(std::span<const std::int16_t>, std::int16_t*);
template bool sort_by_counting(std::span<const std::int32_t>, std::int32_t*);
template bool sort_by_counting(std::span<const std::int64_t>, std::int64_t*);

}  // namespace frit::engine
