#include <frit/elementwise.hpp>
#include <frit/folds.hpp>
#include <frit/scans.hpp>

#include "engine/core/promotion.hpp"
#include "engine/language/functions/reducing.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/out.hpp"

namespace frit::language {
namespace {

using Scan = Tensor (*)(Tensor, std::optional<int>, const ScanOptions&);

constexpr std::string_view standard_parameters =
    "x, *, axis=None, dtype=None, out=None, include_initial=False";
template <Scan scan>
Value standard(Tensor x, std::optional<int> axis, std::optional<DType> dtype, Value out,
               bool include_initial) {
  const ScanOptions options{dtype_for(out, x, dtype), include_initial};
  return store_result(scan(std::move(x), axis, options), std::move(out));
}

constexpr std::string_view classic_parameters = "a, axis=None, dtype=None, out=None";
template <Scan scan>
Value classic(Tensor a, std::optional<int> axis, std::optional<DType> dtype, Value out) {
  return standard<scan>(std::move(a), axis, dtype, std::move(out), false);
}

Value accumulate_with(const Value& ufunc, Tensor a, int axis, std::optional<DType> dtype,
                      Value out) {
  if (const LogSum combine = log_sum_of(ufunc)) {
    const DType inexact = dtype.value_or(engine::computing_dtype(Op::log, a.dtype()));
    return store_result(scan({.combine = combine}, astype(std::move(a), inexact), axis),
                        std::move(out));
  }
  const Op op = op_of(ufunc);
  if (op == Op::add || op == Op::multiply) {
    dtype = dtype_for(out, a, dtype);
  }
  return store_result(accumulate(op, std::move(a), axis, dtype), std::move(out));
}

}  // namespace

void add_scans(Library& library) {
  using enum Role;
  library.add({
      {"cumsum", classic_parameters, "the running sum", classic<cumsum>, also_method},
      {"cumprod", classic_parameters, "the running product", classic<cumprod>, also_method},
      {"nancumsum", classic_parameters, "the running sum, with NaN as 0", classic<nancumsum>},
      {"nancumprod", classic_parameters, "the running product, with NaN as 1", classic<nancumprod>},
      {"cumulative_sum", standard_parameters, "the running sum, which may begin with 0",
       standard<cumulative_sum>},
      {"cumulative_prod", standard_parameters, "the running product, which may begin with 1",
       standard<cumulative_prod>},
      {"ufunc.accumulate", "ufunc, array, axis=0, dtype=None, out=None",
       "each partial result of ufunc.reduce: maximum.accumulate(x)", accumulate_with},
  });
}

}  // namespace frit::language
