#include <algorithm>
#include <cmath>

#include <frit/creation.hpp>
#include <frit/dtypes.hpp>

#include "engine/io/type_code.hpp"
#include "engine/language/library.hpp"
#include "engine/language/values/dtype_names.hpp"

namespace frit::language {
namespace {

// The Array API lets an array stand for its dtype.
DType dtype_in(const Value& value) {
  const Tensor* tensor = value.get<Tensor>();
  return tensor != nullptr ? tensor->dtype() : to<DType>(value);
}

Value integer_limits(const Value& type) {
  const DType dtype = dtype_in(type);
  const auto [bits, least, greatest] = iinfo(dtype);
  return share(Record{
      "iinfo", {{"min", least}, {"max", Integer{greatest}}, {"bits", bits}, {"dtype", dtype}}});
}

Value float_limits(const Value& type) {
  const DType dtype = real_dtype(dtype_in(type));
  const FloatLimits limits = finfo(dtype);
  const auto typed = [&](double number) { return scalar(Scalar(number).cast(dtype)); };
  const int precision = static_cast<int>(-std::log10(limits.eps));
  return share(Record{"finfo",
                      {{"eps", typed(limits.eps)},
                       {"epsneg", typed(limits.eps / 2)},
                       {"min", typed(limits.min)},
                       {"max", typed(limits.max)},
                       {"tiny", typed(limits.smallest_normal)},
                       {"smallest_normal", typed(limits.smallest_normal)},
                       {"smallest_subnormal", typed(limits.smallest_subnormal)},
                       {"precision", precision},
                       {"resolution", typed(std::pow(10, -precision))},
                       {"nmant", fraction_bits(dtype)},
                       {"minexp", 1 - exponent_bias(dtype)},
                       {"maxexp", 1 + exponent_bias(dtype)},
                       {"bits", limits.bits},
                       {"dtype", dtype}}});
}

DType promoted(Values arrays_and_dtypes) {
  std::vector<Operand> operands;
  for (Value& each : arrays_and_dtypes) {
    operands.push_back(is_array_like(each) ? to<Operand>(std::move(each))
                                           : empty({0}, to<DType>(std::move(each))));
  }
  return result_type(operands);
}

bool is_castable(const Value& from, DType to, const std::string& casting) {
  const auto rule = chosen<Casting>("casting", casting,
                                    {{"no", Casting::no},
                                     {"equiv", Casting::no},
                                     {"safe", Casting::safe},
                                     {"same_kind", Casting::same_kind},
                                     {"unsafe", Casting::unsafe}});
  return can_cast(dtype_in(from), to, rule);
}

bool is_of_kind(DType dtype, const Value& kinds) {
  const auto matches = [&](const Value& each) {
    const std::string* category = each.get<std::string>();
    return category != nullptr ? isdtype(dtype, *category) : dtype == to<DType>(each);
  };
  return kinds.is<Sequence>() ? std::ranges::any_of(to<Values>(kinds), matches) : matches(kinds);
}

Tensor view_as(Tensor a, std::optional<DType> dtype) {
  return dtype ? view(std::move(a), *dtype) : std::move(a);
}

}  // namespace

void add_dtypes(Library& library) {
  for (const DTypeInfo& row : dtype_table) {
    library.add_constant(row.name, row.dtype);
  }
  for (const auto& [alias, dtype] : dtype_aliases) {
    library.add_constant(alias, dtype);
  }
  using enum Role;
  library.add({
      {"dtype", "dtype", "the dtype that a name stands for", [](DType dtype) { return dtype; }},
      {"promote_types", "type1, type2", "the smallest dtype that holds both", promote_types},
      {"result_type", "*arrays_and_dtypes", "the dtype that they are promoted to", promoted},
      {"can_cast", "from_, to, casting='safe'", "whether the rule allows the cast", is_castable},
      {"isdtype", "dtype, kind",
       "whether the dtype is of a kind such as 'integral', or of any in a tuple", is_of_kind},
      {"ndarray.view", "a, dtype=None", "the same memory as elements of another dtype", view_as},
      {"iinfo", "int_type", "the limits of an integer dtype: min, max, bits", integer_limits},
      {"finfo", "dtype", "the limits of a floating dtype: eps, min, max, tiny", float_limits},
      {"dtype.name", "dtype", "the name", [](DType dtype) { return std::string(name(dtype)); },
       attribute},
      {"dtype.itemsize", "dtype", "the bytes in one element", itemsize, attribute},
      {"dtype.kind", "dtype", "'b', 'u', 'i', 'f' or 'c'",
       [](DType dtype) { return io::code_of(dtype).substr(0, 1); }, attribute},
      {"dtype.type", "dtype", "what makes a scalar of the dtype", [](DType dtype) { return dtype; },
       attribute},
  });
}

}  // namespace frit::language
