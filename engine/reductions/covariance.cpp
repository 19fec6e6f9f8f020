#include <algorithm>

#include <frit/complex.hpp>
#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/joining.hpp>
#include <frit/products.hpp>
#include <frit/statistics.hpp>

#include "engine/core/build.hpp"
#include "engine/core/primitives.hpp"
#include "engine/elementwise/complex.hpp"
#include "ir/error.hpp"

namespace frit {
namespace {

using namespace engine;

/// One variable in each row.
Tensor as_variables(Tensor x, bool rowvar, DType dtype) {
  if (x.ndim() > 2) {
    fail("cov takes vectors and matrices, not the shape {}", to_string(x.shape()));
  }
  x = with_dtype(std::move(x), dtype);
  if (x.ndim() < 2) {
    return reshape(x, {1, x.size()});
  }
  return rowvar ? std::move(x) : transpose(std::move(x));
}

/// A view if `x` is real, so that a product of the two stores it only once.
Tensor adjoint(Tensor x) {
  return transpose(conjugated(std::move(x)));
}

Tensor observation_weights(std::string_view option, const std::optional<Tensor>& weights,
                           const Tensor& variables) {
  const Shape shape{variables.shape(1)};
  if (!weights) {
    return ones(shape);
  }
  if (weights->shape() != shape) {
    fail("cov: {} must have the shape {}, not {}", option, to_string(shape),
         to_string(weights->shape()));
  }
  if (any(*weights < 0)) {
    fail("cov: {} cannot be negative", option);
  }
  return with_dtype(*weights, float64);
}

}  // namespace

Tensor cov(Tensor x, const CovarianceOptions& options) {
  const DType given = options.y ? promote_types(x.dtype(), options.y->dtype()) : x.dtype();
  const DType dtype = options.dtype.value_or(promote_types(given, float64));
  if (!is_inexact(dtype)) {
    fail("cov needs a float or complex dtype, not {}", name(dtype));
  }
  x = as_variables(std::move(x), options.rowvar, dtype);
  if (options.y) {
    Tensor y = as_variables(*options.y, options.rowvar, dtype);
    if (y.shape(1) != x.shape(1)) {
      fail("cov: there are {} observations of x and {} of y", x.shape(1), y.shape(1));
    }
    x = join({std::move(x), std::move(y)}, 0);
  }
  if (!options.fweights && !options.aweights) {
    const double freedom = std::max(static_cast<double>(x.shape(1)) - options.ddof, 0.0);
    x = x - mean(x, 1, keepdims);
    return squeeze(matmul(x, adjoint(x)) / freedom);
  }
  const Tensor frequency = observation_weights("fweights", options.fweights, x);
  if (any(frequency != rint(frequency))) {
    fail("cov: fweights must be whole numbers");
  }
  const Tensor trust = observation_weights("aweights", options.aweights, x);
  const Tensor weights = frequency * trust;
  const Tensor total = sum(weights);
  Tensor freedom = maximum(total - options.ddof * sum(weights * trust) / total, 0);
  x = with_dtype(x - average(x, 1, weights, keepdims), dtype);
  return squeeze(matmul(x, adjoint(x * weights)) / std::move(freedom));
}

Tensor corrcoef(Tensor x, const CovarianceOptions& options) {
  const Tensor covariance = cov(std::move(x), options);
  if (covariance.ndim() == 0) {
    return covariance / covariance;
  }
  const Tensor deviations = sqrt(diagonal(real(covariance)));
  Tensor ratio = covariance / deviations(all, newaxis) / deviations;
  return is_complex(ratio.dtype())
             ? make_complex(clip(real(ratio), -1, 1), clip(imag(ratio), -1, 1))
             : clip(std::move(ratio), -1, 1);
}

}  // namespace frit
