#include "engine/reductions/truth_search.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include <frit/creation.hpp>
#include <frit/watch.hpp>

#include "engine/core/tasks.hpp"

namespace frit::engine {
namespace {

constexpr std::int64_t shortest_of_many_lanes = 256;
constexpr std::int64_t nearest_steps = 4;
constexpr std::int64_t widest_block = 4096;
constexpr std::int64_t parts_of_block = 8;
constexpr std::int64_t piece_bytes = 1 << 17;

/// One lane. Its elements are counted in steps from the end at which the search starts.
class Lane {
public:
  Lane(const std::byte* bytes, std::int64_t length, const TruthSearch& sought)
      : bytes_(bytes), length_(length), sought_(sought) {}

  /// -1 if there is none.
  std::int64_t position() const {
    // Where what is sought is common, a call of the C library would take most of the time.
    for (std::int64_t steps = 0; steps < std::min(nearest_steps, length_); ++steps) {
      if ((bytes_[place_after(steps)] != std::byte{0}) == sought_.wanted) {
        return place_after(steps);
      }
    }
    std::optional<std::int64_t> steps = find_in_piece(0);
    if (!steps && length_ > piece_bytes) {
      steps = find_in_later_pieces();
    }
    return steps ? place_after(*steps) : -1;
  }

private:
  std::int64_t place_after(std::int64_t steps) const {
    return sought_.is_backward ? length_ - 1 - steps : steps;
  }

  /// The C library does this on the widest vectors. Any byte but zero is true.
  bool holds(std::int64_t first, std::int64_t last) const {
    static constexpr std::array<std::byte, widest_block> zeros{};
    const std::byte* lowest = bytes_ + (sought_.is_backward ? length_ - last : first);
    return sought_.wanted ? std::memcmp(lowest, zeros.data(), last - first) != 0
                          : std::memchr(lowest, 0, last - first) != nullptr;
  }

  std::optional<std::int64_t> find_in_piece(std::int64_t piece) const {
    const std::int64_t last = std::min((piece + 1) * piece_bytes, length_);
    std::int64_t first = piece * piece_bytes;
    for (std::int64_t block = widest_block; block > 0; block /= parts_of_block) {
      while (first < last && !holds(first, std::min(first + block, last))) {
        first += block;
      }
    }
    return first < last ? std::optional(first) : std::nullopt;
  }

  /// The threads take pieces in order, so all those before a find are searched to their ends.
  std::optional<std::int64_t> find_in_later_pieces() const {
    std::atomic<std::int64_t> next = 1;
    std::atomic<std::int64_t> nearest = length_;
    const std::int64_t tasks =
        std::min<std::int64_t>(runtime::thread_count(), length_ / piece_bytes);
    runtime::parallel_for(tasks, [&](std::int64_t /*task*/) {
      for (std::int64_t piece = next++; piece * piece_bytes < nearest; piece = next++) {
        Watch::check();
        const std::int64_t found = find_in_piece(piece).value_or(length_);
        std::int64_t known = nearest;
        while (found < known && !nearest.compare_exchange_weak(known, found)) {
        }
      }
    });
    return nearest < length_ ? std::optional(nearest.load()) : std::nullopt;
  }

  const std::byte* bytes_;
  std::int64_t length_;
  const TruthSearch& sought_;
};

}  // namespace

bool has_stored_lanes(const Tensor& x, const Reduction& reduction) {
  // A compiled function must read what it captured at each call.
  if (!x.is_evaluated() || x.size() == 0 || current_trace() != 0) {
    return false;
  }
  const Dims& axes = reduction.axes();
  return x.is_contiguous() && !axes.empty() && axes[0] == x.ndim() - axes.size();
}

bool can_search(const Tensor& x, const Reduction& reduction) {
  return x.dtype() == bool_ && has_stored_lanes(x, reduction) &&
         reduction.count() >= std::min(shortest_of_many_lanes, x.size());
}

Tensor search(const Tensor& x, const Reduction& reduction, const TruthSearch& sought) {
  const std::int64_t length = reduction.count();
  Tensor result = empty(reduction.result_shape(), sought.if_absent.dtype());
  const std::byte* bytes = Handle::address(x);
  std::byte* answers = Handle::address(result);
  const auto search_lanes = [&]<class Answer>(Answer /*zero*/, std::int64_t first,
                                              std::int64_t last) {
    const auto if_absent = sought.if_absent.as<Answer>();
    for (std::int64_t lane = first; lane < last; ++lane) {
      const std::int64_t position = Lane(bytes + lane * length, length, sought).position();
      reinterpret_cast<Answer*>(answers)[lane] = position < 0      ? if_absent
                                                 : sought.if_found ? sought.if_found->as<Answer>()
                                                                   : static_cast<Answer>(position);
    }
  };
  // A lane often ends early, so it takes more of them than of whole pieces to repay a thread.
  for_each_piece(result.size(), ir::divide_up(2 * piece_bytes, length),
                 [&](std::int64_t first, std::int64_t last) {
                   if (result.dtype() == bool_) {
                     search_lanes(false, first, last);
                   } else {
                     search_lanes(std::int64_t{0}, first, last);
                   }
                 });
  return Handle::as_result(std::move(result));
}

}  // namespace frit::engine
