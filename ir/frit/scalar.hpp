#pragma once

#include <compare>
#include <cstdint>
#include <cstring>
#include <string>

#include <frit/dtype.hpp>

namespace frit {

/// One number of any real dtype. Two are equal when their dtypes and bits are.
class Scalar {
public:
  Scalar() = default;
  template <RealElement T>
  Scalar(T value) : dtype_(dtype_of<T>) {
    std::memcpy(&bits_, &value, sizeof value);
  }

  static Scalar read(DType dtype, const void* address);
  void write(void* address) const;

  DType dtype() const { return dtype_; }
  /// The element's bytes, padded with zeros.
  std::uint64_t bits() const { return bits_; }

  /// Converts as `astype` does: integers wrap, and floats saturate, with NaN as 0.
  Scalar cast(DType to) const { return to == dtype_ ? *this : converted(to); }

  template <RealElement T>
  T as() const {
    const std::uint64_t element = cast(dtype_of<T>).bits_;
    T value;
    std::memcpy(static_cast<void*>(&value), &element, sizeof value);
    return value;
  }

  auto operator<=>(const Scalar&) const = default;

private:
  Scalar converted(DType to) const;

  DType dtype_ = float64;
  std::uint64_t bits_ = 0;
};

/// The shortest text that reads back to the same value.
std::string to_string(Scalar value);

}  // namespace frit
