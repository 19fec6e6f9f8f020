#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace frit {

inline constexpr int max_rank = 64;

/// One integer per axis: a shape, strides or a list of axes. Usual ranks do not allocate.
class Dims {
public:
  using value_type = std::int64_t;

  Dims() = default;
  Dims(std::span<const std::int64_t> values) {
    for (const std::int64_t value : values) {
      push_back(value);
    }
  }
  Dims(const std::vector<std::int64_t>& values) : Dims(std::span(values)) {}
  /// Takes any mix of integer types, so that `{rows.size(), 3}` is a shape.
  template <std::integral... Integers>
  Dims(Integers... values) {
    (push_back(static_cast<std::int64_t>(values)), ...);
  }

  static Dims filled(int count, std::int64_t value) {
    Dims dims;
    while (dims.size() < count) {
      dims.push_back(value);
    }
    return dims;
  }

  int size() const { return spilled_.empty() ? held_count_ : static_cast<int>(spilled_.size()); }
  bool empty() const { return size() == 0; }
  std::int64_t* begin() { return spilled_.empty() ? held_.data() : spilled_.data(); }
  const std::int64_t* begin() const { return spilled_.empty() ? held_.data() : spilled_.data(); }
  std::int64_t* end() { return begin() + size(); }
  const std::int64_t* end() const { return begin() + size(); }
  std::int64_t& operator[](std::ptrdiff_t axis) { return begin()[axis]; }
  std::int64_t operator[](std::ptrdiff_t axis) const { return begin()[axis]; }
  std::int64_t& back() { return end()[-1]; }
  std::int64_t back() const { return end()[-1]; }

  void push_back(std::int64_t value) {
    if (held_count_ < capacity) {
      held_[held_count_++] = value;
    } else {
      spill(value);
    }
  }

  std::int64_t product() const {
    std::int64_t result = 1;
    for (const std::int64_t value : *this) {
      result *= value;
    }
    return result;
  }

  bool operator==(const Dims&) const = default;

private:
  static constexpr int capacity = 5;

  void spill(std::int64_t value);

  int held_count_ = 0;
  std::array<std::int64_t, capacity> held_{};
  std::vector<std::int64_t> spilled_;  // every value, once there are more than `capacity`
};

using Shape = Dims;

/// As Python prints a tuple: `()`, `(3,)`, `(3, 4)`.
std::string to_string(const Dims& dims);

}  // namespace frit
