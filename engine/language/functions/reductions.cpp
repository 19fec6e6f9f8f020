#include <algorithm>

#include <frit/reductions.hpp>

#include "engine/language/library.hpp"
#include "engine/language/operators.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

using Reduction = Tensor (*)(Tensor, const Axes&, const ReduceOptions&);

constexpr std::string_view simple_parameters = "a, axis=None, *, keepdims=False";
template <Reduction reduce>
Tensor simple(Tensor a, const Axes& axes, bool keep) {
  return reduce(std::move(a), axes, {.keepdims = keep});
}

constexpr std::string_view typed_parameters = "a, axis=None, dtype=None, *, keepdims=False";
template <Reduction reduce>
Tensor typed(Tensor a, const Axes& axes, std::optional<DType> dtype, bool keep) {
  return reduce(std::move(a), axes, {.keepdims = keep, .dtype = dtype});
}

constexpr std::string_view spread_parameters =
    "a, axis=None, dtype=None, *, ddof=0, keepdims=False";
template <Reduction reduce>
Tensor spread(Tensor a, const Axes& axes, std::optional<DType> dtype, double ddof, bool keep) {
  return reduce(std::move(a), axes, {.keepdims = keep, .dtype = dtype, .ddof = ddof});
}

Tensor every(Tensor a, const Axes& axes, const ReduceOptions& options) {
  return all(std::move(a), axes, options);
}

// NumPy has no sum of a generator, so the bare name is Python's there, which adds whole arrays.
Value bare_sum(Value a, Value axis, std::optional<DType> dtype, bool keep) {
  if (!a.is<Iterator>()) {
    return typed<sum>(to<Tensor>(std::move(a)), to<Axes>(std::move(axis)), dtype, keep);
  }
  if (!axis.is<None>() || dtype || keep) {
    fail("the sum of a generator takes no other argument");
  }
  Value total = 0;
  for (Value& item : to<Values>(std::move(a))) {
    total = binary(Op::add, std::move(total), std::move(item));
  }
  return total;
}

// Bare `min` and `max` are NumPy's for one array, and Python's for several numbers or a generator.
template <Reduction reduce, Op beats>
Value extreme(Values values, const Axes& axes, bool keep) {
  constexpr std::string_view function = beats == Op::less ? "min" : "max";
  if (values.size() == 1 && !values[0].is<Iterator>()) {
    return simple<reduce>(to<Tensor>(std::move(values[0])), axes, keep);
  }
  if (values.size() == 1) {
    values = to<Values>(std::move(values[0]));
  } else if (!std::ranges::all_of(values, is_single_number)) {
    fail(
        "{0}(a, b) takes only numbers; write {0}imum(a, b) to compare elements, or "
        "{0}(a, axis=b) to reduce along an axis",
        function);
  }
  if (values.empty() || axes.listed() || keep) {
    fail("{} takes one array, or at least one number and no keyword", function);
  }
  Value best = values[0];
  for (Value& candidate : std::span(values).subspan(1)) {
    if (to<bool>(compare(beats, candidate, best))) {
      best = std::move(candidate);
    }
  }
  return best;
}

}  // namespace

void add_reductions(Library& library) {
  using enum Role;
  library.add({
      {"sum", typed_parameters, "the sum", typed<sum>, also_method},
      {"prod", typed_parameters, "the product", typed<prod>, also_method},
      {"mean", typed_parameters, "the arithmetic mean", typed<mean>, also_method},
      {"var", spread_parameters, "the variance, over the count less ddof", spread<var>,
       also_method},
      {"std", spread_parameters, "the standard deviation", spread<frit::std>, also_method},
      {"min", simple_parameters, "the least element; NaN if any is", simple<min>, also_method},
      {"max", simple_parameters, "the greatest element; NaN if any is", simple<max>, also_method},
      {"argmin", simple_parameters, "the first position of the least element", simple<argmin>,
       also_method},
      {"argmax", simple_parameters, "the first position of the greatest element", simple<argmax>,
       also_method},
      {"any", simple_parameters, "whether some element is non-zero", simple<any>, also_method},
      {"all", simple_parameters, "whether every element is non-zero", simple<every>, also_method},
      {"count_nonzero", simple_parameters, "the number of non-zero elements",
       simple<count_nonzero>},
      {"builtins.sum", typed_parameters, "the sum of an array's elements or a generator's items",
       bare_sum},
      {"builtins.min", "*values, axis=None, keepdims=False",
       "the least element of one array, or the least of several numbers", extreme<min, Op::less>},
      {"builtins.max", "*values, axis=None, keepdims=False",
       "the greatest element of one array, or the greatest of several numbers",
       extreme<max, Op::greater>},
  });
  library.add_alias("amin", "min");
  library.add_alias("amax", "max");
}

}  // namespace frit::language
