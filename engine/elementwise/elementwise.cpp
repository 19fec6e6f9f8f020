#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include <frit/creation.hpp>
#include <frit/elementwise.hpp>

#include "engine/core/build.hpp"
#include "engine/core/capture.hpp"
#include "engine/core/promotion.hpp"
#include "engine/core/shape.hpp"
#include "engine/elementwise/complex.hpp"
#include "engine/elementwise/single_elements.hpp"
#include "ir/error.hpp"
#include "ir/evaluate.hpp"

namespace frit {
namespace {

using namespace engine;

constexpr double largest_constant_exponent = 8;

[[noreturn]] void refuse_shapes(Op op, std::span<const Operand> operands) {
  std::vector<std::string> shapes;
  for (const Operand& operand : operands) {
    shapes.push_back(to_string(operand.tensor() != nullptr ? operand.tensor()->shape() : Shape{}));
  }
  fail("{}: cannot broadcast shapes {} together", info(op).name, fmt::join(shapes, " and "));
}

Shape common_shape(Op op, std::span<const Operand> operands) {
  Shape shape;
  for (const Operand& operand : operands) {
    const Tensor* tensor = operand.tensor();
    if (tensor == nullptr || broadcasts_to(tensor->shape(), shape)) {
      continue;
    }
    if (shape.empty()) {
      shape = tensor->shape();
    } else if (std::optional<Shape> wider = try_broadcast(shape, tensor->shape())) {
      shape = std::move(*wider);
    } else {
      refuse_shapes(op, operands);
    }
  }
  return shape;
}

/// How an operand of `op` is best given to the kernel when it is a number.
Binding binding_of(Op op, std::size_t position, Scalar number, const Shape& shape) {
  if (op == Op::where && position > 0 && number.bits() == 0 &&
      shape.product() >= worth_a_constant) {
    return Binding::constant;
  }
  if (position != 1) {
    return Binding::parameter;
  }
  if (op == Op::power) {
    const double doubled = 2 * number.as<double>();
    const bool is_simple =
        doubled == std::trunc(doubled) && std::abs(doubled) <= 2 * largest_constant_exponent;
    return is_simple ? Binding::constant : Binding::parameter;
  }
  const bool is_faster = op == Op::floor_divide || op == Op::remainder || op == Op::fmod ||
                         op == Op::left_shift || op == Op::right_shift;
  return is_faster && is_integer(number.dtype()) && shape.product() >= worth_a_constant
             ? Binding::preferably_constant
             : Binding::parameter;
}

/// A comparison of integers that no one dtype holds, which must still be exact.
std::optional<Tensor> compare_across_ranges(Op op, std::span<Operand> operands, DType common,
                                            const Shape& shape) {
  for (const int side : {0, 1}) {
    // The answer when this side is known to be below, or above, the other.
    const auto answer = [&](bool is_below) {
      std::array<Scalar, 2> pair{0, 0};
      pair[side] = is_below ? -1 : 1;
      return ir::evaluate(op, bool_, pair);
    };
    const Tensor* tensor = operands[side].tensor();
    const Tensor* other = operands[1 - side].tensor();
    if (tensor == nullptr && !fits(operands[side].number(), common)) {
      return full(shape, answer(operands[side].number().as<double>() < 0));
    }
    if (tensor != nullptr && other != nullptr && is_signed(tensor->dtype()) &&
        other->dtype() == uint64) {
      Tensor is_negative = *tensor < 0;
      operands[side] = astype(*tensor, uint64);
      return where(std::move(is_negative), answer(true), apply(op, operands));
    }
  }
  return std::nullopt;
}

Tensor checked_exponent(Operand exponent, DType dtype) {
  Tensor value = asarray(std::move(exponent), dtype);
  const Shape shape = value.shape();
  Edge is_negative = edge_to(value < 0, shape);
  return make_map({.dtype = dtype, .op = Op::check, .fault = ir::Fault::negative_power}, shape,
                  edges(edge_to(std::move(value), shape), std::move(is_negative),
                        edge_to(Scalar(0), shape, Binding::constant)));
}

bool may_be_negative(const Operand& operand) {
  return operand.tensor() != nullptr ? is_signed(operand.tensor()->dtype())
                                     : operand.number().as<double>() < 0;
}

/// A 16-bit float is computed in a wider type and rounded after each operation, as NumPy does.
DType working_dtype(Op op, DType dtype) {
  if (!is_narrow_float(dtype) || op == Op::where || op == Op::nextafter) {
    return dtype;
  }
  return op == Op::fma ? float64 : float32;
}

/// The reciprocal of a power of two, by which multiplying is dividing.
std::optional<Scalar> exact_reciprocal(Scalar number) {
  int exponent = 0;
  const auto value = number.as<double>();
  if (std::abs(std::frexp(value, &exponent)) != 0.5 ||
      std::abs(exponent) >= exponent_bias(number.dtype())) {
    return std::nullopt;
  }
  return Scalar(1 / value).cast(number.dtype());
}

/// A number that a kernel widens itself, and so knows to need no rounding.
Tensor widened_in_kernel(Scalar number, DType dtype) {
  return Handle::whole(
      make_pending({.primitive = ir::Primitive::map, .dtype = dtype}, edges(edge_to(number, {}))),
      {});
}

/// `a * b + c` in float64, where the product is exact. The sum is not if `c` is far smaller, so it
/// is moved off any tie that it was rounded onto.
Tensor bfloat16_fma(std::span<Operand> operands) {
  const auto wide = [&](int place) {
    return astype(asarray(std::move(operands[place]), bfloat16), float64);
  };
  const Tensor product = wide(0) * wide(1);
  const Tensor addend = wide(2);
  const Tensor sum = product + addend;
  const Tensor is_lost = (sum == product) & isfinite(sum);
  return astype(where(is_lost & (addend != 0), sum + copysign(sum * 0x1p-40, addend), sum),
                bfloat16);
}

/// Exact arithmetic on scalars. `make_map` comes to the same, but only after the operands have
/// become edges, which takes longer than the rest.
std::optional<Scalar> apply_to_settled(Op op, std::span<const Operand> operands) {
  std::array<Number, 3> numbers;
  for (std::size_t place = 0; place < operands.size(); ++place) {
    const Tensor* tensor = operands[place].tensor();
    const std::optional<Scalar> value =
        tensor != nullptr ? Handle::settled_number(*tensor) : operands[place].number();
    if (!value) {
      return std::nullopt;
    }
    numbers[place] = {*value, tensor == nullptr};
  }
  return apply_at_once(op, std::span(numbers).first(operands.size()));
}

/// The pending result, once the operands' common dtype and shape are known.
Tensor map_operands(Op op, std::span<Operand> operands, DType dtype, const Shape& shape) {
  const std::size_t conditions = op == Op::where ? 1 : 0;
  const DType working = working_dtype(op, dtype);
  Edges converted;
  converted.reserve(operands.size());
  for (Operand& operand : operands) {
    const bool is_condition = converted.size() < conditions;
    const DType rounded = is_condition ? bool_ : dtype;
    const DType passed = is_condition ? bool_ : working;
    if (Tensor* tensor = operand.tensor()) {
      if (tensor->dtype() != rounded || rounded != passed) {
        *tensor = with_dtype(with_dtype(std::move(*tensor), rounded), passed);
      }
      const Dims strides = broadcast_strides(*tensor, shape);
      converted.emplace_back(std::move(*tensor), strides);
    } else if (passed != rounded && (op == Op::minimum || op == Op::maximum) && !shape.empty()) {
      converted.push_back(
          edge_to(widened_in_kernel(checked_cast(operand.number(), rounded), passed), shape));
    } else {
      const Scalar number = checked_cast(operand.number(), rounded).cast(passed);
      converted.emplace_back(number, shape.size(), binding_of(op, converted.size(), number, shape));
    }
  }
  if (op == Op::divide && !converted[1].source && shape.product() >= worth_a_constant) {
    if (const std::optional<Scalar> factor = exact_reciprocal(converted[1].number)) {
      op = Op::multiply;
      converted[1].number = *factor;
    }
  }
  ir::Definition definition;  // braces would clear all of it first, with a slow instruction
  definition.dtype = ir::result_dtype(op, working);
  definition.op = op;
  Tensor result = make_map(std::move(definition), shape, std::move(converted));
  if (working != dtype) {
    result = with_dtype(std::move(result), ir::result_dtype(op, dtype));
  }
  Handle::mark_as_result(result);
  return result;
}

}  // namespace

Tensor apply(Op op, std::span<Operand> operands) {
  const OpInfo& row = info(op);
  if (std::ssize(operands) != row.arity) {
    fail("{} takes {} operands, not {}", row.name, row.arity, operands.size());
  }
  const Shape shape = common_shape(op, operands);
  const std::size_t conditions = row.rule == TypeRule::select ? 1 : 0;
  const DType dtype = computing_dtype(op, common_dtype(operands.subspan(conditions)));
  if (is_complex(dtype)) {
    return apply_complex(op, operands, dtype);
  }
  if (op == Op::fma && dtype == bfloat16) {
    return bfloat16_fma(operands);
  }
  if (row.rule == TypeRule::compare) {
    if (std::optional<Tensor> result = compare_across_ranges(op, operands, dtype, shape)) {
      return Handle::as_result(std::move(*result));
    }
  }
  if (op == Op::power && is_signed(dtype) && may_be_negative(operands[1])) {
    operands[1] = checked_exponent(std::move(operands[1]), dtype);
  }

  if (const auto value = shape.empty() ? apply_to_settled(op, operands) : std::nullopt) {
    return scalar(*value);
  }

  return map_operands(op, operands, dtype, shape);
}

Tensor apply(Op op, Operand x) {
  return apply(op, {&x, 1});
}

Tensor apply(Op op, Operand a, Operand b) {
  std::array operands{std::move(a), std::move(b)};
  return frit::apply(op, operands);
}

Tensor apply(Op op, Operand a, Operand b, Operand c) {
  std::array operands{std::move(a), std::move(b), std::move(c)};
  return frit::apply(op, operands);
}

Tensor astype(Tensor x, DType dtype) {
  const Shape shape = x.shape();
  const bool is_scalar = x.is_scalar();
  Tensor result = is_complex(dtype) || is_complex(x.dtype())
                      ? cast_complex(std::move(x), dtype)
                      : make_map({.dtype = dtype}, shape, edges(edge_to(std::move(x), shape)));
  return is_scalar ? Handle::as_result(std::move(result)) : std::move(result);
}

Tensor clip(Tensor x, std::optional<Operand> low, std::optional<Operand> high) {
  // A bound beyond the end of an integer dtype's range holds nothing back.
  const auto is_open = [&](const std::optional<Operand>& bound, bool is_low) {
    return !bound || (bound->tensor() == nullptr && !fits(bound->number(), x.dtype()) &&
                      may_be_negative(*bound) == is_low);
  };
  std::vector<Operand> operands{x};
  const bool has_low = !is_open(low, true);
  const bool has_high = !is_open(high, false);
  if (has_low) {
    operands.push_back(std::move(*low));
  }
  if (has_high) {
    operands.push_back(std::move(*high));
  }
  x = astype(std::move(x), common_dtype(operands));
  if (has_low) {
    x = maximum(std::move(x), std::move(operands[1]));
  }
  return has_high ? minimum(std::move(x), std::move(operands.back())) : std::move(x);
}

}  // namespace frit
