#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include <frit/dtype.hpp>

namespace frit::language {

/// NumPy's other names.
inline constexpr auto dtype_aliases = std::to_array<std::pair<std::string_view, DType>>({
    {"bool_", bool_},
    {"int_", int64},
    {"intc", int32},
    {"intp", int64},
    {"uint", uint64},
    {"uintp", uint64},
    {"half", float16},
    {"single", float32},
    {"double", float64},
    {"csingle", complex64},
    {"cdouble", complex128},
});

/// By its own name, an alias, the name of a Python type, or a code such as "f4".
std::optional<DType> dtype_named(std::string_view text);

}  // namespace frit::language
