#include "engine/language/values/quantized.hpp"
#include "engine/language/library.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

Value quantize_values(Tensor x, std::optional<Operand> scale, std::optional<Operand> zero_point,
                      std::optional<DType> dtype, std::optional<int> axis,
                      std::optional<std::int64_t> block, std::optional<bool> symmetric) {
  if (!scale) {
    if (zero_point) {
      fail("quantize: a zero point needs a scale");
    }
    return value_of(
        quantize(std::move(x), {dtype.value_or(int8), axis, block, symmetric.value_or(true)}));
  }
  if (axis || block || symmetric) {
    fail("quantize: axis, block and symmetric choose a scale; a given one says all by its shape");
  }
  Operand zero = std::move(zero_point).value_or(0);
  const DType result = dtype.value_or(zero.is_weak() ? int8 : zero.tensor()->dtype());
  return value_of(quantize(std::move(x), std::move(*scale), std::move(zero), result));
}

}  // namespace

void add_quantized(Library& library) {
  library.add({
      {"quantize",
       "x, scale=None, zero_point=None, dtype=None, *, axis=None, block=None, symmetric=None",
       "x as int8 or uint8 steps of a scale, which by default is chosen from the data",
       quantize_values},
      {"quantized", "values, scale, zero_point=0",
       "the quantized array that stands for (values - zero_point) * scale",
       [](Tensor values, Operand scale, Operand zero_point) {
         return value_of({std::move(values), std::move(scale), std::move(zero_point)});
       }},
      {"dequantize", "x", "the real numbers that a quantized array stands for", dequantize},
      {"quantized.shape", "x", "the shape of the values",
       [](const Quantized& x) { return tuple_of(x.shape()); }, Role::attribute},
  });
}

}  // namespace frit::language
