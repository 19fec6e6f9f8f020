#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "harness.hpp"
#include "ir/evaluate.hpp"

namespace frit::codegen::testing {
namespace {

/// Which of two zeros is the smaller is left to the CPU.
bool is_either_zero(Op op, Scalar got, Scalar expected) {
  return (op == Op::minimum || op == Op::maximum) && got.as<double>() == 0 &&
         expected.as<double>() == 0;
}

/// Compares with `ir::evaluate`, bit for bit, on every target. Widths take turns, to save time.
void check_exact(const Call& call, const std::vector<Column>& inputs) {
  Column expected;
  for (std::size_t row = 0; row < inputs.front().size(); ++row) {
    expected.push_back(ir::evaluate(call.op, call.result, operands_at(call, inputs, row)));
  }
  auto turn = static_cast<std::size_t>(call.op) + static_cast<std::size_t>(call.result) +
              2 * static_cast<std::size_t>(call.inputs.front());
  for (const Target& target : runnable_targets()) {
    const std::vector<Width> widths = widths_for(call.inputs.back(), target);
    const Width width = widths[turn++ % widths.size()];
    const Column got = run(call, target, width, inputs);
    const auto [wrong, right] = std::ranges::mismatch(got, expected, [&](Scalar a, Scalar b) {
      return identical(a, b) || is_either_zero(call.op, a, b);
    });
    CHECK_MESSAGE(wrong == got.end(),
                  describe(call, operands_at(call, inputs, wrong - got.begin()), target, width),
                  " is ", name(call.result), " ", to_string(*wrong), ", not ", to_string(*right));
  }
}

void check_exact(const Call& call) {
  check_exact(call, sample_inputs(call.inputs, 1000));
}

void check_exact(std::initializer_list<Op> ops, const std::vector<DType>& dtypes,
                 std::optional<DType> result = {}) {
  for (const Op op : ops) {
    for (const DType dtype : dtypes) {
      check_exact({op, result.value_or(dtype), std::vector(info(op).arity, dtype)});
    }
  }
}

const std::vector<DType> integers{int8, int16, int32, int64, uint8, uint16, uint32, uint64};
const std::vector<DType> floats{float32, float64};
/// For operations in which the size of an integer makes no difference to the code.
const std::vector<DType> one_of_each_kind{bool_, int8, uint64, float32, float64};

TEST_CASE("compiled arithmetic is exact") {
  check_exact({Op::add, Op::multiply, Op::abs, Op::floor, Op::ceil, Op::trunc}, one_of_each_kind);
  check_exact({Op::subtract, Op::negative, Op::positive, Op::sign, Op::square, Op::reciprocal},
              {int16, int64, uint8, float32, float64});
  check_exact({Op::divide, Op::sqrt, Op::fma, Op::copysign, Op::rint, Op::deg2rad, Op::rad2deg},
              floats);
  check_exact({Op::nextafter}, {float16, bfloat16, float32, float64});
  check_exact({Op::multiply_add}, {bool_, int32});
}

TEST_CASE("compiled multiply_add rounds once or twice") {
  const Call call{Op::multiply_add, float64, {float64, float64, float64}};
  for (const Target& target : runnable_targets()) {
    const Column got = run(call, target, {2, 1}, {{1 + 0x1p-30}, {1 - 0x1p-30}, {-1.0}});
    CHECK(got.front().as<double>() == (target.has_fma() ? -0x1p-60 : 0.0));
  }
}

TEST_CASE("compiled comparisons and logic are exact") {
  check_exact({Op::minimum, Op::maximum, Op::fmin, Op::fmax}, one_of_each_kind);
  check_exact({Op::equal, Op::not_equal, Op::less, Op::less_equal, Op::greater, Op::greater_equal},
              one_of_each_kind, bool_);
  check_exact({Op::isnan, Op::isinf, Op::isfinite, Op::signbit}, floats, bool_);
  check_exact({Op::logical_and, Op::logical_or, Op::logical_xor, Op::logical_not}, {bool_});
  for (const DType dtype : {bool_, int8, float16, float64}) {
    check_exact({Op::where, dtype, {bool_, dtype, dtype}});
  }
}

TEST_CASE("compiled bit operations are exact") {
  check_exact({Op::bitwise_and, Op::bitwise_or, Op::bitwise_xor, Op::invert}, {bool_, int32});
  check_exact({Op::left_shift, Op::right_shift, Op::power}, integers);
  check_exact({Op::bitwise_count}, integers, uint8);
  for (const int exponent : {0, 1, 2, 13}) {
    check_exact({Op::power, int32, {int32}, exponent});
  }
}

TEST_CASE("compiled division is exact") {
  check_exact({Op::floor_divide, Op::remainder, Op::fmod}, integers);
  check_exact({Op::floor_divide, Op::remainder, Op::fmod}, floats);
}

TEST_CASE("compiled division by a constant is exact") {
  for (const DType dtype : {int8, uint16, int32, int64, uint64}) {
    const std::int64_t lowest = std::int64_t{-1} << (8 * itemsize(dtype) - 1);
    for (const std::int64_t number :
         std::initializer_list<std::int64_t>{0, 1, -1, 7, -7, 8, 86400, lowest, ~lowest}) {
      const Scalar divisor = Scalar(number).cast(dtype);
      // A multiplier that is slightly off shows first next to multiples of the divisor.
      std::vector<Column> inputs = sample_inputs({dtype}, 300);
      for (const Scalar value : Column(inputs.front())) {
        const Scalar rest = ir::evaluate(Op::remainder, dtype, std::array{value, divisor});
        const std::uint64_t multiple = value.bits() - rest.bits();
        inputs.front().push_back(Scalar(multiple).cast(dtype));
        inputs.front().push_back(Scalar(multiple - 1).cast(dtype));
      }
      check_exact({Op::floor_divide, dtype, {dtype}, divisor}, inputs);
      check_exact({Op::remainder, dtype, {dtype}, divisor}, inputs);
    }
  }
}

TEST_CASE("compiled casts are exact between all dtypes") {
  for (const DTypeInfo& from : real_dtype_table) {
    for (const DTypeInfo& to : real_dtype_table) {
      check_exact({Op::cast, to.dtype, {from.dtype}});
    }
  }
  check_exact({Op::bitcast}, {bool_, uint8}, int8);
  check_exact({Op::bitcast}, {float16, bfloat16}, uint16);
  check_exact({Op::bitcast}, {int64}, float64);
}

TEST_CASE("every 16-bit float converts exactly, and so does every tie between two") {
  for (const DType narrow : {float16, bfloat16}) {
    Column all;
    Column ties;
    Column beside_ties;
    for (std::uint32_t bits = 0; bits <= 0xffff; ++bits) {
      const std::uint32_t next = bits + 1;
      all.push_back(Scalar::read(narrow, &bits));
      const double tie = (all.back().as<double>() + Scalar::read(narrow, &next).as<double>()) / 2;
      ties.emplace_back(static_cast<float>(tie));
      beside_ties.emplace_back(std::nextafter(tie, bits % 4 < 2 ? 0 : 2 * tie));
    }
    check_exact({Op::cast, float32, {narrow}}, {all});
    check_exact({Op::cast, narrow, {float32}}, {ties});
    check_exact({Op::cast, narrow, {float64}}, {beside_ties});
  }
}

}  // namespace
}  // namespace frit::codegen::testing
