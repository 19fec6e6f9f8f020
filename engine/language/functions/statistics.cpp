#include <cmath>

#include <frit/elementwise.hpp>
#include <frit/statistics.hpp>

#include "engine/language/library.hpp"
#include "engine/language/values/out.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

Value weighted_average(Tensor a, const Axes& axes, std::optional<Tensor> weights, bool returned,
                       bool keep) {
  auto [mean, total] =
      average_and_weight(std::move(a), axes, std::move(weights), {.keepdims = keep});
  return returned ? tuple_of(Values{std::move(mean), std::move(total)}) : Value(std::move(mean));
}

Tensor log_of_sum(Tensor a, const Axes& axes, std::optional<Tensor> b, bool keep) {
  return b ? weighted_logsumexp(std::move(a), std::move(*b), axes, {.keepdims = keep})
           : logsumexp(std::move(a), axes, {.keepdims = keep});
}

Tensor entropy_in_base(Tensor pk, std::optional<Tensor> qk, std::optional<double> base,
                       const Axes& axes, bool keep) {
  if (base && *base <= 0) {
    fail("entropy: the base must be positive, not {}", *base);
  }
  Tensor nats = qk ? relative_entropy(std::move(pk), std::move(*qk), axes, {.keepdims = keep})
                   : entropy(std::move(pk), axes, {.keepdims = keep});
  return base ? std::move(nats) / std::log(*base) : std::move(nats);
}

MomentOptions moment_options(bool bias, const std::string& nan_policy, bool keep) {
  return {keep, bias,
          chosen<bool>("nan_policy", nan_policy, {{"propagate", false}, {"omit", true}})};
}

Tensor covariance(Tensor m, std::optional<Tensor> y, bool rowvar, bool bias,
                  std::optional<int> ddof, std::optional<Tensor> fweights,
                  std::optional<Tensor> aweights, std::optional<DType> dtype) {
  return cov(std::move(m), {std::move(y), rowvar, static_cast<double>(ddof.value_or(bias ? 0 : 1)),
                            std::move(fweights), std::move(aweights), dtype});
}

/// Absent for None and for Frobenius's norm.
std::optional<double> order_of(Value ord) {
  const std::string* name = ord.get<std::string>();
  if (name != nullptr && *name != "fro") {
    fail("frit has no norm of order '{}'; it has numbers and 'fro'", *name);
  }
  return name != nullptr || ord.is<None>() ? std::nullopt
                                           : std::optional(to<double>(std::move(ord)));
}

Tensor any_norm(Tensor x, const Value& ord, const Axes& axes, bool keep) {
  if (ord.is<std::string>() && (axes.listed() ? axes.listed()->size() : x.ndim()) != 2) {
    fail("the norm of order '{}' is over two axes", to<std::string>(ord));
  }
  return norm(std::move(x), order_of(ord), axes, {.keepdims = keep});
}

template <Metric metric>
Tensor distance(Tensor u, Tensor v) {
  return paired_distances(std::move(u), std::move(v), metric);
}

void add_distances(Library& library) {
  library.add({
      {"paired_distances", "u, v, metric='euclidean'",
       "the distances between vectors along the last axis; the other axes broadcast",
       [](Tensor u, Tensor v, const std::string& metric) {
         return paired_distances(std::move(u), std::move(v), metric_named(metric));
       }},
      {"cdist", "XA, XB, metric='euclidean'", "the distance from each row of XA to each row of XB",
       [](Tensor a, Tensor b, const std::string& metric) {
         return cdist(std::move(a), std::move(b), metric_named(metric));
       }},
      {"pdist", "X, metric='euclidean'", "the distance between each pair of rows, as a vector",
       [](Tensor x, const std::string& metric) {
         return pdist(std::move(x), metric_named(metric));
       }},
      {"scipy.spatial.distance.euclidean", "u, v", "the length of u - v",
       distance<Metric::euclidean>},
      {"scipy.spatial.distance.sqeuclidean", "u, v", "the squared length of u - v",
       distance<Metric::sqeuclidean>},
      {"scipy.spatial.distance.cityblock", "u, v", "the sum of abs(u - v)",
       distance<Metric::cityblock>},
      {"scipy.spatial.distance.chebyshev", "u, v", "the greatest of abs(u - v)",
       distance<Metric::chebyshev>},
      {"scipy.spatial.distance.cosine", "u, v", "1 less the cosine of the angle between u and v",
       distance<Metric::cosine>},
      {"scipy.spatial.distance.jaccard", "u, v",
       "the share of places where only one is non-zero, among those where either is",
       distance<Metric::jaccard>},
      {"scipy.spatial.distance.hamming", "u, v", "the share of places that differ",
       distance<Metric::hamming>},
  });
  library.add_constant("scipy.spatial", share(Module{"scipy.spatial", "scipy.spatial."}));
  library.add_constant("scipy.spatial.distance",
                       share(Module{"scipy.spatial.distance", "scipy.spatial.distance."}));
  library.add_alias("scipy.spatial.distance.cdist", "cdist");
  library.add_alias("scipy.spatial.distance.pdist", "pdist");
}

