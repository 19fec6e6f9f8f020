#include <array>
#include <cmath>

#include <frit/creation.hpp>

#include "engine/io/type_code.hpp"
#include "engine/language/library.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

constexpr auto aliases = std::to_array<std::pair<std::string_view, DType>>({
    {"bool_", bool_},
    {"int_", int64},
    {"intc", int32},
    {"intp", int64},
    {"uint", uint64},
    {"uintp", uint64},
    {"half", float16},
    {"single", float32},
    {"double", float64},
});

Value integer_limits(DType dtype) {
  if (!is_integer(dtype)) {
    fail("iinfo needs an integer dtype, not {}", name(dtype));
  }
  const int bits = 8 * itemsize(dtype);
  const Integer count = Integer{1} << bits;
  const Integer least = is_signed(dtype) ? -count / 2 : 0;
  return share(Record{
      "iinfo", {{"min", least}, {"max", least + count - 1}, {"bits", bits}, {"dtype", dtype}}});
}

Value float_limits(DType dtype) {
  if (!is_float(dtype)) {
    fail("finfo needs a floating dtype, not {}", name(dtype));
  }
  const int bits = 8 * itemsize(dtype);
  const int greatest_exponent = exponent_bias(dtype);
  const double epsilon = std::ldexp(1, -fraction_bits(dtype));
  const double greatest = std::ldexp(2 - epsilon, greatest_exponent);
  const double least_normal = std::ldexp(1, 1 - greatest_exponent);
  const auto typed = [&](double number) { return scalar(Scalar(number).cast(dtype)); };
  return share(Record{"finfo",
                      {{"eps", typed(epsilon)},
                       {"min", typed(-greatest)},
                       {"max", typed(greatest)},
                       {"tiny", typed(least_normal)},
                       {"smallest_normal", typed(least_normal)},
                       {"smallest_subnormal", typed(least_normal * epsilon)},
                       {"nmant", fraction_bits(dtype)},
                       {"bits", bits},
                       {"dtype", dtype}}});
}

}  // namespace

void add_dtypes(Library& library) {
  for (const DTypeInfo& row : dtype_table) {
    library.add_constant(row.name, row.dtype);
  }
  for (const auto& [alias, dtype] : aliases) {
    library.add_constant(alias, dtype);
  }
  using enum Role;
  library.add({
      {"dtype", "dtype", "the dtype that a name stands for", [](DType dtype) { return dtype; }},
      {"promote_types", "type1, type2", "the smallest dtype that holds both", promote_types},
      {"iinfo", "int_type", "the limits of an integer dtype: min, max, bits", integer_limits},
      {"finfo", "dtype", "the limits of a floating dtype: eps, min, max, tiny", float_limits},
      {"dtype.name", "dtype", "the name", [](DType dtype) { return std::string(name(dtype)); },
       attribute},
      {"dtype.itemsize", "dtype", "the bytes in one element", itemsize, attribute},
      {"dtype.kind", "dtype", "'b', 'u', 'i' or 'f'",
       [](DType dtype) { return io::code_of(dtype).substr(0, 1); }, attribute},
      {"dtype.type", "dtype", "what makes a scalar of the dtype", [](DType dtype) { return dtype; },
       attribute},
  });
}

}  // namespace frit::language
