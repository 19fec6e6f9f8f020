#include <algorithm>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/joining.hpp>

#include "engine/language/evaluator.hpp"
#include "engine/language/library.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

using MaybeDType = std::optional<DType>;

// With `copy` None, an array is copied only if it must be.
Tensor array_of(Value object, MaybeDType dtype, std::optional<bool> copy) {
  const Tensor* given = object.get<Tensor>();
  const bool is_shared = given != nullptr && dtype.value_or(given->dtype()) == given->dtype();
  if (copy == false && (!is_shared || given->is_scalar())) {
    fail("this array cannot be made without a copy, which copy=False forbids");
  }
  Tensor result = to_array(std::move(object), dtype);
  if (!is_shared || copy != true) {
    return result;
  }
  // A cast is a lazy copy, but that of a 0-d tensor would be an immutable scalar.
  const DType same = result.dtype();
  return result.ndim() == 0 ? result.copy() : astype(std::move(result), same);
}

Value from_function(Evaluator& evaluator, const Value& function, const Shape& shape,
                    MaybeDType dtype) {
  std::vector<Tensor> vectors;
  for (const std::int64_t extent : shape) {
    vectors.push_back(arange(extent, dtype.value_or(float64)));
  }
  Value grid = list_of_tensors(meshgrid(std::move(vectors), {.matrix_order = true}));
  return evaluator.call(function, {to<Values>(std::move(grid))});
}

Tensor spaced_by_step(std::optional<Scalar> start, std::optional<Scalar> stop,
                      std::optional<Scalar> step, MaybeDType dtype) {
  if (!start && !stop) {
    fail("arange needs a value to stop at");
  }
  return arange(start && stop ? *start : 0, stop ? *stop : *start, step.value_or(1), dtype);
}

template <Tensor (*create)(const Shape&, DType)>
Tensor created(Shape shape, MaybeDType dtype, const std::string& order) {
  if (chosen<bool>("order", order, {{"C", true}, {"F", false}})) {
    return create(shape, dtype.value_or(float64));
  }
  std::ranges::reverse(shape);
  return transpose(create(shape, dtype.value_or(float64)));
}

}  // namespace

void add_creation(Library& library) {
  library.add({
      {"array", "object, dtype=None, *, copy=True",
       "a new array of a number, nested lists or another array", array_of},
      {"asarray", "a, dtype=None, *, copy=None, device=None",
       "a as an array, copied only if it must be", array_of},
      {"asfortranarray", "a, dtype=None",
       "a with its first axis contiguous, copied only if it must be",
       [](Value a, MaybeDType dtype) {
         return transpose(ascontiguousarray(transpose(to_array(std::move(a), dtype))));
       }},
      {"fromfunction", "function, shape, *, dtype=None",
       "the function of an array of coordinates for each axis", from_function},
      {"copy", "a", "an evaluated copy in C order", [](Tensor a) { return a.copy(); }},
      {"ndarray.copy", "a", "an evaluated copy in C order; of a scalar, a scalar",
       [](Tensor a) { return a.is_scalar() ? scalar(a) : a.copy(); }},
      {"empty", "shape, dtype=None, order='C', *, device=None",
       "an array whose elements are not set", created<empty>},
      {"zeros", "shape, dtype=None, order='C', *, device=None", "an array of zeros",
       created<zeros>},
      {"ones", "shape, dtype=None, order='C', *, device=None", "an array of ones", created<ones>},
      {"full", "shape, fill_value, dtype=None, *, device=None", "an array filled with one value",
       full},
      {"empty_like", "prototype, dtype=None, *, device=None",
       "empty, with another array's shape and dtype", empty_like},
      {"zeros_like", "a, dtype=None, *, device=None", "zeros with the shape and dtype of a",
       zeros_like},
      {"ones_like", "a, dtype=None, *, device=None", "ones with the shape and dtype of a",
       ones_like},
      {"full_like", "a, fill_value, dtype=None, *, device=None",
       "one value, with the shape and dtype of a", full_like},
      {"arange", "start=None, stop=None, step=None, dtype=None, *, device=None",
       "numbers a step apart, short of stop; arange(n) counts from 0", spaced_by_step},
      {"linspace", "start, stop, num=50, endpoint=True, *, dtype=None, device=None",
       "num evenly spaced numbers", linspace},
      {"ndarray", "shape, dtype=None, *, order='C'", "the same as empty", created<empty>},
  });
}

}  // namespace frit::language
