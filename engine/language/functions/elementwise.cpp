#include <array>
#include <limits>
#include <numbers>

#include <frit/creation.hpp>
#include <frit/dtypes.hpp>
#include <frit/elementwise.hpp>
#include <frit/indexing.hpp>

#include "engine/language/library.hpp"
#include "engine/language/values/apply.hpp"
#include "engine/language/values/numbers.hpp"
#include "engine/language/values/out.hpp"
#include "engine/language/values/subscript.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"absolute", "abs"},
    {"acos", "arccos"},
    {"acosh", "arccosh"},
    {"asin", "arcsin"},
    {"asinh", "arcsinh"},
    {"atan", "arctan"},
    {"atan2", "arctan2"},
    {"atanh", "arctanh"},
    {"bitwise_invert", "invert"},
    {"bitwise_left_shift", "left_shift"},
    {"bitwise_not", "invert"},
    {"bitwise_right_shift", "right_shift"},
    {"degrees", "rad2deg"},
    {"mod", "remainder"},
    {"pow", "power"},
    {"radians", "deg2rad"},
    {"true_divide", "divide"},
});

// Under `dtype=`, operands are cast before the function is applied.
Value cast_within_kind(Value operand, DType dtype) {
  const DType own =
      is_number(operand)
          ? result_type(std::array<Operand, 2>{to<Operand>(operand), empty({0}, dtype)})
          : to<Tensor>(operand).dtype();
  if (!can_cast(own, dtype, Casting::same_kind)) {
    fail("an operand of {} cannot be computed with in {}", name(own), name(dtype));
  }
  return to_array(std::move(operand), dtype);
}

Value call_op(const OpInfo& row, Invocation& call) {
  call.taken = row.arity;
  auto out = call.next<Value>();
  auto mask = call.next<Value>();
  const auto dtype = call.next<std::optional<DType>>();
  call.is_converting = false;

  const std::span operands = std::span(call.arguments).first(row.arity);
  if (dtype && row.rule != TypeRule::compare && row.rule != TypeRule::test) {
    for (Value& operand : operands) {
      operand = cast_within_kind(std::move(operand), *dtype);
    }
  }
  Value applied = apply_to_values(row.op, operands);
  if (!dtype && out.is<None>() && mask.is_identical(true)) {
    return applied;
  }
  auto result = std::move(applied).take<Tensor>();
  if (dtype && result.dtype() != *dtype) {
    fail("{} cannot give a result of {}", row.name, name(*dtype));
  }
  if (!mask.is_identical(true)) {
    // NumPy leaves the other elements of a new array unset, so zero is as good as any value.
    Operand others = false;
    if (!out.is<None>()) {
      const Tensor destination = to<Tensor>(out.is<Sequence>() ? get_item(out, 0) : out);
      if (kind(result.dtype()) <= kind(destination.dtype())) {
        result = astype(std::move(result), destination.dtype());
      }
      others = destination;
    }
    result = where(to<Operand>(std::move(mask)), std::move(result), std::move(others));
  }
  return deliver(std::move(result), std::move(out));
}

void add_op(Library& library, const OpInfo& row) {
  constexpr std::array operands{"x", "a, b", "a, b, c"};
  const std::string parameters =
      fmt::format("{}, out=None, *, where=True, dtype=None", operands[row.arity - 1]);
  const auto body = [&row](Invocation& call) { return call_op(row, call); };
  library.add({{row.name, parameters, row.summary, Binding(row.arity + 3, body)}});
}

Value where_of(Value condition, Value x, Value y) {
  if (x.is<None>() && y.is<None>()) {
    return tuple_of_tensors(nonzero(to<Tensor>(std::move(condition))));
  }
  std::array operands{std::move(condition), std::move(x), std::move(y)};
  return apply_to_values(Op::where, operands);
}

Value clip_to(Tensor a, std::optional<Operand> a_min, std::optional<Operand> a_max, Value out,
              std::optional<Operand> min, std::optional<Operand> max) {
  if ((a_min || a_max) && (min || max)) {
    fail("clip takes either a_min and a_max, or min and max");
  }
  Tensor result =
      clip(std::move(a), std::move(a_min ? a_min : min), std::move(a_max ? a_max : max));
  return deliver(std::move(result), std::move(out));
}

}  // namespace

void add_elementwise(Library& library) {
  for (const OpInfo& row : op_table()) {
    if (row.rule != TypeRule::internal && row.op != Op::where) {
      add_op(library, row);
    }
  }
  for (const auto& [alias, original] : aliases) {
    library.add_alias(alias, original);
  }
  library.add({
      {"where", "condition, x=None, y=None",
       "x where the condition is true, and y elsewhere; without them, nonzero", where_of},
      {"astype", "x, dtype, *, copy=True, device=None",
       "x cast to the dtype; floats saturate as integers",
       [](Tensor x, DType dtype, bool copy) {
         return copy || x.dtype() != dtype ? astype(std::move(x), dtype) : std::move(x);
       },
       Role::also_method},
      {"clip", "a, a_min=None, a_max=None, out=None, *, min=None, max=None",
       "a limited to the bounds that are given", clip_to, Role::also_method},
  });
  library.add_constant("nan", std::numeric_limits<double>::quiet_NaN());
  library.add_constant("inf", std::numeric_limits<double>::infinity());
  library.add_constant("pi", std::numbers::pi);
  library.add_constant("e", std::numbers::e);
  library.add_constant("euler_gamma", std::numbers::egamma);
}

}  // namespace frit::language
