#include "engine/language/functions/reducing.hpp"

#include <frit/numeric.hpp>

#include "ir/error.hpp"

namespace frit::language {
namespace {

const Builtin& function_in(const Value& ufunc) {
  if (!ufunc.is<Builtin>()) {
    refuse_type(ufunc, "a function of two operands");
  }
  return *ufunc.get<Builtin>();
}

}  // namespace

std::optional<DType> dtype_for(const Value& out, const Tensor& a, std::optional<DType> given) {
  const Tensor* destination = out.get<Tensor>();
  if (given || destination == nullptr || !is_inexact(destination->dtype())) {
    return given;
  }
  return promote_types(a.dtype(), destination->dtype());
}

Op op_of(const Value& ufunc) {
  const Builtin& function = function_in(ufunc);
  if (function.op == nullptr || function.op->arity != 2) {
    fail(
        "frit has no such method of {0}; if it takes two operands, write "
        "reduce({0}, x), scan({0}, x) or {0}(a[..., None], b)",
        function.signature.function);
  }
  return function.op->op;
}

LogSum log_sum_of(const Value& ufunc) {
  const std::string& name = function_in(ufunc).path;
  return name == "logaddexp" ? logaddexp : name == "logaddexp2" ? logaddexp2 : nullptr;
}

}  // namespace frit::language
