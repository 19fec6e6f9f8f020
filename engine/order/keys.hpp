#pragma once

#include <frit/tensor.hpp>

// Every real dtype is sorted as signed integers of the same order. The conversions are elementwise,
// so they fuse with what comes before and after the sort.

namespace frit::engine {

/// Keys that rise as the values rise, or as they fall. NaN is the greatest either way, and -0.0
/// counts as less than 0.0.
Tensor to_keys(Tensor values, bool descending = false);

/// The reverse. All NaNs have become one.
Tensor from_keys(Tensor keys, DType dtype, bool descending = false);

}  // namespace frit::engine
