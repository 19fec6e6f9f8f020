#include <algorithm>
#include <limits>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/folds.hpp>
#include <frit/reductions.hpp>

#include "engine/core/promotion.hpp"
#include "engine/language/functions/reducing.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/iteration.hpp"
#include "engine/language/values/operators.hpp"
#include "engine/language/values/out.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

using Reduction = Tensor (*)(Tensor, const Axes&, const ReduceOptions&);

Value call(Reduction reduce, Tensor a, const Axes& axes, Value out, const ReduceOptions& options) {
  return store_result(reduce(std::move(a), axes, options), std::move(out));
}

constexpr std::string_view total_parameters =
    "a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=None";
template <Reduction reduce>
Value total(Tensor a, const Axes& axes, std::optional<DType> dtype, Value out, bool keep,
            std::optional<Operand> initial, std::optional<Tensor> where) {
  const ReduceOptions options{keep, dtype_for(out, a, dtype), 0, std::move(where),
                              std::move(initial)};
  return call(reduce, std::move(a), axes, std::move(out), options);
}

constexpr std::string_view mean_parameters =
    "a, axis=None, dtype=None, out=None, keepdims=False, *, where=None";
template <Reduction reduce>
Value centre(Tensor a, const Axes& axes, std::optional<DType> dtype, Value out, bool keep,
             std::optional<Tensor> where) {
  return total<reduce>(std::move(a), axes, dtype, std::move(out), keep, {}, std::move(where));
}

constexpr std::string_view spread_parameters =
    "a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=None, correction=None";
template <Reduction reduce>
Value spread(Tensor a, const Axes& axes, std::optional<DType> dtype, Value out, double ddof,
             bool keep, std::optional<Tensor> where, std::optional<double> correction) {
  if (correction && ddof != 0) {
    fail("correction is another name for ddof; give only one");
  }
  return call(reduce, std::move(a), axes, std::move(out),
              {keep, dtype, correction.value_or(ddof), std::move(where)});
}

constexpr std::string_view bound_parameters =
    "a, axis=None, out=None, keepdims=False, initial=None, where=None";
template <Reduction reduce>
Value bound(Tensor a, const Axes& axes, Value out, bool keep, std::optional<Operand> initial,
            std::optional<Tensor> where) {
  return call(reduce, std::move(a), axes, std::move(out),
              {.keepdims = keep, .where = std::move(where), .initial = std::move(initial)});
}

constexpr std::string_view truth_parameters =
    "a, axis=None, out=None, keepdims=False, *, where=None";
template <Reduction reduce>
Value truth(Tensor a, const Axes& axes, Value out, bool keep, std::optional<Tensor> where) {
  return bound<reduce>(std::move(a), axes, std::move(out), keep, {}, std::move(where));
}

constexpr std::string_view position_parameters = "a, axis=None, out=None, *, keepdims=False";
template <Reduction reduce>
Value position(Tensor a, const Axes& axes, Value out, bool keep) {
  return call(reduce, std::move(a), axes, std::move(out), {.keepdims = keep});
}

constexpr std::string_view simple_parameters = "a, axis=None, *, keepdims=False";
template <Reduction reduce>
Tensor simple(Tensor a, const Axes& axes, bool keep) {
  return reduce(std::move(a), axes, {.keepdims = keep});
}

Tensor every(Tensor a, const Axes& axes, const ReduceOptions& options) {
  return all(std::move(a), axes, options);
}

// NumPy has no sum of a generator, so the bare name is Python's there, which adds whole arrays.
Value bare_sum(Value a, Value axis, std::optional<DType> dtype, Value out, bool keep,
               std::optional<Operand> initial, std::optional<Tensor> where) {
  if (!a.is<Iterator>()) {
    return total<sum>(to<Tensor>(std::move(a)), to<Axes>(std::move(axis)), dtype, std::move(out),
                      keep, std::move(initial), std::move(where));
  }
  if (!axis.is<None>() || dtype || !out.is<None>() || keep || initial || where) {
    fail("the sum of a generator takes no other argument");
  }
  Value result = 0;
  for_each_item(iterate(std::move(a)), [&](Value item) {
    result = binary(Op::add, std::move(result), std::move(item));
    return true;
  });
  return result;
}

