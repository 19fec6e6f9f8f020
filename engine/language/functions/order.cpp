#include <algorithm>
#include <array>

#include <frit/order.hpp>

#include "engine/language/library.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

using Axis = std::optional<int>;

// One stable algorithm serves for every kind.
constexpr std::string_view sort_parameters =
    "a, axis=-1, kind=None, *, stable=None, descending=False";
template <Tensor (*arrange)(Tensor, Axis, const SortOptions&)>
Tensor arranged(Tensor a, Axis axis, const std::optional<std::string>& kind,
                const Value& /*stable*/, bool descending) {
  constexpr std::array kinds{"quicksort", "mergesort", "heapsort", "stable"};
  if (kind && std::ranges::find(kinds, *kind) == kinds.end()) {
    fail("the kind of a sort is quicksort, mergesort, heapsort or stable, not '{}'", *kind);
  }
  return arrange(std::move(a), axis, {.descending = descending});
}

void sort_in_place(Tensor a, int axis, const std::optional<std::string>& kind, const Value& stable,
                   bool descending) {
  a.assign(arranged<sort>(a, axis, kind, stable, descending));
}

Value unique_with(Tensor a, bool wants_index, bool wants_inverse, bool wants_counts, Axis axis,
                  bool equal_nan) {
  const UniqueOptions options{.axis = axis, .equal_nan = equal_nan};
  if (!wants_index && !wants_inverse) {
    if (!wants_counts) {
      return unique(std::move(a), options);
    }
    const auto [values, counts] = unique_counts(std::move(a), options);
    return tuple_of(Values{values, counts});
  }
  const Unique found = unique_all(std::move(a), options);
  Values results{found.values};
  for (const auto& [is_wanted, result] : {std::pair{wants_index, found.indices},
                                          {wants_inverse, found.inverse_indices},
                                          {wants_counts, found.counts}}) {
    if (is_wanted) {
      results.emplace_back(result);
    }
  }
  return tuple_of(std::move(results));
}

Value all_about_unique(Tensor x) {
  const auto [values, indices, inverse, counts] = unique_all(std::move(x));
  return named_tuple(
      "UniqueAllResult",
      {{"values", values}, {"indices", indices}, {"inverse_indices", inverse}, {"counts", counts}});
}

Value counts_of_unique(Tensor x) {
  const auto [values, counts] = unique_counts(std::move(x));
  return named_tuple("UniqueCountsResult", {{"values", values}, {"counts", counts}});
}

Value inverse_of_unique(Tensor x) {
  const Unique found = unique_all(std::move(x));
  return named_tuple("UniqueInverseResult",
                     {{"values", found.values}, {"inverse_indices", found.inverse_indices}});
}

constexpr std::string_view median_parameters = "a, axis=None, out=None, *, keepdims=False";
template <Tensor (*find)(Tensor, const Axes&, const ReduceOptions&)>
Tensor middle(Tensor a, const Axes& axes, bool keep) {
  return find(std::move(a), axes, {.keepdims = keep});
}

Between method_named(const std::string& name) {
  using enum Between;
  return chosen<Between>("method", name,
                         {{"linear", linear},
                          {"lower", lower},
                          {"higher", higher},
                          {"nearest", nearest},
                          {"midpoint", midpoint}});
}

constexpr std::string_view quantile_parameters =
    "a, q, axis=None, out=None, *, method='linear', keepdims=False";
template <Tensor (*find)(Tensor, Operand, const Axes&, const QuantileOptions&)>
Tensor ranked(Tensor a, Operand q, const Axes& axes, const std::string& method, bool keep) {
  return find(std::move(a), std::move(q), axes, {.keepdims = keep, .method = method_named(method)});
}

}  // namespace

void add_order(Library& library) {
  using enum Role;
  library.add({
      {"sort", sort_parameters, "a sorted copy, with NaN last", arranged<sort>},
      {"ndarray.sort", sort_parameters, "sorts in place, with NaN last", sort_in_place},
      {"argsort", sort_parameters,
       "the positions that would sort a; equal elements keep their order", arranged<argsort>,
       also_method},
      {"lexsort", "keys, axis=-1",
       "the positions that would sort by several keys, the last one first", lexsort},
      {"partition", "a, kth, axis=-1", "a copy with the kth elements where a sort would put them",
       partition},
      {"ndarray.partition", "a, kth, axis=-1", "puts the kth elements where a sort would, in place",
       [](Tensor a, const Dims& places, int axis) { a.assign(partition(a, places, axis)); }},
      {"argpartition", "a, kth, axis=-1", "the positions that would partition a", argpartition,
       also_method},
      {"unique",
       "ar, return_index=False, return_inverse=False, return_counts=False, axis=None, *, "
       "equal_nan=True",
       "the distinct elements, or slices along an axis, in rising order", unique_with},
      {"unique_values", "x", "the distinct elements; no NaN equals another",
       [](Tensor x) { return unique(std::move(x), {.equal_nan = false}); }},
      {"unique_counts", "x", "the distinct values and their counts", counts_of_unique},
      {"unique_inverse", "x", "the distinct values and the inverse_indices that rebuild x",
       inverse_of_unique},
      {"unique_all", "x",
       "the distinct values, their first indices, the inverse_indices and the counts",
       all_about_unique},
      {"median", median_parameters, "the middle element, or the mean of the middle two",
       middle<median>},
      {"nanmedian", median_parameters, "the median, skipping NaN", middle<nanmedian>},
      {"quantile", quantile_parameters, "the value below which a share q of the elements lie",
       ranked<quantile>},
      {"nanquantile", quantile_parameters, "the quantile, skipping NaN", ranked<nanquantile>},
      {"percentile", quantile_parameters, "the value below which q per cent of the elements lie",
       ranked<percentile>},
      {"nanpercentile", quantile_parameters, "the percentile, skipping NaN", ranked<nanpercentile>},
  });
}

}  // namespace frit::language
