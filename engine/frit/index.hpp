#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <variant>

namespace frit {

/// An omitted bound: `slice(1, _)` is `1:`.
inline constexpr std::nullopt_t _ = std::nullopt;

struct Slice {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> stop;
  std::int64_t step = 1;
};

/// Python's `start:stop:step`.
constexpr Slice slice(std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                      std::int64_t step = 1) {
  return {start, stop, step};
}

struct NewAxis {};
inline constexpr NewAxis newaxis;

struct Ellipsis {};
inline constexpr Ellipsis ellipsis;

/// What stands between two commas of `x[...]`.
using Index = std::variant<std::int64_t, Slice, NewAxis, Ellipsis>;

template <std::integral Integer>
Index to_index(Integer position) {
  return static_cast<std::int64_t>(position);
}
inline Index to_index(Index index) {
  return index;
}

}  // namespace frit
