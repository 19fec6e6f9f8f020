#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <frit/dtype.hpp>

namespace frit::io {

/// NumPy's short name for a dtype, without a byte order: "f4", "u1". It has none for bfloat16,
/// which here shares that of float16.
inline std::string code_of(DType dtype) {
  constexpr std::string_view letter_of_kind = "buifc";
  return letter_of_kind[static_cast<int>(kind(dtype))] + std::to_string(itemsize(dtype));
}

inline std::optional<DType> dtype_of_code(std::string_view code) {
  for (const DTypeInfo& row : dtype_table) {
    if (code_of(row.dtype) == code) {
      return row.dtype;
    }
  }
  return std::nullopt;
}

}  // namespace frit::io
