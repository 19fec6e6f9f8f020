#include "codegen/operations.hpp"

#include <numbers>

#include "codegen/casts.hpp"
#include "codegen/division.hpp"
#include "codegen/floats.hpp"
#include "codegen/math/math.hpp"
#include "codegen/power.hpp"

namespace frit::codegen {
namespace {

Value truth(const Value& x) {
  return cast(x, bool_);
}

Value add(const Value& a, const Value& b) {
  return a.dtype == bool_ ? a | b : a + b;
}

Value multiply(const Value& a, const Value& b) {
  return a.dtype == bool_ ? a & b : a * b;
}

Value sign(const Value& x) {
  if (is_float(x.dtype)) {
    return select(x > 0, 1, select(x < 0, -1, abs(x)));
  }
  return is_signed(x.dtype) ? clamp(x, -1, 1) : at_most(x, 1);
}

Value reciprocal(const Value& x) {
  return is_float(x.dtype) ? 1 / x : select(abs(x) == 1, x, 0);
}

/// `minimum` or `maximum`. A NaN in `a` survives `at_most` and `at_least` by itself, so only `b` is
/// tested, which keeps the test off the dependency chain of an accumulator in `a`.
Value extreme(Op op, const Value& a, const Value& b) {
  const bool larger = op == Op::maximum;
  if (is_float(a.dtype) && target_of(a).extension == Extension::neon) {
    return intrinsic(larger ? llvm::Intrinsic::maximum : llvm::Intrinsic::minimum, a, b);
  }
  Value chosen = larger ? at_least(a, b) : at_most(a, b);
  // In this order, AVX-512 folds the select into a mask.
  return is_float(a.dtype) ? select(is_number(b), chosen, b) : chosen;
}

Value unless_nan(const Value& tested, const Value& usual, const Value& replacement) {
  return is_float(tested.dtype) ? select(is_nan(tested), replacement, usual) : usual;
}

/// Neighbouring floats of one sign have neighbouring bits.
Value next_after(const Value& from, const Value& towards) {
  const DType compared = is_narrow_float(from.dtype) ? float32 : from.dtype;
  const Value a = cast(from, compared);
  const Value b = cast(towards, compared);
  const Value bits = bits_of(from);
  const Value stepped = select((a < b) == (a > 0), bits + 1, bits - 1);
  const Value least = bits_of(towards & -0.0) | 1;
  const Value moved = reinterpret(select(a == 0, least, stepped), from.dtype);
  return select(is_nan(a), from, select((a == b) | is_nan(b), towards, moved));
}

Value is_valid_shift(const Value& count) {
  return reinterpret(count, unsigned_dtype(count.dtype)) < bit_width(count.dtype);
}

Value right_shift(const Value& a, const Value& count) {
  if (is_signed(a.dtype)) {
    return a >> select(is_valid_shift(count), count, bit_width(a.dtype) - 1);
  }
  return select(is_valid_shift(count), a >> count, 0);
}

Value bitcast(const Value& x, DType to) {
  return x.dtype == bool_ || to == bool_ ? cast(x, to) : reinterpret(x, to);
}

}  // namespace

Value emit_operation(Op op, DType result, std::span<const Value> operands) {
  const Value& a = operands.front();
  const Value& b = operands[operands.size() > 1 ? 1 : 0];
  const Value& c = operands.back();
  const auto pi = [&] { return constant_like(a, std::numbers::pi); };
  switch (op) {
    case Op::add: return add(a, b);
    case Op::subtract: return a - b;
    case Op::multiply: return multiply(a, b);
    case Op::divide: return divide(a, b);
    case Op::floor_divide: return floor_divide(a, b);
    case Op::remainder: return remainder(a, b);
    case Op::fmod: return fmod(a, b);
    case Op::power: return power(a, b);
    case Op::fma: return intrinsic(llvm::Intrinsic::fma, a, b, c);
    case Op::multiply_add: return is_float(result) ? multiply_add(a, b, c) : add(multiply(a, b), c);
    case Op::negative: return -a;
    case Op::positive: return a;
    case Op::abs: return abs(a);
    case Op::sign: return sign(a);
    case Op::square: return a * a;
    case Op::reciprocal: return reciprocal(a);
    case Op::sqrt: return sqrt(a);
    case Op::minimum:
    case Op::maximum: return extreme(op, a, b);
    case Op::fmin: return unless_nan(a, at_most(a, b), b);
    case Op::fmax: return unless_nan(a, at_least(a, b), b);
    case Op::copysign: return copy_sign(a, b);
    case Op::nextafter: return next_after(a, b);
    case Op::floor: return is_float(result) ? floor(a) : a;
    case Op::ceil: return is_float(result) ? ceil(a) : a;
    case Op::trunc: return is_float(result) ? trunc(a) : a;
    case Op::rint: return rint(a);
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    case Op::greater_equal: return a >= b;
    case Op::isnan: return is_nan(a);
    case Op::isinf: return abs(a) == infinity;
    case Op::isfinite: return abs(a) < infinity;
    case Op::signbit: return sign_bit(a);
    case Op::logical_and: return truth(a) & truth(b);
    case Op::logical_or: return truth(a) | truth(b);
    case Op::logical_xor: return truth(a) ^ truth(b);
    case Op::logical_not: return ~truth(a);
    case Op::bitwise_and: return a & b;
    case Op::bitwise_or: return a | b;
    case Op::bitwise_xor: return a ^ b;
    case Op::invert: return ~a;
    case Op::left_shift: return select(is_valid_shift(b), a << b, 0);
    case Op::right_shift: return right_shift(a, b);
    case Op::bitwise_count: return convert(intrinsic(llvm::Intrinsic::ctpop, abs(a)), result);
    case Op::deg2rad: return a * (pi() / 180);
    case Op::rad2deg: return a * (180 / pi());
    case Op::where: return select(a, b, c);
    case Op::cast: return cast(a, result);
    case Op::bitcast: return bitcast(a, result);
    default: return math::emit(op, {operands.data(), operands.size()});
  }
}

}  // namespace frit::codegen