// Bare `min` and `max` are NumPy's for one array, and Python's for several numbers or a generator.
template <Reduction reduce, Op beats>
Value extreme(Values values, const Axes& axes, Value out, bool keep, std::optional<Operand> initial,
              std::optional<Tensor> where) {
  constexpr std::string_view function = beats == Op::less ? "min" : "max";
  if (values.size() == 1 && !values[0].is<Iterator>()) {
    return bound<reduce>(to<Tensor>(std::move(values[0])), axes, std::move(out), keep,
                         std::move(initial), std::move(where));
  }
  if (values.size() == 1) {
    values = to<Values>(std::move(values[0]));
  } else if (!std::ranges::all_of(values, is_single_number)) {
    fail(
        "{0}(a, b) takes only numbers; write {0}imum(a, b) to compare elements, or "
        "{0}(a, axis=b) to reduce along an axis",
        function);
  }
  if (values.empty() || axes.listed() || !out.is<None>() || keep || initial || where) {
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

Tensor reduce_logs(LogSum combine, Tensor a, const Axes& axes, const ReduceOptions& options) {
  constexpr double log_of_zero = -std::numeric_limits<double>::infinity();
  const DType dtype = options.dtype.value_or(engine::computing_dtype(Op::log, a.dtype()));
  a = astype(std::move(a), dtype);
  return reduce({.start = asarray(options.initial.value_or(log_of_zero), dtype),
                 .combine = combine,
                 .commutative = true},
                options.where ? where(*options.where, std::move(a), log_of_zero) : std::move(a),
                axes, {.keepdims = options.keepdims});
}

Value reduce_with(const Value& ufunc, Tensor a, const Axes& axes, std::optional<DType> dtype,
                  Value out, bool keep, std::optional<Operand> initial,
                  std::optional<Tensor> where) {
  ReduceOptions options{keep, dtype, 0, std::move(where), std::move(initial)};
  if (const LogSum combine = log_sum_of(ufunc)) {
    return store_result(reduce_logs(combine, std::move(a), axes, options), std::move(out));
  }
  const Op op = op_of(ufunc);
  if (op == Op::add || op == Op::multiply) {
    options.dtype = dtype_for(out, a, dtype);
  }
  return store_result(reduce(op, std::move(a), axes, options), std::move(out));
}

}  // namespace

void add_reductions(Library& library) {
  using enum Role;
  constexpr std::string_view extreme_parameters =
      "*values, axis=None, out=None, keepdims=False, initial=None, where=None";
  library.add({
      {"sum", total_parameters, "the sum", total<sum>, also_method},
      {"prod", total_parameters, "the product", total<prod>, also_method},
      {"mean", mean_parameters, "the arithmetic mean", centre<mean>, also_method},
      {"var", spread_parameters, "the variance, over the count less ddof", spread<var>,
       also_method},
      {"std", spread_parameters, "the standard deviation", spread<frit::std>, also_method},
      {"min", bound_parameters, "the least element; NaN if any is", bound<min>, also_method},
      {"max", bound_parameters, "the greatest element; NaN if any is", bound<max>, also_method},
      {"argmin", position_parameters, "the first position of the least element", position<argmin>,
       also_method},
      {"argmax", position_parameters, "the first position of the greatest element",
       position<argmax>, also_method},
      {"any", truth_parameters, "whether some element is non-zero", truth<any>, also_method},
      {"all", truth_parameters, "whether every element is non-zero", truth<every>, also_method},
      {"count_nonzero", simple_parameters, "the number of non-zero elements",
       simple<count_nonzero>},
      {"first_index", simple_parameters, "the first position that is true, or -1",
       simple<first_index>},
      {"last_index", simple_parameters, "the last position that is true, or -1",
       simple<last_index>},

      {"nansum", total_parameters, "the sum, passing over NaN", total<nansum>},
      {"nanprod", total_parameters, "the product, passing over NaN", total<nanprod>},
      {"nanmean", mean_parameters, "the mean, passing over NaN", centre<nanmean>},
      {"nanvar", spread_parameters, "the variance, passing over NaN", spread<nanvar>},
      {"nanstd", spread_parameters, "the standard deviation, passing over NaN", spread<nanstd>},
      {"nanmin", bound_parameters, "the least element that is not NaN", bound<nanmin>},
      {"nanmax", bound_parameters, "the greatest element that is not NaN", bound<nanmax>},
      {"nanargmin", position_parameters, "argmin, passing over NaN", position<nanargmin>},
      {"nanargmax", position_parameters, "argmax, passing over NaN", position<nanargmax>},

      {"ufunc.reduce",
       "ufunc, array, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=None",
       "a function of two operands, applied between the elements: maximum.reduce(x)", reduce_with},
      {"ufunc.outer", "ufunc, a, b",
       "a function of each element of a with each of b: add.outer(a, b)",
       [](const Value& ufunc, Tensor a, Tensor b) {
         return outer(op_of(ufunc), std::move(a), std::move(b));
       }},

      {"builtins.sum", total_parameters, "the sum of an array's elements or a generator's items",
       bare_sum},
      {"builtins.min", extreme_parameters,
       "the least element of one array, or the least of several numbers", extreme<min, Op::less>},
      {"builtins.max", extreme_parameters,
       "the greatest element of one array, or the greatest of several numbers",
       extreme<max, Op::greater>},
  });
  library.add_alias("amin", "min");
  library.add_alias("amax", "max");
}

}  // namespace frit::language