void add_norms(Library& library) {
  library.add({
      {"linalg.norm", "x, ord=None, axis=None, keepdims=False",
       "a vector norm over one axis, or a matrix norm over two", any_norm},
      {"linalg.vector_norm", "x, *, axis=None, keepdims=False, ord=2",
       "sum(abs(x) ** ord) ** (1 / ord)",
       [](Tensor x, const Axes& axes, bool keep, double order) {
         return vector_norm(std::move(x), axes, order, {.keepdims = keep});
       }},
      {"linalg.matrix_norm", "x, *, keepdims=False, ord='fro'",
       "a norm of the matrices in the last two axes",
       [](Tensor x, bool keep, const Value& ord) {
         return any_norm(std::move(x), ord, {-2, -1}, keep);
       }},
  });
  library.add_constant("linalg", share(Module{"numpy.linalg", "linalg."}));
}

void add_shape_statistics(Library& library) {
  library.add({
      {"entropy", "pk, qk=None, base=None, axis=0, *, keepdims=False",
       "Shannon's entropy of pk, or its divergence from qk", entropy_in_base},
      {"skew", "a, axis=0, bias=True, nan_policy='propagate', *, keepdims=False", "the skewness",
       [](Tensor a, const Axes& axes, bool bias, const std::string& nan_policy, bool keep) {
         return skew(std::move(a), axes, moment_options(bias, nan_policy, keep));
       }},
      {"kurtosis", "a, axis=0, fisher=True, bias=True, nan_policy='propagate', *, keepdims=False",
       "the kurtosis, less 3 by Fisher's definition",
       [](Tensor a, const Axes& axes, bool fisher, bool bias, const std::string& nan_policy,
          bool keep) {
         Tensor excess = kurtosis(std::move(a), axes, moment_options(bias, nan_policy, keep));
         return fisher ? std::move(excess) : std::move(excess) + 3;
       }},
  });
  library.add_constant("scipy.stats", share(Module{"scipy.stats", "scipy.stats."}));
  for (const std::string_view name : {"entropy", "skew", "kurtosis"}) {
    library.add_alias(fmt::format("scipy.stats.{}", name), name);
  }
}

}  // namespace

void add_statistics(Library& library) {
  constexpr std::string_view closeness = "a, b, rtol=1e-05, atol=1e-08, equal_nan=False";
  library.add({
      {"ptp", "a, axis=None, out=None, keepdims=False", "the greatest element less the least",
       [](Tensor a, const Axes& axes, Value out, bool keep) {
         return store_result(ptp(std::move(a), axes, {.keepdims = keep}), std::move(out));
       }},
      {"average", "a, axis=None, weights=None, returned=False, *, keepdims=False",
       "the weighted mean, and with returned the sum of the weights", weighted_average},
      {"logsumexp", "a, axis=None, b=None, keepdims=False",
       "log(sum(b * exp(a))), without overflow", log_of_sum},
      {"softmax", "x, axis=None", "exp(x) / sum(exp(x)), without overflow", softmax},
      {"log_softmax", "x, axis=None", "the logarithm of softmax, without underflow", log_softmax},
      {"cov",
       "m, y=None, rowvar=True, bias=False, ddof=None, fweights=None, aweights=None, *, dtype=None",
       "the matrix of covariances between variables", covariance},
      {"corrcoef", "x, y=None, rowvar=True, *, dtype=None",
       "the matrix of Pearson's correlations between variables",
       [](Tensor x, std::optional<Tensor> y, bool rowvar, std::optional<DType> dtype) {
         return corrcoef(std::move(x), {.y = std::move(y), .rowvar = rowvar, .dtype = dtype});
       }},
      {"trapezoid", "y, x=None, dx=1.0, axis=-1", "the integral by the trapezoid rule",
       [](Tensor y, std::optional<Tensor> x, double dx, int axis) {
         return x ? trapezoid(std::move(y), std::move(*x), axis)
                  : trapezoid(std::move(y), dx, axis);
       }},
      {"isclose", closeness, "whether abs(a - b) <= atol + rtol * abs(b)",
       [](Operand a, Operand b, Operand rtol, Operand atol, bool equal_nan) {
         return isclose(std::move(a), std::move(b), {std::move(rtol), std::move(atol), equal_nan});
       }},
      {"allclose", closeness, "whether every element is close",
       [](Operand a, Operand b, Operand rtol, Operand atol, bool equal_nan) {
         return allclose(std::move(a), std::move(b), {std::move(rtol), std::move(atol), equal_nan});
       }},
      {"array_equal", "a1, a2, equal_nan=False", "whether the shapes and elements are equal",
       array_equal},
  });
  add_distances(library);
  add_norms(library);
  add_shape_statistics(library);
}

}  // namespace frit::language
