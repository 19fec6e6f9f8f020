#pragma once

#include <array>
#include <cstdint>
#include <optional>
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
  float32,
  float64,
};
using enum DType;

/// In the order in which NumPy's "same kind" rule allows a cast.
enum class Kind : std::uint8_t { boolean, unsigned_integer, signed_integer, floating };

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  Kind kind;
  int itemsize;
};

inline constexpr std::array<DTypeInfo, 12> dtype_table{{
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
    {float32, "float32", Kind::floating, 4},
    {float64, "float64", Kind::floating, 8},
}};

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
constexpr bool is_signed(DType dtype) {
  return kind(dtype) == Kind::signed_integer;
}
constexpr bool is_unsigned(DType dtype) {
  return kind(dtype) == Kind::unsigned_integer;
}
constexpr bool is_integer(DType dtype) {
  return is_signed(dtype) || is_unsigned(dtype);
}

constexpr std::optional<DType> find_dtype(Kind wanted, int bytes) {
  for (const DTypeInfo& row : dtype_table) {
    if (row.kind == wanted && row.itemsize == bytes) {
      return row.dtype;
    }
  }
  return std::nullopt;
}

/// The smallest dtype that holds the values of both, by NumPy's rules.
DType promote_types(DType a, DType b);

/// One float16 element as it lies in memory.
struct Half {
  std::uint16_t bits = 0;

  Half() = default;
  explicit Half(double value);
  explicit operator double() const;
};

/// A C++ type that can be a tensor's element.
template <class T>
concept Element =
    (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<const T, const Half>;

template <Element T>
inline constexpr DType dtype_of = *find_dtype(std::is_same_v<const T, const bool> ? Kind::boolean
                                              : !std::is_integral_v<T>            ? Kind::floating
                                              : std::is_signed_v<T> ? Kind::signed_integer
                                                                    : Kind::unsigned_integer,
                                              sizeof(T));

/// Calls `function` with a zero of the dtype's C++ type.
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
    case float32: return function(float{});
    case float64: break;
  }
  return function(double{});
}

}  // namespace frit
