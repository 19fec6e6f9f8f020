#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <frit/elementwise.hpp>
#include <frit/views.hpp>
#include <frit/watch.hpp>

#include "engine/core/primitives.hpp"
#include "engine/core/tasks.hpp"
#include "engine/order/lanes.hpp"
#include "engine/order/network.hpp"
#include "engine/order/split.hpp"
#include "runtime/buffer.hpp"

// Quickselect, which Highway 1.0 lacks.

namespace frit::engine {
namespace {

constexpr std::int64_t short_enough_to_sort = 128;

/// A key that, going by a sample, cuts off as much as it can beside the places from `first` to
/// `last`. Those may reach beyond the keys.
template <class Key>
Key pivot_for(std::span<const Key> keys, std::int64_t first, std::int64_t last) {
  const std::int64_t length = std::ssize(keys);
  std::array<Key, 255> sample;
  const std::int64_t count = std::clamp<std::int64_t>(length / 256, 9, sample.size());
  for (std::int64_t place = 0; place < count; ++place) {
    sample[place] = keys[(2 * place + 1) * (length / (2 * count))];
  }
  const auto margin = static_cast<std::int64_t>(std::sqrt(count));  // two standard deviations
  const std::int64_t step = length / count;
  const std::int64_t rank = first < length - last ? std::min(last / step + margin, count / 2)
                                                  : std::max(first / step - margin, count / 2);
  const auto chosen = sample.begin() + std::min(rank, count - 1);
  std::nth_element(sample.begin(), chosen, sample.begin() + count);
  return *chosen;
}

/// The places of one lane that must be as in a sort, and room for as many keys as it has.
template <class Key>
struct Wanted {
  const Key* first;
  const Key* last;
  Key* spare;

  /// `from` is the input in the first round, and afterwards the same as `to`. Running out of rounds
  /// keeps unlucky pivots from taking quadratic time.
  void select(const Key* from, std::span<Key> to, int rounds) const {
    const Key* end = to.data() + to.size();
    if (end <= first || to.data() > last) {
      return;
    }
    const bool is_all_wanted = first <= to.data() && end - 1 <= last;
    if (from == to.data() &&
        (std::ssize(to) <= short_enough_to_sort || is_all_wanted || rounds <= 0)) {
      sort_in_place(to);
      return;
    }
    if (std::ssize(to) > keys_per_task) {
      Watch::check();
    }
    const Key pivot = pivot_for<Key>({from, to.size()}, first - to.data(), last - to.data());
    std::size_t below = split_keys(from, to, pivot, spare);
    if (below > 0) {
      select(to.data(), to.first(below), rounds - 1);
    } else {  // the pivot is the least key, so its copies are in place once they are at the front
      below = pivot == std::numeric_limits<Key>::max()
                  ? to.size()
                  : split_keys<Key>(to.data(), to, pivot + 1, spare);
    }
    select(to.data() + below, to.subspan(below), rounds - 1);
  }
};

/// The operands are the keys, and the first and last place that is wanted.
template <class Key>
void select_each(const Shape& shape, std::span<const ir::Routine::Operand> operands,
                 std::byte* result) {
  const auto* keys = reinterpret_cast<const Key*>(operands[0].data);
  const auto place = [&](int operand) {
    return *reinterpret_cast<const std::int64_t*>(operands[operand].data);
  };
  const std::int64_t length = shape.back();
  for_each_piece(shape.product(), ir::divide_up(keys_per_task, length) * length,
                 [&](std::int64_t first, std::int64_t last) {
                   const runtime::Buffer spare(length * sizeof(Key));
                   for (; first < last; first += length) {
                     Key* lane = reinterpret_cast<Key*>(result) + first;
                     const Wanted<Key> wanted{lane + place(1), lane + place(2),
                                              reinterpret_cast<Key*>(spare.data())};
                     wanted.select(keys + first, {lane, lane + length},
                                   2 * std::bit_width<std::uint64_t>(length));
                   }
                 });
}

template <class Key>
constexpr ir::Routine selecting{"select", select_each<Key>};

}  // namespace

Tensor select_lanes(Tensor keys, std::optional<Places> wanted) {
  const DType dtype = keys.dtype();
  const Shape shape = keys.shape();
  if (!wanted || shape.back() <= longest_network ||
      wanted->last - wanted->first > shape.back() / 2) {
    return sort_lanes(std::move(keys));
  }
  if (dtype == int16 && !splits_short_keys_quickly()) {
    return astype(select_lanes(astype(std::move(keys), int32), wanted), int16);
  }
  const ir::Routine& routine = dtype == int16   ? selecting<std::int16_t>
                               : dtype == int32 ? selecting<std::int32_t>
                                                : selecting<std::int64_t>;
  return call(routine, dtype, shape, 0,
              {ascontiguousarray(std::move(keys)), wanted->first, wanted->last});
}

}  // namespace frit::engine
