#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

namespace frit {

enum class DType : std::uint8_t {
  bool_,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};
using enum DType;

/// In the order in which NumPy's "same kind" rule allows a cast.
enum class Kind : std::uint8_t { boolean, unsigned_integer, signed_integer, floating, complex };

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  Kind kind;
  int itemsize;
};

inline constexpr std::array<DTypeInfo, 15> dtype_table{{
    {bool_, "bool", Kind::boolean, 1},
    {int8, "int8", Kind::signed_integer, 1},
    {int16, "int16", Kind::signed_integer, 2},
    {int32, "int32", Kind::signed_integer, 4},
    {int64, "int64", Kind::signed_integer, 8},
    {uint8, "uint8", Kind::unsigned_integer, 1},
    {uint16, "uint16", Kind::unsigned_integer, 2},
    {uint32, "uint32", Kind::unsigned_integer, 4},
    {uint64, "uint64", Kind::unsigned_integer, 8},
    {float16, "float16", Kind::floating, 2},
    {bfloat16, "bfloat16", Kind::floating, 2},
    {float32, "float32", Kind::floating, 4},
    {float64, "float64", Kind::floating, 8},
    {complex64, "complex64", Kind::complex, 8},
    {complex128, "complex128", Kind::complex, 16},
}};

/// The dtypes that a Scalar can have and that the IR knows: all but the complex ones.
inline constexpr std::span real_dtype_table = std::span(dtype_table).first<13>();

constexpr const DTypeInfo& info(DType dtype) {
  return dtype_table[static_cast<int>(dtype)];
}
constexpr std::string_view name(DType dtype) {
  return info(dtype).name;
}
constexpr Kind kind(DType dtype) {
  return info(dtype).kind;
}
constexpr int itemsize(DType dtype) {
  return info(dtype).itemsize;
}
constexpr bool is_float(DType dtype) {
  return kind(dtype) == Kind::floating;
}
/// A 16-bit float is only stored: it is computed in float32, and rounded after each operation.
constexpr bool is_narrow_float(DType dtype) {
  return dtype == float16 || dtype == bfloat16;
}
constexpr bool is_complex(DType dtype) {
  return kind(dtype) == Kind::complex;
}
constexpr bool is_inexact(DType dtype) {
  return is_float(dtype) || is_complex(dtype);
}
constexpr bool is_signed(DType dtype) {
  return kind(dtype) == Kind::signed_integer;
}
constexpr bool is_unsigned(DType dtype) {
  return kind(dtype) == Kind::unsigned_integer;
}
constexpr bool is_integer(DType dtype) {
  return is_signed(dtype) || is_unsigned(dtype);
}

/// The dtype of a complex number's parts. Any other dtype stays as it is.
constexpr DType real_dtype(DType dtype) {
  return dtype == complex64 ? float32 : dtype == complex128 ? float64 : dtype;
}

/// The bits of a float's significand after the point.
constexpr int fraction_bits(DType dtype) {
  return dtype == bfloat16 ? 7 : dtype == float16 ? 10 : dtype == float32 ? 23 : 52;
}
/// Also the greatest exponent of a finite number.
constexpr int exponent_bias(DType dtype) {
  return (1 << (8 * itemsize(dtype) - fraction_bits(dtype) - 2)) - 1;
}

/// Of the two 16-bit floats, it finds float16.
constexpr std::optional<DType> find_dtype(Kind wanted, int bytes) {
  for (const DTypeInfo& row : dtype_table) {
    if (row.kind == wanted && row.itemsize == bytes) {
      return row.dtype;
    }
  }
  return std::nullopt;
}

/// The smallest dtype that holds the values of both, by NumPy's rules. bfloat16 meets other dtypes
/// as float16 does, and the two together give float32.
DType promote_types(DType a, DType b);

/// Throws the error of a function that was given complex numbers, and takes only real ones.
[[noreturn]] void refuse_complex(DType dtype);

/// One element of a 16-bit float as it lies in memory.
template <DType Format>
struct Narrow {
  std::uint16_t bits = 0;

  Narrow() = default;
  explicit Narrow(double value);
  explicit operator double() const;
};
using Half = Narrow<float16>;
using BFloat16 = Narrow<bfloat16>;

template <class T>
concept NarrowFloat =
    std::is_same_v<const T, const Half> || std::is_same_v<const T, const BFloat16>;

template <class T>
concept RealElement = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || NarrowFloat<T>;

/// `std::complex<float>` or `std::complex<double>`, told by their form to spare including them.
template <class T>
concept ComplexElement = requires(const T& number) {
  requires std::is_floating_point_v<decltype(number.real() + number.imag())>;
  requires sizeof(T) == 2 * sizeof(number.real()) && sizeof(T) <= 16;
};

/// A C++ type that can be a tensor's element.
template <class T>
concept Element = RealElement<T> || ComplexElement<T>;

template <Element T>
inline constexpr DType dtype_of =
    std::is_same_v<const T, const BFloat16>
        ? bfloat16
        : *find_dtype(std::is_same_v<const T, const bool> ? Kind::boolean
                      : ComplexElement<T>                 ? Kind::complex
                      : !std::is_integral_v<T>            ? Kind::floating
                      : std::is_signed_v<T>               ? Kind::signed_integer
                                                          : Kind::unsigned_integer,
                      sizeof(T));

/// Calls `function` with a zero of the dtype's C++ type. A complex dtype is an error.
template <class Function>
decltype(auto) with_element_type(DType dtype, Function&& function) {
  switch (dtype) {
    case bool_: return function(bool{});
    case int8: return function(std::int8_t{});
    case int16: return function(std::int16_t{});
    case int32: return function(std::int32_t{});
    case int64: return function(std::int64_t{});
    case uint8: return function(std::uint8_t{});
    case uint16: return function(std::uint16_t{});
    case uint32: return function(std::uint32_t{});
    case uint64: return function(std::uint64_t{});
    case float16: return function(Half{});
    case bfloat16: return function(BFloat16{});
    case float32: return function(float{});
    case complex64:
    case complex128: refuse_complex(dtype);
    case float64: break;
  }
  return function(double{});
}

}  // namespace frit
