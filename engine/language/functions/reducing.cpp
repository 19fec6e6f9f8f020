#include "engine/language/functions/reducing.hpp"

#include <algorithm>

#include <frit/numeric.hpp>

#include "ir/error.hpp"

namespace frit::language {
namespace {

const std::string& name_of(const Value& ufunc) {
  if (!ufunc.is<Builtin>()) {
    refuse_type(ufunc, "a function of two operands");
  }
  return ufunc.get<Builtin>()->path;
}

}  // namespace

Value store_result(Tensor result, Value out) {
  if (out.is<None>()) {
    return result;
  }
  const Tensor* destination = out.get<Tensor>();
  if (destination == nullptr || destination->is_scalar()) {
    fail("out must be an array, not {}", destination != nullptr ? "a scalar" : out.type_name());
  }
  if (destination->shape() != result.shape()) {
    fail("out has the shape {}, and the result {}", to_string(destination->shape()),
         to_string(result.shape()));
  }
  destination->assign(std::move(result));
  return out;
}

std::optional<DType> dtype_for(const Value& out, const Tensor& a, std::optional<DType> given) {
  const Tensor* destination = out.get<Tensor>();
  if (given || destination == nullptr || !is_inexact(destination->dtype())) {
    return given;
  }
  return promote_types(a.dtype(), destination->dtype());
}

Op op_of(const Value& ufunc) {
  const std::string& name = name_of(ufunc);
  const auto row = std::ranges::find(op_table(), name, &OpInfo::name);
  if (row == op_table().end() || row->arity != 2) {
    fail(
        "frit has no such method of {0}; if it takes two operands, write "
        "reduce({0}, x), scan({0}, x) or {0}(a[..., None], b)",
        name);
  }
  return row->op;
}

LogSum log_sum_of(const Value& ufunc) {
  const std::string& name = name_of(ufunc);
  return name == "logaddexp" ? logaddexp : name == "logaddexp2" ? logaddexp2 : nullptr;
}

}  // namespace frit::language
