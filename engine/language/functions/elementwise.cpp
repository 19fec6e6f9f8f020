#include <array>
#include <limits>
#include <numbers>

#include <frit/elementwise.hpp>

#include "engine/language/library.hpp"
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

void add_op(Library& library, const OpInfo& row) {
  constexpr std::array parameters{"x, out=None", "a, b, out=None", "a, b, c, out=None"};
  const auto body = [&row](Invocation& call) {
    call.is_converting = false;
    Tensor result = apply_to_values(row.op, std::span(call.arguments).first(row.arity));
    return deliver(std::move(result), std::move(call.arguments.back()));
  };
  library.add({{row.name, parameters[row.arity - 1], row.summary, Binding(row.arity + 1, body)}});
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
      {"where", "condition, x, y", "x where the condition is true, and y elsewhere",
       [](Value condition, Value x, Value y) {
         std::array operands{std::move(condition), std::move(x), std::move(y)};
         return apply_to_values(Op::where, operands);
       }},
      {"astype", "x, dtype, *, copy=True", "x cast to the dtype; floats saturate as integers",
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
