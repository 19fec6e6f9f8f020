#include <frit/creation.hpp>
#include <frit/elementwise.hpp>

#include "engine/language/library.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

using MaybeDType = std::optional<DType>;

Tensor copied_array(Value object, MaybeDType dtype) {
  const bool is_shared = object.is<Tensor>();
  Tensor result = to_array(std::move(object), dtype);
  if (!is_shared) {
    return result;
  }
  // A cast is a lazy copy, but that of a 0-d tensor would be an immutable scalar.
  const DType same = result.dtype();
  return result.ndim() == 0 ? result.copy() : astype(std::move(result), same);
}

Tensor spaced_by_step(std::optional<Scalar> start, std::optional<Scalar> stop,
                      std::optional<Scalar> step, MaybeDType dtype) {
  if (!start && !stop) {
    fail("arange needs a value to stop at");
  }
  return arange(start && stop ? *start : 0, stop ? *stop : *start, step.value_or(1), dtype);
}

template <Tensor (*create)(const Shape&, DType)>
Tensor float64_by_default(const Shape& shape, MaybeDType dtype) {
  return create(shape, dtype.value_or(float64));
}

}  // namespace

void add_creation(Library& library) {
  library.add({
      {"array", "object, dtype=None", "a new array of a number, nested lists or another array",
       copied_array},
      {"asarray", "a, dtype=None", "a as an array, copied only if it must be", to_array},
      {"copy", "a", "an evaluated copy in C order", [](Tensor a) { return a.copy(); }},
      {"ndarray.copy", "a", "an evaluated copy in C order; of a scalar, a scalar",
       [](Tensor a) { return a.is_scalar() ? scalar(a) : a.copy(); }},
      {"empty", "shape, dtype=None", "an array whose elements are not set",
       float64_by_default<empty>},
      {"zeros", "shape, dtype=None", "an array of zeros", float64_by_default<zeros>},
      {"ones", "shape, dtype=None", "an array of ones", float64_by_default<ones>},
      {"full", "shape, fill_value, dtype=None", "an array filled with one value", full},
      {"empty_like", "prototype, dtype=None", "empty, with another array's shape and dtype",
       empty_like},
      {"zeros_like", "a, dtype=None", "zeros with the shape and dtype of a", zeros_like},
      {"ones_like", "a, dtype=None", "ones with the shape and dtype of a", ones_like},
      {"full_like", "a, fill_value, dtype=None", "one value, with the shape and dtype of a",
       full_like},
      {"arange", "start=None, stop=None, step=None, dtype=None",
       "numbers a step apart, short of stop; arange(n) counts from 0", spaced_by_step},
      {"linspace", "start, stop, num=50, endpoint=True, *, dtype=None", "num evenly spaced numbers",
       [](double start, double stop, std::int64_t count, bool endpoint, MaybeDType dtype) {
         return linspace(start, stop, count, endpoint, dtype.value_or(float64));
       }},
  });
}

}  // namespace frit::language
