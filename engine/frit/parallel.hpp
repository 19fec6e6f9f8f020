#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include <frit/tensor.hpp>

// Your own C++ on the threads that evaluate tensors. Each call returns once all of its work is
// done. If a body throws, blocks that have not begun are dropped and the first exception reaches
// the caller. While the threads are busy, as in a nested call, the caller does the work alone.

namespace frit {

/// The indices from `begin` up to `end`, which are shared out in blocks of at least `grain`.
struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t grain = 1;
};

namespace engine {

/// An interval cut into blocks, in a way that does not depend on the thread count.
class Blocks {
public:
  explicit Blocks(const Interval& whole);

  std::int64_t count() const { return count_; }
  /// Calls `body(number, begin, end)` for each block.
  void run(const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& body) const;

private:
  Interval whole_;
  std::int64_t count_ = 0;
};

/// Where the lanes along one axis of a tensor lie, in elements.
struct LaneLayout {
  LaneLayout(const Tensor& x, int axis);
  std::int64_t offset_of(std::int64_t lane) const;

  std::int64_t size = 0;
  std::int64_t stride = 0;
  Shape other_extents;
  Dims other_strides;
};

}  // namespace engine

/// Calls `body(begin, end)` for blocks that cover the interval.
template <std::invocable<std::int64_t, std::int64_t> Body>
void parallel_for_blocks(const Interval& indices, const Body& body) {
  engine::Blocks(indices).run(
      [&](std::int64_t /*block*/, std::int64_t begin, std::int64_t end) { body(begin, end); });
}

/// Calls `body(index)` once for each index: `parallel_for({0, count}, body)`.
template <class Body>
void parallel_for(const Interval& indices, const Body& body) {
  parallel_for_blocks(indices, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t position = begin; position < end; ++position) {
      body(position);
    }
  });
}

/// Calls `body(item)` once for each item of a span or a container.
template <std::ranges::forward_range Items, class Body>
void parallel_for(Items&& items, const Body& body) {
  if constexpr (std::ranges::random_access_range<Items>) {
    const auto first = std::ranges::begin(items);
    parallel_for({0, static_cast<std::int64_t>(std::ranges::distance(items))},
                 [&](std::int64_t position) { body(first[position]); });
  } else {
    std::vector<std::ranges::iterator_t<Items>> places;
    for (auto place = std::ranges::begin(items); place != std::ranges::end(items); ++place) {
      places.push_back(place);
    }
    parallel_for(places, [&](const auto& place) { body(*place); });
  }
}

/// `start` and every `map(index)`, in order, joined by an associative `combine(T, T)`. The grouping
/// depends on the interval alone, so floats have the same bits at any thread count.
template <class T, std::invocable<std::int64_t> Map, std::invocable<T, T> Combine>
T parallel_reduce(const Interval& indices, T start, const Map& map, const Combine& combine) {
  const engine::Blocks blocks(indices);
  std::vector<std::optional<T>> parts(blocks.count());
  blocks.run([&](std::int64_t block, std::int64_t begin, std::int64_t end) {
    T part = map(begin);
    for (std::int64_t position = begin + 1; position < end; ++position) {
      part = combine(std::move(part), map(position));
    }
    parts[block] = std::move(part);
  });
  for (std::optional<T>& part : parts) {
    start = combine(std::move(start), std::move(*part));
  }
  return start;
}

/// Takes tasks for `task_scope`, from its body and from other tasks.
class TaskScope {
public:
  virtual void spawn(std::function<void()> task) = 0;

protected:
  ~TaskScope() = default;
};

/// Calls `body`, and then runs the tasks that it spawned, and those that they spawn, in no set
/// order. A task must not wait for another, nor refer to the local variables of what spawned it.
void task_scope(const std::function<void(TaskScope&)>& body);

/// The elements of a tensor along one axis, where they lie: a random-access range.
template <Element T>
class Lane {
public:
  class Iterator {
  public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = std::remove_const_t<T>;
    using difference_type = std::int64_t;

    T& operator*() const { return first[position * stride]; }
    T& operator[](difference_type steps) const { return *(*this + steps); }
    Iterator operator+(difference_type steps) const { return {first, stride, position + steps}; }
    Iterator operator-(difference_type steps) const { return *this + -steps; }
    friend Iterator operator+(difference_type steps, const Iterator& from) { return from + steps; }
    difference_type operator-(const Iterator& other) const { return position - other.position; }
    Iterator& operator+=(difference_type steps) { return *this = *this + steps; }
    Iterator& operator-=(difference_type steps) { return *this += -steps; }
    Iterator& operator++() { return *this += 1; }
    Iterator& operator--() { return *this -= 1; }
    Iterator operator++(int) { return std::exchange(*this, *this + 1); }
    Iterator operator--(int) { return std::exchange(*this, *this - 1); }
    bool operator==(const Iterator& other) const { return position == other.position; }
    auto operator<=>(const Iterator& other) const { return position <=> other.position; }

    T* first = nullptr;
    std::int64_t stride = 0;
    std::int64_t position = 0;
  };

  Lane(T* first, std::int64_t size, std::int64_t stride, std::int64_t number)
      : begin_{first, stride}, size_(size), number_(number) {}

  Iterator begin() const { return begin_; }
  Iterator end() const { return begin_ + size_; }
  T& operator[](std::int64_t position) const { return begin_[position]; }
  std::int64_t size() const { return size_; }
  /// In elements.
  std::int64_t stride() const { return begin_.stride; }
  /// Which lane this is, counting through the other axes in C order.
  std::int64_t number() const { return number_; }

private:
  Iterator begin_;
  std::int64_t size_;
  std::int64_t number_;
};

/// Evaluates `x`, and calls `body(lane)` for each lane along the axis, without copying. `T` is the
/// dtype's C++ type, and const unless the body writes.
template <Element T, std::invocable<Lane<T>> Body>
void for_each_lane(const Tensor& x, int axis, const Body& body) {
  const engine::LaneLayout lanes(x, axis);
  T* const first = x.data<T>();
  parallel_for({0, lanes.other_extents.product()}, [&](std::int64_t lane) {
    body(Lane<T>(first + lanes.offset_of(lane), lanes.size, lanes.stride, lane));
  });
}

}  // namespace frit
