#pragma once

#include <optional>
#include <span>

#include <frit/tensor.hpp>

namespace frit::bench {

/// Fails, naming the first element that differs, unless the results agree. Floats may differ by
/// `tolerance` times the expected value, and a tenth of that times the largest one.
void check_agreement(std::span<const Tensor> results, std::span<const Tensor> expected,
                     std::optional<double> tolerance);

}  // namespace frit::bench
