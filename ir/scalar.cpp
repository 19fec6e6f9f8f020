#include <fmt/core.h>

#include <cmath>
#include <limits>

#include <frit/scalar.hpp>

#include "ir/float_mode.hpp"

namespace frit {
namespace {

/// Rounds a large integer to odd, after which rounding again is as good as rounding once.
template <class From>
double to_odd_double(From value) {
  if constexpr (std::is_integral_v<From> && sizeof(From) == 8) {
    constexpr From lost = 0x7ff;
    if (std::abs(static_cast<double>(value)) >= 0x1p53) {
      value = (value | ((value & lost) + lost)) & ~lost;
    }
  }
  return static_cast<double>(value);
}

template <class To, class From>
To convert(From value) {
  if constexpr (NarrowFloat<From>) {
    return convert<To>(static_cast<double>(value));
  } else if constexpr (NarrowFloat<To>) {
    return To(to_odd_double(value));
  } else if constexpr (std::is_floating_point_v<From> && is_integer(dtype_of<To>)) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) {
      return 0;
    }
    if (value >= static_cast<From>(Limits::max())) {
      return Limits::max();
    }
    return value <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

/// Out of line, so that its arithmetic cannot be moved past a change of mode.
[[gnu::noinline]] Scalar convert_scalar(const Scalar& value, DType to) {
  return with_element_type(value.dtype(), [&](auto from) {
    const std::uint64_t bits = value.bits();
    std::memcpy(static_cast<void*>(&from), &bits, sizeof from);
    return with_element_type(to, [&]<class To>(To) { return Scalar(convert<To>(from)); });
  });
}

}  // namespace

Scalar Scalar::read(DType dtype, const void* address) {
  if (is_complex(dtype)) {
    refuse_complex(dtype);
  }
  Scalar result;
  result.dtype_ = dtype;
  std::memcpy(&result.bits_, address, itemsize(dtype));
  if (dtype == bool_) {
    result.bits_ = result.bits_ != 0 ? 1 : 0;
  }
  return result;
}

void Scalar::write(void* address) const {
  std::memcpy(address, &bits_, itemsize(dtype_));
}

Scalar Scalar::converted(DType to) const {
  if (!is_float(to) && !is_float(dtype_)) {
    return convert_scalar(*this, to);
  }
  const ir::StandardFloats standard;
  return convert_scalar(*this, to);
}

std::string to_string(Scalar value) {
  const ir::StandardFloats standard;
  switch (kind(value.dtype())) {
    case Kind::boolean: return value.as<bool>() ? "True" : "False";
    case Kind::unsigned_integer: return fmt::format("{}", value.as<std::uint64_t>());
    case Kind::signed_integer: return fmt::format("{}", value.as<std::int64_t>());
    default: break;
  }
  return value.dtype() == float64 ? fmt::format("{}", value.as<double>())
                                  : fmt::format("{}", value.as<float>());
}

}  // namespace frit
