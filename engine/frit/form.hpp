#pragma once

#include <cstdint>
#include <optional>

#include <frit/dims.hpp>
#include <frit/dtype.hpp>

namespace frit {

/// In a shape given to `prepare`, the extent that changes from call to call.
inline constexpr std::int64_t varying = -1;
/// How far `prepare` takes it, unless told otherwise.
inline constexpr std::int64_t default_most_extent = std::int64_t{1} << 24;

/// A tensor without its data.
struct Form {
  DType dtype = float64;
  Shape shape;
  std::optional<Dims> strides = {};  ///< in elements; C order if absent

  bool operator==(const Form&) const = default;
};

}  // namespace frit
