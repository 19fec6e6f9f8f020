#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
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

  Dims(const Dims& other) : size_(other.size_), storage_(other.storage_) {
    if (is_spilled()) {
      copy_spilled();
    }
  }
  Dims(Dims&& other) noexcept : size_(other.size_), storage_(other.storage_) { other.disown(); }
  Dims& operator=(const Dims& other) { return *this = Dims(other); }
  Dims& operator=(Dims&& other) noexcept {
    if (this != &other) {
      release();
      size_ = other.size_;
      storage_ = other.storage_;
      other.disown();
    }
    return *this;
  }
  ~Dims() { release(); }

  static Dims filled(int count, std::int64_t value) {
    Dims dims;
    while (dims.size() < count) {
      dims.push_back(value);
    }
    return dims;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::int64_t* begin() { return is_spilled() ? storage_.spilled : storage_.held.data(); }
  const std::int64_t* begin() const {
    return is_spilled() ? storage_.spilled : storage_.held.data();
  }
  std::int64_t* end() { return begin() + size(); }
  const std::int64_t* end() const { return begin() + size(); }
  std::int64_t& operator[](std::ptrdiff_t axis) { return begin()[axis]; }
  std::int64_t operator[](std::ptrdiff_t axis) const { return begin()[axis]; }
  std::int64_t& back() { return end()[-1]; }
  std::int64_t back() const { return end()[-1]; }

  void push_back(std::int64_t value) {
    if (size_ < capacity) {
      storage_.held[size_++] = value;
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

  bool operator==(const Dims& other) const {
    bool is_equal = size_ == other.size_;
    for (int axis = 0; is_equal && axis < size_; ++axis) {
      is_equal = (*this)[axis] == other[axis];
    }
    return is_equal;
  }

private:
  static constexpr int capacity = 5;

  // Tensors and edges are moved many times for each operation, so this is kept to 48 bytes.
  union Storage {
    std::array<std::int64_t, capacity> held{};
    std::int64_t* spilled;  // every value, once there are more than `capacity`
  };

  bool is_spilled() const { return size_ > capacity; }
  void spill(std::int64_t value);
  void copy_spilled();
  void free_spilled() noexcept;
  void release() noexcept {
    if (is_spilled()) [[unlikely]] {
      free_spilled();
    }
  }
  void disown() noexcept { size_ = is_spilled() ? 0 : size_; }

  int size_ = 0;
  Storage storage_;
};

using Shape = Dims;

/// As Python prints a tuple: `()`, `(3,)`, `(3, 4)`.
std::string to_string(const Dims& dims);

}  // namespace frit
