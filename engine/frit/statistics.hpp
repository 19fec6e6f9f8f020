#pragma once

#include <optional>
#include <string_view>

#include <frit/reductions.hpp>

// Functions of NumPy and SciPy that are a few reductions put together. Of `ReduceOptions`, they
// take only `keepdims`.

namespace frit {

/// The greatest element less the least.
Tensor ptp(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});

struct WeightedMean {
  Tensor mean;
  Tensor total_weight;
};
/// The weights have the shape of `x`, or that of its listed axes.
WeightedMean average_and_weight(Tensor x, const Axes& axes, std::optional<Tensor> weights,
                                const ReduceOptions& options = {});
Tensor average(Tensor x, const Axes& axes = {}, std::optional<Tensor> weights = {},
               const ReduceOptions& options = {});

/// `log(sum(exp(x)))`, without overflow.
Tensor logsumexp(Tensor x, const Axes& axes = {}, const ReduceOptions& options = {});
/// `log(sum(weights * exp(x)))`.
Tensor weighted_logsumexp(Tensor x, Tensor weights, const Axes& axes = {},
                          const ReduceOptions& options = {});
Tensor softmax(Tensor x, const Axes& axes = {});
Tensor log_softmax(Tensor x, const Axes& axes = {});

/// Shannon's entropy in nats, of `p` scaled to sum to 1.
Tensor entropy(Tensor p, const Axes& axes = 0, const ReduceOptions& options = {});
/// The Kullback-Leibler divergence of `p` from `q`, each scaled to sum to 1.
Tensor relative_entropy(Tensor p, Tensor q, const Axes& axes = 0,
                        const ReduceOptions& options = {});

struct MomentOptions {
  bool keepdims = false;
  bool bias = true;  ///< false corrects for the size of the sample
  bool omit_nan = false;
};
Tensor skew(Tensor x, const Axes& axes = 0, const MomentOptions& options = {});
/// Fisher's, which is 0 for a normal distribution.
Tensor kurtosis(Tensor x, const Axes& axes = 0, const MomentOptions& options = {});

struct CovarianceOptions {
  std::optional<Tensor> y;  ///< more variables
  bool rowvar = true;       ///< each row is a variable, and each column an observation
  double ddof = 1;
  std::optional<Tensor> fweights;  ///< how often each observation was made
  std::optional<Tensor> aweights;  ///< how much each is to be trusted
  std::optional<DType> dtype;
};
Tensor cov(Tensor x, const CovarianceOptions& options = {});
Tensor corrcoef(Tensor x, const CovarianceOptions& options = {});

/// The integral of `y` by the trapezoid rule, at points `dx` apart.
Tensor trapezoid(Tensor y, double dx = 1, int axis = -1);
/// The same at the points `x`.
Tensor trapezoid(Tensor y, Tensor x, int axis = -1);

struct Tolerance {
  Operand rtol = 1e-5;
  Operand atol = 1e-8;
  bool equal_nan = false;
};
/// Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.
Tensor isclose(Operand a, Operand b, const Tolerance& tolerance = {});
bool allclose(Operand a, Operand b, const Tolerance& tolerance = {});
/// Whether the shapes and the elements are equal.
bool array_equal(Tensor a, Tensor b, bool equal_nan = false);

/// `sum(abs(x) ** order) ** (1 / order)`, with its limits for an order of 0 or an infinity.
Tensor vector_norm(Tensor x, const Axes& axes = {}, double order = 2,
                   const ReduceOptions& options = {});
/// Frobenius's norm without an order; otherwise that of order 1, -1 or an infinity.
Tensor matrix_norm(Tensor x, const Dims& axes = {-2, -1}, std::optional<double> order = {},
                   const ReduceOptions& options = {});
/// NumPy's `linalg.norm`: a vector norm over one axis, and a matrix norm over two.
Tensor norm(Tensor x, std::optional<double> order = {}, const Axes& axes = {},
            const ReduceOptions& options = {});

enum class Metric : std::uint8_t {
  euclidean,
  sqeuclidean,
  cityblock,  ///< Manhattan
  chebyshev,
  cosine,
  jaccard,  ///< between the sets of non-zero places
  hamming,  ///< the share of places that differ
};
Metric metric_named(std::string_view name);

/// The distances between vectors that lie along the last axis. The other axes broadcast.
Tensor paired_distances(Tensor u, Tensor v, Metric metric = Metric::euclidean);
/// The float64 distance from each row of `a` to each row of `b`.
Tensor cdist(Tensor a, Tensor b, Metric metric = Metric::euclidean);
/// The float64 distances between rows (0, 1), (0, 2), ..., (1, 2), and so on.
Tensor pdist(Tensor x, Metric metric = Metric::euclidean);

}  // namespace frit
